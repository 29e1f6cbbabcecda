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

// CodeSpan makes text a code span, inside which nothing is markup.
func CodeSpan(text string) string {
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
			word = strings.Replace(word, bare, CodeSpan(inner), 1)
		default:
			word = strings.Replace(word, bare, CodeSpan(bare), 1)
		}
		parts = append(parts, word)
	}
	return strings.Join(parts, " ")
}

// Markdown writes a summary and then each resource, for a pull request or a provider's bug tracker. What is known already
// or needs no action is folded. The sections come gravest first, and those that do not fit are counted.
func Markdown(output io.Writer, document Document) {
	s := tell(document.Lines)
	head, tail := s.markdownHead(document), s.markdownTail(document)
	room := markdownLimit - reserved - len(head) - len(tail)

	var body strings.Builder
	isFolded, leftOut := false, 0
	add := func(resources int, folds bool, text func() string) {
		var written string
		if leftOut == 0 {
			written = text()
		}
		if leftOut > 0 || body.Len()+len(written) > room {
			leftOut += resources
			return
		}
		if folds && !isFolded {
			body.WriteString("\n<details><summary>Diffs that keep coming back, and changes that need no action</summary>\n\n")
			isFolded = true
		}
		body.WriteString(written)
	}
	told := retelling{}
	addSections := func(sections []*section) {
		for _, section := range sections {
			add(len(section.subjects), section.concern() >= comesBack, func() string { return s.markdownOf(section, told) })
		}
	}
	losses, rest := s.splitAtDrift()
	addSections(losses)
	for _, g := range s.driftGroups() {
		add(len(g.subjects), false, g.markdown)
	}
	addSections(rest)

	if isFolded {
		body.WriteString("\n</details>\n")
	}
	if leftOut > 0 {
		fmt.Fprintf(&body, "\nLeft out for length: %s, none more serious than those above. `--format text` has them all.\n", counted(leftOut, "resource"))
	}
	fmt.Fprint(output, head, body.String(), tail)
}

func (s story) markdownHead(document Document) string {
	var head strings.Builder
	head.WriteString("## Why these resources change\n\n")
	if document.Incomplete != "" {
		fmt.Fprintf(&head, "Incomplete: %s\n\n", prose(document.Incomplete))
	}
	for _, sentence := range document.opening() {
		head.WriteString(sentence + "\n\n")
	}
	for _, p := range s.summary(document.Accepted, func(text string) string { return CodeSpan(clip(text, longestValue)) }) {
		fmt.Fprintf(&head, "- **%s:** %s\n", concernTitles[p.concern], p.count())
		for _, r := range p.rows {
			head.WriteString("  - " + r.text(CodeSpan) + "\n")
		}
	}
	return head.String() + paragraphs(s.warnings())
}

func (s story) markdownTail(document Document) string {
	return paragraphs(slices.Concat(s.hints(), document.closing())) + footer(document)
}

func paragraphs(sentences []string) (text string) {
	for _, sentence := range sentences[:min(len(sentences), mostRows)] {
		text += "\n" + prose(clip(sentence, longestCode)) + "\n"
	}
	return text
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
	return fmt.Sprintf("\nProviders: %s. These notes hold property paths and resource names, %s.\n", plaintext.List(slices.Sorted(slices.Values(providers.items)), listed, CodeSpan), values)
}

// list is a Markdown list that takes at most mostItems.
type list struct {
	text  strings.Builder
	items int
}

func (l *list) add(indent string, item func() string) {
	l.items++
	if l.items <= mostItems {
		l.text.WriteString(indent + "- " + item() + "\n")
	}
}

func (l *list) String() string {
	if l.items > mostItems {
		return l.text.String() + fmt.Sprintf("- and %d more, which `--format text` has\n", l.items-mostItems)
	}
	return l.text.String()
}

func (s story) markdownOf(section *section, told retelling) string {
	heading := section.title(CodeSpan) + " " + section.verdict(CodeSpan) + section.members(CodeSpan)
	if f := section.entries[0]; section.isBrief() && section.concern() == noAction && section.cascade == nil && f.sentence() == "" {
		return fmt.Sprintf("- %s: %s%s\n", heading, f.what(listed, CodeSpan), s.marks(section, f, CodeSpan))
	}
	var items list
	for _, f := range section.entries {
		items.add("", func() string { return s.markdownEntry(section, f, told.earlier(section, f)) })
	}
	var addBranches func(below []*branch, indent string)
	addBranches = func(below []*branch, indent string) {
		for _, b := range below {
			items.add(indent, func() string {
				return nameList(namesOf(b.subjects), CodeSpan) + ": " + b.verdict(CodeSpan) + " " + CodeSpan(b.code())
			})
			addBranches(b.below, indent+"  ")
		}
	}
	if section.cascade != nil {
		items.add("", func() string { return strings.TrimSpace("Other resources change with it. " + section.doubt()) })
		addBranches(section.cascade, "  ")
	}
	return "\n### " + heading + "\n\n" + items.String()
}

func (s story) markdownEntry(in *section, f *entry, earlier string) string {
	sentence := prose(f.sentence())
	if earlier != "" {
		sentence = "The same cause as for " + CodeSpan(earlier) + "."
	}
	text := strings.TrimSpace(f.what(listed, CodeSpan) + " " + CodeSpan(f.code()) + s.marks(in, f, CodeSpan) + ". " + sentence)
	detail := func(label, content string) {
		if content != "" {
			text += "\n  - " + label + ": " + content
		}
	}
	for _, line := range f.lines[:min(len(f.lines), listed)] {
		detail(CodeSpan(line.Path), withDetails(compareValues(line, CodeSpan)))
	}
	for i, fix := range f.fixes() {
		detail([...]string{"**Fix**", "Or"}[min(i, 1)], prose(fix))
	}
	if earlier == "" {
		detail("For the provider's author", prose(f.ProviderFix)+f.inTerraform())
	}
	if earlier == "" && f.Source != nil {
		detail("Source", prose(f.Source.String()))
	}
	return text
}

func withDetails(row string, details []string) string {
	return strings.TrimSpace(row + " " + strings.Join(details, "; "))
}

// inTerraform follows the advice to a provider's author, if there is any, with the names that they know.
func (f *entry) inTerraform() string {
	names := plaintext.List(f.tfPaths.items, listed, CodeSpan)
	if f.TFType != "" {
		names = strings.TrimPrefix(names+" of "+CodeSpan(f.TFType), " of ")
	}
	if f.ProviderFix == "" || names == "" {
		return ""
	}
	return " In Terraform: " + names + "."
}

func (g *driftGroup) markdown() string {
	var items list
	for _, own := range g.subjects {
		for _, line := range g.lines[own] {
			items.add("", func() string {
				if line.Path == "" {
					return own.title(CodeSpan)
				}
				return own.title(CodeSpan) + ", " + withDetails(driftRows(line, CodeSpan))
			})
		}
	}
	text := "\n### " + driftHeading + "\n\n" + items.String()
	if g.remarks != "" {
		text += "\n" + prose(g.remarks) + "\n"
	}
	for _, c := range g.choices() {
		text += "\n**" + strings.ToUpper(c.label[:1]) + c.label[1:] + "**: " + prose(c.text) + "\n"
	}
	return text
}
