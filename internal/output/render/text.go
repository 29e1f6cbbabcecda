package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

const textWidth = 100

// The SGR codes of the terminal's styles. The colours are those that Pulumi gives each kind of step.
const (
	bold    = "1"
	faint   = "2"
	red     = "31"
	green   = "32"
	yellow  = "33"
	magenta = "35"
)

var (
	concernColours = map[concern]string{
		fails: red, collides: red, deletes: red, replaces: magenta, drifts: yellow, needsALook: yellow, otherVersion: yellow, comesBack: yellow,
	}
	effectColours = map[explain.Effect]string{
		explain.EffectError: red, explain.EffectDelete: red, explain.EffectReplace: magenta, explain.EffectUpdate: yellow,
	}
)

// terminal writes text for a person.
type terminal struct {
	io.Writer
	story
	colour bool
	told   retelling
}

func (t terminal) style(code, text string) string {
	if !t.colour || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (t terminal) paragraph(indent, text string) { t.labelled(indent, "", text) }

// labelled wraps a text to the right of its label.
func (t terminal) labelled(indent, label, text string) {
	for i, line := range plaintext.Wrap(indent+label, plaintext.Line(text), textWidth) {
		if i == 0 {
			line = indent + t.style(green, label) + line[len(indent+label):]
		}
		fmt.Fprintln(t, line)
	}
}

// Text writes a summary, and then each resource.
func Text(output io.Writer, document Document, colour bool) {
	t := terminal{output, tell(document.Lines), colour, retelling{}}
	for _, sentence := range document.opening() {
		t.paragraph("", sentence)
	}
	for _, p := range t.summary(document.Accepted, plaintext.Line) {
		fmt.Fprintln(t, t.style(bold, t.style(concernColours[p.concern], concernTitles[p.concern]+":"))+" "+p.count())
		for _, r := range p.rows {
			fmt.Fprintln(t, "  "+r.text(plaintext.Line))
		}
	}
	for _, warning := range t.warnings() {
		t.paragraph("", warning)
	}

	losses, rest := t.splitAtDrift()
	t.sectionList(losses)
	t.drift()
	t.sectionList(rest)

	closing := slices.Concat(t.hints(), document.closing())
	if len(document.Lines) > 0 {
		closing = append(closing, "To learn more about a [cause], run `pulumi-diff-explain cause NAME`.")
	}
	if len(closing) > 0 && len(document.Lines)+len(document.Accepted) > 0 {
		fmt.Fprintln(t)
	}
	for _, sentence := range closing {
		t.paragraph("", sentence)
	}
}

func (t terminal) sectionList(sections []*section) {
	for i, s := range sections {
		// Plain edits stand as a list.
		if i == 0 || !s.isBrief() || !sections[i-1].isBrief() || sections[i-1].concern() < needsALook {
			fmt.Fprintln(t)
		}
		t.section(s)
	}
}

func (t terminal) section(s *section) {
	members := strings.Join(plaintext.Wrap("", s.members(plaintext.Line), textWidth), "\n    ")
	fmt.Fprint(t, t.style(bold, s.title(plaintext.Line))+" "+t.style(effectColours[s.effect()], s.verdict(plaintext.Line))+members)
	if f := s.entries[0]; s.isBrief() {
		fmt.Fprintln(t, ": "+f.what(listed, plaintext.Line)+t.tag(s, f))
		t.paragraph("    ", f.sentence())
	} else {
		fmt.Fprintln(t)
		for _, f := range s.entries {
			t.entry(s, f)
		}
	}
	t.branches(s.cascade, "  ")
	t.paragraph("  ", s.doubt())
}

// tag ends an entry's first line.
func (t terminal) tag(s *section, f *entry) string {
	return "  " + t.style(faint, plaintext.Line(f.code())) + t.marks(s, f, plaintext.Line)
}

func (t terminal) entry(s *section, f *entry) {
	t.properties(s, f)
	earlier := t.told.earlier(s, f)
	if earlier == "" {
		t.paragraph("    ", f.sentence())
	} else {
		t.paragraph("    ", "The same cause as for "+earlier+".")
	}
	if len(f.with.items) > 0 && !f.IsPlainEdit() {
		t.paragraph("    ", "This also changes "+plaintext.List(f.with.items, namesInRow, plaintext.Line)+".")
	}
	for i, fix := range f.fixes() {
		t.labelled("    ", finding.FixLabel(i), fix)
	}
}

// properties writes the entry's paths on one line or, with their values, on one line each.
func (t terminal) properties(s *section, f *entry) {
	if !f.hasValues() {
		fmt.Fprintln(t, "  "+cmp.Or(f.what(listed, plaintext.Line), "the resource")+t.tag(s, f))
		return
	}
	for i, line := range f.lines[:min(len(f.lines), listed)] {
		summary, details := compareValues(line, plaintext.Line)
		row := strings.TrimSuffix(plaintext.Line(line.Path)+": "+summary, ": ")
		if i == 0 {
			row += t.tag(s, f)
		}
		t.property(row, details)
	}
	if more := len(f.lines) - listed; more > 0 {
		fmt.Fprintf(t, "  and %d more\n", more)
	}
}

func (t terminal) property(row string, details []string) {
	fmt.Fprintln(t, "  "+row)
	for _, detail := range details {
		fmt.Fprintln(t, "      "+detail)
	}
}

func (t terminal) branches(branches []*branch, indent string) {
	for i, b := range branches {
		fork, stem := "├─ ", "│  "
		if i == len(branches)-1 {
			fork, stem = "└─ ", "   "
		}
		names := plaintext.Wrap("", nameList(namesOf(b.subjects), plaintext.Line), textWidth-len(indent))
		fmt.Fprintf(t, "%s%s: %s  %s\n", indent+fork, strings.Join(names, "\n"+indent+stem),
			t.style(effectColours[b.Effect], b.verdict(plaintext.Line)), t.style(faint, plaintext.Line(b.code())))
		t.branches(b.below, indent+stem)
	}
}

func (t terminal) drift() {
	for i, g := range t.driftGroups() {
		fmt.Fprintln(t)
		if i == 0 {
			fmt.Fprintln(t, t.style(bold, t.style(yellow, driftHeading))+"  "+t.style(faint, "["+string(explain.Drift)+"]"))
		}
		for _, own := range g.subjects {
			fmt.Fprintln(t, t.style(bold, own.title(plaintext.Line)))
			lines := g.lines[own]
			for _, line := range lines[:min(len(lines), mostDrifted)] {
				if line.Path != "" {
					t.property(driftRows(line, plaintext.Line))
				}
			}
			if more := len(lines) - mostDrifted; more > 0 {
				fmt.Fprintf(t, "  and %d more\n", more)
			}
		}
		t.paragraph("    ", g.remarks)
		for i, c := range g.choices() {
			if i == 0 && len(g.subjects) > 1 {
				fmt.Fprintln(t, "For the resources above:")
			}
			t.labelled("    ", fmt.Sprintf("%-8s", c.label+":"), c.text)
		}
	}
}
