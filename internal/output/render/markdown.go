package render

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/plaintext"
)

const (
	// markdownLimit leaves room under the 65,536 characters of a pull request's comment. It is counted in bytes, which are never fewer.
	markdownLimit = 59_000
	// reserved is for the last lines, which say what was left out.
	reserved = 500
	// longestCode and longestProse bound, in characters, one piece of users' text and one paragraph.
	longestCode, longestProse = 500, 2000
	// mostItems bounds the entries, and the lines of a cascade, that one section lists.
	mostItems = 40
)

var (
	backticks = regexp.MustCompile("`+")
	// plainWord has nothing in it that Markdown, HTML or a forge's mentions and links would act on.
	plainWord = regexp.MustCompile(`^[A-Za-z0-9]+(['-][A-Za-z]+)*$`)
)

// code makes text a code span, inside which nothing is markup.
func code(text string) string {
	text = clip(plaintext.Line(text), longestCode)
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// prose writes a sentence that may hold users' text, turning each word that is not plain into code.
func prose(text string) string {
	var parts []string
	for _, word := range plaintext.Words(clip(text, longestProse)) {
		bare := strings.TrimRight(strings.TrimLeft(word, "("), ".,:;)")
		inner := strings.Trim(bare, "`")
		switch {
		case bare == "" || plainWord.MatchString(bare):
		case len(bare) == len(inner)+2 && bare[0] == '`' && bare[len(bare)-1] == '`' && inner != "":
			word = strings.Replace(word, bare, code(inner), 1)
		default:
			word = strings.Replace(word, bare, code(bare), 1)
		}
		parts = append(parts, word)
	}
	return strings.Join(parts, " ")
}

// Markdown writes a summary and then each resource, for a pull request or a provider's bug tracker. What needs no
// action is folded. The sections come gravest first, and those that do not fit are counted.
func Markdown(output io.Writer, document Document) {
	var head, body, tail strings.Builder
	s := tell(document.Lines)
	head.WriteString("## Why these resources change\n\n")
	if document.Incomplete != "" {
		fmt.Fprintf(&head, "Incomplete: %s\n\n", prose(document.Incomplete))
	}
	for _, sentence := range document.opening() {
		head.WriteString(sentence + "\n\n")
	}
	for _, p := range s.summary(func(text string) string { return code(clip(text, longestInSummary)) }) {
		fmt.Fprintf(&head, "- **%s:** %s\n", concernTitles[p.concern], p.count())
		for _, row := range p.rows {
			head.WriteString("  - " + row + "\n")
		}
	}
	closing := document.closing()
	for _, sentence := range closing[:min(len(closing), mostRows)] {
		tail.WriteString("\n" + prose(clip(sentence, longestCode)) + "\n")
	}
	tail.WriteString(footer(document))

	room := markdownLimit - reserved - head.Len() - tail.Len()
	told := retelling{}
	folded := false
	leftOut := 0
	for _, section := range s.sections {
		text := ""
		if leftOut == 0 {
			text = s.markdownOf(section, told)
		}
		if leftOut > 0 || body.Len()+len(text) > room {
			leftOut += len(section.subjects)
			continue
		}
		if !folded && section.concern() == noAction {
			body.WriteString("\n<details><summary>What needs no action</summary>\n\n")
			folded = true
		}
		body.WriteString(text)
	}
	if folded {
		body.WriteString("\n</details>\n")
	}
	if leftOut > 0 {
		fmt.Fprintf(&body, "\nLeft out for length: the notes on %s, none graver than those above. `--format text` has them all.\n", counted(leftOut, "resource"))
	}
	fmt.Fprint(output, head.String(), body.String(), tail.String())
}

func footer(document Document) string {
	var providers distinct
	values := "and no values"
	for _, line := range document.Lines {
		providers.add(strings.TrimSpace(line.Provider + " " + line.ProviderVersion))
		if line.Values != nil {
			values = "and values that are not known to be secret"
		}
	}
	if len(providers.items) == 0 {
		return ""
	}
	return fmt.Sprintf("\nProviders: %s. These notes hold property paths and resource names, %s.\n", plaintext.List(slices.Sorted(slices.Values(providers.items)), listed, code), values)
}

func (s story) markdownOf(section *section, told retelling) string {
	var text strings.Builder
	if f := section.entries[0]; section.isBrief() && section.concern() == noAction && section.cascade == nil && f.sentence() == "" {
		return fmt.Sprintf("- %s: %s, %s\n", section.heading(code), f.what(listed, code), prose(f.outcome()))
	}
	fmt.Fprintf(&text, "\n### %s\n\n", section.heading(code))
	items := 0
	item := func(indent, line string) {
		items++
		if items <= mostItems {
			text.WriteString(indent + "- " + line + "\n")
		}
	}
	for _, f := range section.entries {
		if items < mostItems {
			item("", s.markdownEntry(f, told.earlier(section, f)))
		} else {
			items++
		}
	}
	var branches func(below []*branch, indent string)
	branches = func(below []*branch, indent string) {
		for _, b := range below {
			item(indent, fmt.Sprintf("%s: %s %s %s", nameList(namesOf(b.subjects), code), b.what(namesInRow, code), code("["+b.code()+"]"), prose(b.verdict())))
			branches(b.below, indent+"  ")
		}
	}
	if section.cascade != nil {
		item("", strings.TrimSpace("What follows from it. "+section.doubt()))
		branches(section.cascade, "  ")
	}
	if items > mostItems {
		fmt.Fprintf(&text, "- and %d more, which `--format text` has\n", items-mostItems)
	}
	return text.String()
}

func (s story) markdownEntry(f *entry, earlier string) string {
	text := fmt.Sprintf("%s %s %s.", f.what(listed, code), code("["+f.code()+"]"), prose(f.outcome()))
	sentence := prose(f.sentence())
	fix := prose(f.Fix)
	providerFix := prose(f.ProviderFix) + f.inTerraform(code)
	source := prose(f.source())
	if earlier != "" {
		sentence = "As for " + code(earlier) + "."
		fix = ""
		providerFix = ""
		source = ""
	}
	text = strings.TrimSpace(text + " " + sentence)
	for _, detail := range [][2]string{
		{"Follows from", s.origin(f, code)}, {"Your program has", f.programValue(code)}, {"State has", f.stateValue(code)},
		{"Inside", strings.Join(f.inside(code), "; ")}, {"Fix", fix}, {"For the provider's author", providerFix}, {"Source", source},
	} {
		if detail[1] != "" {
			text += fmt.Sprintf("\n  - **%s:** %s", detail[0], detail[1])
		}
	}
	return text
}
