// Package plaintext keeps text that users control, such as map keys and resource names, from being read as
// anything but text.
package plaintext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/blang/semver"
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

// List joins the first few items, each as show writes it, and counts the rest.
func List[Item any](items []Item, most int, show func(Item) string) string {
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, show(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-most)
	}
	return strings.Join(shown, ", ")
}

// Count gives a number with its noun, as in "1 note" and "2 notes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Version returns a provider's version, and nothing for any other text. It is the one setting that is ever printed.
func Version(text string) string {
	version, err := semver.ParseTolerant(text)
	if err != nil {
		return ""
	}
	return version.String()
}

// IsVisible reports whether text has nothing that [AppendJSON] would escape beyond what any JSON encoder does.
func IsVisible(text string) bool {
	for i := range len(text) {
		if text[i] >= unicode.MaxASCII {
			return !strings.ContainsFunc(text[i:], isInvisible)
		}
	}
	return true
}

func isInvisible(r rune) bool { return !unicode.IsGraphic(r) }

// AppendJSON appends text as a JSON string in which every invisible character is an escape.
func AppendJSON(quoted []byte, text string) []byte {
	quoted = append(quoted, '"')
	for _, r := range text {
		if r == '"' || r == '\\' {
			quoted = append(quoted, '\\')
		}
		quoted = appendVisible(quoted, r)
	}
	return append(quoted, '"')
}

// VisibleJSON puts valid JSON on one line, with every invisible character as an escape.
func VisibleJSON(data []byte) (visible []byte) {
	var compact bytes.Buffer
	_ = json.Compact(&compact, data) // It is valid.
	for _, r := range compact.String() {
		visible = appendVisible(visible, r)
	}
	return visible
}

func appendVisible(text []byte, r rune) []byte {
	if !isInvisible(r) {
		return utf8.AppendRune(text, r)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		text = fmt.Appendf(text, `\u%04x`, unit)
	}
	return text
}

// Words splits text at spaces, except inside double quotes or backticks, so that a quoted path or a command stays whole.
func Words(text string) []string {
	var words []string
	var quote rune
	start, escaped := 0, false
	for i, r := range text {
		switch {
		case escaped:
			escaped = false
		case r == '\\' && quote == '"':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '`'):
			quote = r
		case quote == 0 && r == ' ':
			words, start = append(words, text[start:i]), i+1
		}
	}
	return append(words, text[start:])
}

// Wrap breaks text into lines between [Words], the first led by prefix and the rest indented to match.
// Empty text gives no lines.
func Wrap(prefix, text string, width int) []string {
	if text == "" {
		return nil
	}
	words := Words(text)
	lines := []string{prefix + words[0]}
	for _, word := range words[1:] {
		if last := len(lines) - 1; len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Repeat(" ", len(prefix))+word)
		}
	}
	return lines
}
