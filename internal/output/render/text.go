package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/diffexplain/diffexplain/internal/plaintext"
)

const textWidth = 100

// The SGR codes of the terminal's styles.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	yellow = "33"
)

// terminal writes text for a person.
type terminal struct {
	io.Writer
	story
	colour bool
	told   retelling
}

func (t terminal) style(code, text string) string {
	if !t.colour || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (t terminal) paragraph(prefix, text string) {
	for _, line := range plaintext.Wrap(prefix, plaintext.Line(text), textWidth) {
		fmt.Fprintln(t, line)
	}
}

func toneOf(c concern) string {
	return [...]string{fails: red, collides: red, deletes: red, replaces: red, comesBack: yellow, needsALook: yellow, otherVersion: yellow, noAction: ""}[c]
}

// Text writes a summary, and then each resource.
func Text(output io.Writer, document Document, colour bool) {
	t := terminal{output, tell(document.Lines), colour, retelling{}}
	for _, sentence := range document.opening() {
		t.paragraph("", sentence)
	}
	for _, p := range t.summary(func(text string) string { return clip(plaintext.Line(text), longestInSummary) }) {
		fmt.Fprintln(t, t.style(bold, t.style(toneOf(p.concern), concernTitles[p.concern]+":"))+" "+p.count())
		for _, row := range p.rows {
			fmt.Fprintln(t, "  "+row)
		}
	}
	for i, s := range t.sections {
		// Plain edits stand as a list.
		if i == 0 || !s.isBrief() || !t.sections[i-1].isBrief() || t.sections[i-1].concern() < needsALook {
			fmt.Fprintln(t)
		}
		t.section(s)
	}
	closing := document.closing()
	if len(document.Lines) > 0 {
		closing = append(closing, "More on a cause: pulumi-diff-explain cause CODE")
		fmt.Fprintln(t)
	}
	for _, sentence := range closing {
		t.paragraph("", sentence)
	}
}

func (t terminal) section(s *section) {
	heading := plaintext.Wrap("", s.heading(plaintext.Line), textWidth)
	fmt.Fprint(t, t.style(bold, strings.Join(heading, "\n    ")))
	if s.isBrief() {
		fmt.Fprint(t, ":")
	} else {
		fmt.Fprintln(t)
	}
	for _, f := range s.entries {
		t.entry(s, f)
	}
	t.branches(s.cascade, "  ")
	t.paragraph("  ", s.doubt())
}

func (t terminal) entry(s *section, f *entry) {
	title := fmt.Sprintf("  %s  [%s]  %s", f.what(listed, plaintext.Line), plaintext.Line(f.code()), t.style(toneOf(f.concern()), plaintext.Line(f.outcome())))
	if origin := t.origin(f, plaintext.Line); origin != "" {
		title += "; follows from " + origin
	}
	if len(f.with.items) > 0 && !f.IsPlainEdit() {
		title += t.style(faint, "; also "+plaintext.List(f.with.items, namesInRow, plaintext.Line))
	}
	if s.isBrief() {
		title = title[1:]
	}
	fmt.Fprintln(t, title)
	earlier := t.told.earlier(s, f)
	if earlier != "" {
		t.paragraph("    ", "As for "+earlier+".")
	} else {
		t.paragraph("    ", f.sentence())
	}
	for _, shown := range [][2]string{
		{"program: ", f.programValue(plaintext.Line)}, {"state:   ", f.stateValue(plaintext.Line)},
		{"inside:  ", strings.Join(f.inside(plaintext.Line), "\n             ")},
	} {
		if shown[1] != "" {
			fmt.Fprintln(t, "    "+shown[0]+shown[1])
		}
	}
	if earlier != "" {
		return
	}
	t.paragraph("    fix: ", f.Fix)
	t.paragraph("    provider: ", f.ProviderFix+f.inTerraform(plaintext.Line))
	t.paragraph("    source: ", f.source())
}

func (t terminal) branches(branches []*branch, indent string) {
	for i, b := range branches {
		fork, stem := "├─ ", "│  "
		if i == len(branches)-1 {
			fork, stem = "└─ ", "   "
		}
		names := plaintext.Wrap("", nameList(namesOf(b.subjects), plaintext.Line), textWidth-len(indent))
		fmt.Fprintf(t, "%s%s: %s  [%s]  %s\n", indent+fork, strings.Join(names, "\n"+indent+stem), b.what(namesInRow, plaintext.Line),
			plaintext.Line(b.code()), t.style(toneOf(b.concern()), plaintext.Line(b.verdict())))
		t.branches(b.below, indent+stem)
	}
}

// longestInSummary is how many characters of a name or path the summary shows.
const longestInSummary = 60

func clip(text string, most int) string {
	if characters := []rune(text); len(characters) > most {
		return string(characters[:most-1]) + "…"
	}
	return text
}
