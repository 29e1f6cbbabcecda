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

// JSON writes a value on one line. It also escapes the invisible characters that JSON allows, as they end a line for
// some readers, turn text round, or steer a terminal. The value must be one that encoding/json can write.
func JSON(value any) (visible []byte) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	for _, r := range strings.TrimSpace(text.String()) {
		if unicode.IsGraphic(r) {
			visible = utf8.AppendRune(visible, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			visible = fmt.Appendf(visible, `\u%04x`, unit)
		}
	}
	return visible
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
