// Package plaintext keeps text that users control, such as map keys and resource names, from being read as
// anything but text.
package plaintext

import (
	"strconv"
	"strings"
	"unicode"
)

// Line escapes line breaks, terminal escape codes and other invisible characters, and breaks up Pulumi's
// colour tags, an unknown one of which makes its CLI panic.
func Line(text string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "<{%", `<{\%`) {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return safe.String()
}

// Wrap breaks text into lines at spaces, the first led by prefix and the rest indented to match. It does not
// break inside double quotes, so a quoted path can be copied. Empty text gives no lines.
func Wrap(prefix, text string, width int) []string {
	if text == "" {
		return nil
	}
	var lines []string
	line, empty, quoted := prefix, true, false
	for word := range strings.SplitSeq(text, " ") {
		if !empty && !quoted && len(line)+1+len(word) > width {
			lines, line, empty = append(lines, line), strings.Repeat(" ", len(prefix)), true
		}
		if !empty {
			line += " "
		}
		line, empty = line+word, false
		quoted = quoted != ((strings.Count(word, `"`)-strings.Count(word, `\"`))%2 == 1)
	}
	return append(lines, line)
}
