package evidence

import (
	"slices"
	"strings"
	"unicode"
)

// outputTexts begin what Pulumi's SDKs for Node.js, .NET and Python make of an output that is used as a string.
var outputTexts = []string{
	"Calling [toString] on an [Output<T>]", "Calling [toJSON] on an [Output<T>]", "Calling [ToString] on an [Output<T>]",
	"Calling __str__ on an Output[T]", "<pulumi.output.Output object at",
}

// HoldsOutputText reports whether a string in the value has an SDK's complaint where an output's value was meant to be.
func (v *Value) HoldsOutputText() bool {
	for i := range v.Len() {
		if v.children[i].HoldsOutputText() {
			return true
		}
	}
	return v.Kind() == String && strings.Contains(v.text, "Output") && slices.ContainsFunc(outputTexts, func(text string) bool { return strings.Contains(v.text, text) })
}

// searchBytes bounds a [Search], in which each comparison counts for comparisonBytes besides its text.
const (
	searchBytes     = 1 << 30
	comparisonBytes = 64
)

// Search finds values inside others, until it has read a gigabyte. The zero value is ready.
type Search struct{ bytes int }

// IsSpent reports whether the search finds nothing any more.
func (s *Search) IsSpent() bool { return s.bytes > searchBytes }

// shortestTelling is the length from which a text is hardly ever inside another by chance.
const shortestTelling = 6

// Mentions reports whether a string or number of wholes has one of parts in it: a short one only as a whole word.
func (s *Search) Mentions(wholes, parts []*Value) bool { return s.finds(wholes, parts, mentions) }

// Quotes is [Search.Mentions] without the short words.
func (s *Search) Quotes(wholes, parts []*Value) bool {
	return s.finds(wholes, parts, func(text, part string) bool {
		if len(part) < shortestTelling {
			return text == part
		}
		return strings.Contains(text, part)
	})
}

func (s *Search) finds(wholes, parts []*Value, has func(text, part string) bool) bool {
	for _, whole := range wholes {
		text := whole.spelling()
		for _, part := range parts {
			s.bytes += comparisonBytes + len(text)
			if s.IsSpent() {
				return false
			}
			if has(text, part.spelling()) {
				return true
			}
		}
	}
	return false
}

func mentions(text, part string) bool {
	joins := func(at int) bool {
		return at >= 0 && at < len(text) && (unicode.IsLetter(rune(text[at])) || unicode.IsDigit(rune(text[at])))
	}
	for from := 0; part != ""; from++ {
		found := strings.Index(text[from:], part)
		if found < 0 {
			break
		}
		from += found
		isWholeWord := !joins(from-1) && !joins(from+len(part))
		if len(part) >= shortestTelling || isWholeWord {
			return true
		}
	}
	return false
}
