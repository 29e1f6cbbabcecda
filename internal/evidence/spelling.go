package evidence

import (
	"hash/maphash"
	"iter"
	"math/big"
	"strings"
	"unicode"
)

// The ways in which two values spell the same thing, as they appear in a note's detail.
const (
	JSON       = "json"
	YAML       = "yaml"
	Whitespace = "whitespace"
	Case       = "case"
	Order      = "order"
	Numeral    = "number"
)

// Respelling names the way in which two different strings say the same, or returns "" if they do not.
func (d *Documents) Respelling(a, b *Value) string {
	if a.Kind() != String || b.Kind() != String || a.text == b.text {
		return ""
	}
	if x, y, both := d.pair(a.text, b.text); both {
		switch {
		case x.values != y.values || !Equal(&x.Value, &y.Value, nil):
			// Case and spaces matter inside a document's strings.
			return ""
		case x.format == JSON && y.format == JSON:
			return JSON
		case strings.TrimSpace(a.text) != strings.TrimSpace(b.text):
			return YAML
		}
	}
	switch {
	case sameWords(a.text, b.text):
		return Whitespace
	case strings.EqualFold(a.text, b.text):
		return Case
	case sameNumeral(a.text, b.text):
		return Numeral
	case sameItems(a.text, b.text):
		return Order
	default:
		return ""
	}
}

// sameWords reports whether two texts differ only in their runs of white space.
func sameWords(a, b string) bool {
	for word := range strings.FieldsSeq(a) {
		rest, found := strings.CutPrefix(strings.TrimLeftFunc(b, unicode.IsSpace), word)
		b = strings.TrimLeftFunc(rest, unicode.IsSpace)
		if endsThere := rest == "" || len(b) < len(rest); !found || !endsThere {
			return false
		}
	}
	return strings.TrimSpace(b) == ""
}

func sameNumeral(a, b string) bool {
	x, y := parseNumeral(a), parseNumeral(b)
	return x != nil && y != nil && x.Cmp(y) == 0
}

func parseNumeral(text string) *big.Float {
	const longest, bits = 100, 512
	if len(text) > longest {
		return nil
	}
	n, _, err := big.ParseFloat(text, 10, bits, big.ToNearestEven)
	if err != nil || n.IsInf() || max(n.MantExp(nil), -n.MantExp(nil)) > bits {
		return nil
	}
	return n
}

// sameItems reports whether two comma-separated lists differ only in order.
func sameItems(a, b string) bool {
	return len(a) == len(b) && len(a) <= MaxDocumentBytes && sumOf(strings.SplitSeq(a, ",")) == sumOf(strings.SplitSeq(b, ","))
}

// sumOf is a fingerprint of items that does not depend on their order, or on the spaces around them.
func sumOf(items iter.Seq[string]) (sum uint64) {
	for item := range items {
		sum += maphash.String(seed, strings.TrimSpace(item))
	}
	return sum
}

// Derives reports whether made looks as if it was made from source: it contains it, whatever the case.
func Derives(made, source *Value) bool {
	return made.Kind() == String && source.Kind() == String && source.text != "" &&
		strings.Contains(strings.ToLower(made.text), strings.ToLower(source.text))
}
