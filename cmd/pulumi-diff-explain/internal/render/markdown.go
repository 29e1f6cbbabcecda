package render

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/diffexplain/diffexplain/internal/plaintext"
)

var (
	backticks = regexp.MustCompile("`+")
	// plainWord has nothing in it that Markdown, HTML or a forge's mentions and links would act on.
	plainWord = regexp.MustCompile(`^[A-Za-z0-9]+(['-][A-Za-z]+)*$`)
)

// code makes text a code span, inside which nothing is markup.
func code(text string) string {
	text = plaintext.Line(text)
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
	for _, word := range plaintext.Words(text) {
		bare := strings.TrimRight(strings.TrimLeft(word, "("), ".,:;)")
		switch inner := strings.Trim(bare, "`"); {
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

// Markdown writes the findings for a pull request or a provider's bug tracker.
func Markdown(output io.Writer, document Document) {
	fmt.Fprint(output, "## Why these resources change\n\n")
	if document.Incomplete != "" {
		fmt.Fprintf(output, "Incomplete: %s\n\n", prose(document.Incomplete))
	}
	for _, sentence := range document.closing() {
		fmt.Fprint(output, sentence+"\n\n")
	}
	for _, remark := range document.Remarks {
		fmt.Fprint(output, prose(remark)+"\n\n")
	}
	var providers distinct
	values := "and no values"
	for _, line := range document.Lines {
		if line.Values != nil {
			values = "and values that are not known to be secret"
		}
		name := strings.TrimSpace(line.Provider + " " + line.ProviderVersion)
		providers.add(name, name)
	}
	for _, f := range group(document.Lines) {
		fmt.Fprintf(output, "### %s: %s\n\n%s\n\n", f.what(code), code(f.code()), prose(f.sentence()))
		for _, item := range [][2]string{
			{"Effect", prose(f.outcome())}, {"In", f.where(code)}, {"Terraform", f.tfPaths.join(code)},
			{"Follows from", f.origin(code)}, {"Your program has", f.programValue(code)}, {"State has", f.stateValue(code)},
			{"Inside", strings.Join(f.inside(code), "; ")}, {"Fix", prose(f.Fix)}, {"For the provider's author", prose(f.ProviderFix)},
		} {
			if item[1] != "" {
				fmt.Fprintf(output, "- **%s:** %s\n", item[0], item[1])
			}
		}
		fmt.Fprintln(output)
	}
	if lacksPlans(document.Lines) {
		fmt.Fprint(output, wrapHint+"\n\n")
	}
	if len(providers.items) > 0 {
		fmt.Fprintf(output, "Providers: %s. These notes hold property paths and resource names, %s.\n", providers.join(code), values)
	}
}
