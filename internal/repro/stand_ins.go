package repro

import (
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/diffexplain/diffexplain/internal/samples"
)

// standIns makes up values. A text gets the same stand-in wherever it is, and none is one of the user's own.
type standIns struct {
	// originals is in lower case.
	originals map[string]bool
	// words and numerals have the stand-ins so far, and spellings the texts that share a word.
	words, numerals map[string]string
	spellings       map[string][]string
	taken           map[string]bool
}

func newStandIns(originals map[string]bool) standIns {
	return standIns{
		originals: originals, words: map[string]string{}, numerals: map[string]string{}, spellings: map[string][]string{}, taken: map[string]bool{},
	}
}

// respellings has, for each kind of text whose meaning matters, a few ways to write one value.
var respellings = [][]string{
	{"2031-01-01T00:00:00Z", "2031-01-01T00:00:00+00:00", "2031-01-01T01:00:00+01:00"},
	{"120s", "2m", "2m0s"},
	{"2048Mi", "2Gi", "2097152Ki"},
}

// candidates yields lists of stand-ins for some values, those that show least of them first. rejections grows as they are tried.
func (s standIns) candidates(values []any, isSecret bool, rejections *[]string) iter.Seq[[]any] {
	return func(yield func([]any) bool) {
		plain := func(text string) string { return strings.ToLower(s.word(text)) }
		lists := [][]any{s.each(values, plain), s.each(values, s.whole), s.each(values, s.document)}
		for _, format := range slices.Concat(samples.Texts, respellings) {
			lists = append(lists, from(s, values, format))
		}
		for _, format := range samples.Numbers {
			lists = append(lists, from(s, values, format))
		}
		// The punctuation of a password is part of it.
		if !isSecret {
			lists = append(lists, s.each(values, s.skeleton))
		}
		for i, list := range lists {
			isRepeat := slices.ContainsFunc(lists[:i], func(earlier []any) bool { return slices.Equal(earlier, list) })
			if list != nil && !isRepeat && !yield(list) {
				return
			}
		}
		// A bound may be another of the user's values, which the number next to it would give away.
		messages := wordOrNumeral.ReplaceAllStringFunc(strings.Join(*rejections, "\n"), func(run string) string {
			if s.originals[run] {
				return " "
			}
			return run
		})
		bounds := slices.Compact(slices.Sorted(slices.Values(samples.NumbersIn(messages))))
		for i := range bounds {
			if list := from(s, values, bounds[i:]); list != nil && !yield(list) {
				return
			}
		}
	}
}

// each gives every number a small one, and every text what ofText makes of it.
func (s standIns) each(values []any, ofText func(string) string) (made []any) {
	for _, value := range values {
		if text, isText := value.(string); isText {
			made = append(made, ofText(text))
		} else {
			number, _ := strconv.ParseFloat(s.numeral(fmt.Sprint(value)), 64) // It is a numeral.
			made = append(made, number)
		}
	}
	return made
}

// from takes stand-ins from a list. It returns nil if that is too short, or has values of another type.
func from[T any](s standIns, values []any, list []T) (made []any) {
	list = slices.DeleteFunc(slices.Clone(list), func(sample T) bool { return s.originals[strings.ToLower(fmt.Sprint(sample))] })
	for i, value := range values {
		if _, fits := value.(T); !fits || i == len(list) {
			return nil
		}
		made = append(made, list[i])
	}
	return made
}

// word keeps a text's case, as far as it takes to tell it from the text's other spellings. Later words sort later.
func (s standIns) word(text string) string {
	folded := strings.ToLower(text)
	word := s.assign(s.words, folded, func(n int) string {
		const letters = "abcdefghijklmnopqrstuvwxy"
		return "sample" + strings.Repeat("z", n/len(letters)) + string(letters[n%len(letters)])
	})
	switch text {
	case folded:
		return word
	case strings.ToUpper(text):
		return strings.ToUpper(word)
	}
	if !slices.Contains(s.spellings[folded], text) {
		s.spellings[folded] = append(s.spellings[folded], text)
	}
	capital := slices.Index(s.spellings[folded], text) % len(word)
	return word[:capital] + strings.ToUpper(word[capital:capital+1]) + word[capital+1:]
}

func (s standIns) numeral(text string) string {
	return s.assign(s.numerals, text, func(n int) string { return strconv.Itoa(n + 2) })
}

// assign gives a new text the first of a series that is still free.
func (s standIns) assign(assigned map[string]string, text string, series func(int) string) string {
	for n := len(assigned); assigned[text] == ""; n++ {
		if next := series(n); !s.originals[next] && !s.taken[next] {
			assigned[text], s.taken[next] = next, true
		}
	}
	return assigned[text]
}

// whole makes one word of a text. It keeps only the spaces at its ends, and a final dot or slash.
func (s standIns) whole(text string) string {
	core := strings.TrimRight(strings.TrimSpace(text), "./")
	if core == "" {
		return s.word(text)
	}
	start := strings.Index(text, core)
	ending := text[start+len(core):]
	if marks := strings.TrimRightFunc(ending, unicode.IsSpace); len(marks) > 1 {
		ending = ending[len(marks)-1:]
	}
	return text[:start] + s.word(core) + ending
}

var jsonValue = regexp.MustCompile(`"(\\.|[^"\\])*"|-?\d[\d.eE+-]*`)

// document keeps the layout of a JSON document, and makes a word of each string in it.
func (s standIns) document(text string) string {
	if !json.Valid([]byte(text)) {
		return s.whole(text)
	}
	return jsonValue.ReplaceAllStringFunc(text, func(token string) string {
		var inner string
		switch {
		case token == `""` || token == "0":
			return token
		case json.Unmarshal([]byte(token), &inner) == nil:
			return `"` + s.word(inner) + `"`
		default:
			return s.numeral(token)
		}
	})
}

// wordOrNumeral takes any character outside ASCII for a letter.
var wordOrNumeral = regexp.MustCompile(`[A-Za-z[:^ascii:]]+|[1-9]\d*`)

// skeleton keeps a text's punctuation and spaces, and so which words it shares with another.
func (s standIns) skeleton(text string) string {
	made := wordOrNumeral.ReplaceAllStringFunc(text, func(run string) string {
		if unicode.IsDigit(rune(run[0])) {
			return s.numeral(run)
		}
		return s.word(run)
	})
	if made == text {
		return s.whole(text)
	}
	return made
}
