package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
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

// Text writes the findings for a person at a terminal.
func Text(output io.Writer, document Document, colour bool) {
	style := func(code, text string) string {
		if !colour {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	paragraph := func(prefix, text string) {
		for _, line := range plaintext.Wrap(prefix, plaintext.Line(text), textWidth) {
			fmt.Fprintln(output, line)
		}
	}
	for _, f := range group(document.Lines) {
		tone := yellow
		if f.Effect == explain.EffectReplace || f.Effect == explain.EffectError {
			tone = red
		}
		fmt.Fprintf(output, "%s  [%s]  %s\n", style(bold, f.what(plaintext.Line)), plaintext.Line(f.code()), style(tone, plaintext.Line(f.outcome())))
		fmt.Fprintln(output, "  in "+f.where(plaintext.Line))
		if len(f.tfPaths.items) > 0 {
			fmt.Fprintln(output, style(faint, "  Terraform: "+f.tfPaths.join(plaintext.Line)))
		}
		if origin := f.origin(plaintext.Line); origin != "" {
			fmt.Fprintln(output, "  follows from "+origin)
		}
		paragraph("  ", f.sentence())
		for _, shown := range [][2]string{
			{"program: ", f.programValue(plaintext.Line)}, {"state:   ", f.stateValue(plaintext.Line)},
			{"inside:  ", strings.Join(f.inside(plaintext.Line), "\n           ")},
		} {
			if shown[1] != "" {
				fmt.Fprintln(output, "  "+shown[0]+shown[1])
			}
		}
		paragraph("  fix: ", f.Fix)
		paragraph("  provider: ", f.ProviderFix)
		fmt.Fprintln(output)
	}
	for _, sentence := range append(document.closing(), document.Remarks...) {
		paragraph("", sentence)
	}
	if lacksPlans(document.Lines) {
		paragraph("", wrapHint)
	}
	if len(document.Lines) > 0 {
		fmt.Fprintln(output, "More on a cause: pulumi-diff-explain cause CODE")
	}
}
