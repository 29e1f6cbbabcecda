package evidence

import (
	"hash/maphash"
	"iter"
	"math/big"
	"slices"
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
	Trailing   = "trailing"
	Time       = "time"
	Duration   = "duration"
	Quantity   = "quantity"
)

// IsCosmetic reports whether a respelling hardly ever changes what a value means. Order often does, and so does a
// numeral's form: 1.1 and 1.10 are two versions.
func IsCosmetic(respelling string) bool {
	return respelling != "" && respelling != Order && respelling != Numeral
}

// Respelling names the way in which two different strings, or the keys of two maps, may say the same. It returns "" if
// they do not.
func (d *Documents) Respelling(a, b *Value) string {
	if RespellsAKey(a, b) && Equal(withLowerKeys(a), withLowerKeys(b), nil) {
		return Case
	}
	if a.Kind() != String || b.Kind() != String || a.text == b.text {
		return ""
	}
	if x, y, both := d.pair(a.text, b.text); both {
		equal := Equal(&x.Value, &y.Value, nil)
		switch {
		case x.values != y.values, !equal && !Equal(&x.Value, &y.Value, unordered):
			// Case and spaces matter inside a document's strings.
			return ""
		case !equal:
			return Order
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
	case max(len(a.text), len(b.text)) > MaxDocumentBytes:
		return ""
	case sameWords(strings.ToLower(a.text), strings.ToLower(b.text)):
		return Case
	case sameNumeral(a.text, b.text):
		return Numeral
	case strings.EqualFold(withoutEnding(a.text), withoutEnding(b.text)) && withoutEnding(a.text) != "":
		return Trailing
	case sameTime(a.text, b.text):
		return Time
	case sameDuration(a.text, b.text):
		return Duration
	case sameQuantity(a.text, b.text):
		return Quantity
	default:
		return respelledItems(a.text, b.text)
	}
}

// RespellsAKey reports whether each of two objects has a key that the other has only in other upper and lower case.
func RespellsAKey(a, b *Value) bool {
	if a.Kind() != Object || b.Kind() != Object {
		return false
	}
	onlyInA := map[string]bool{}
	for i := range a.children {
		if key := a.children[i].key; b.Field(key) == nil {
			onlyInA[strings.ToLower(key)] = true
		}
	}
	return len(onlyInA) > 0 && slices.ContainsFunc(b.children, func(entry Value) bool { return a.Field(entry.key) == nil && onlyInA[strings.ToLower(entry.key)] })
}

func withLowerKeys(object *Value) *Value {
	entries := make([]Value, len(object.children))
	for i, entry := range object.children {
		entries[i] = entry.Named(strings.ToLower(entry.key))
	}
	lowered := NewObject(entries)
	return &lowered
}

// unordered is a set whose elements are of its own kind, which makes every list in a document unordered.
var unordered = func() *Schema {
	set := &Schema{Traits: Traits{Type: SetType}}
	set.Element = set
	return set
}()

// withoutEnding takes off the dot of a full domain name, or the slash of a folder.
func withoutEnding(text string) string { return strings.TrimSuffix(strings.TrimSuffix(text, "."), "/") }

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

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func parseNumeral(text string) *big.Float {
	const longest, bits = 100, 512
	if len(text) > longest || !hasDigit(text) {
		return nil
	}
	n, _, err := big.ParseFloat(text, 10, bits, big.ToNearestEven)
	if err != nil || n.IsInf() || max(n.MantExp(nil), -n.MantExp(nil)) > bits {
		return nil
	}
	return n
}

// respelledItems compares two comma-separated lists.
func respelledItems(a, b string) string {
	switch {
	case sumOf(strings.SplitSeq(a, ",")) != sumOf(strings.SplitSeq(b, ",")):
		return ""
	case sameWords(strings.ReplaceAll(a, ",", " , "), strings.ReplaceAll(b, ",", " , ")):
		return Whitespace
	default:
		return Order
	}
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

// Extends reports whether long is short with whole words added at its start or its end.
func Extends(long, short *Value) (addsBefore, addsAfter bool) {
	if long.Kind() != String || short.Kind() != String || short.text == "" || len(long.text) <= len(short.text) {
		return false, false
	}
	isJoint := func(c byte) bool { return strings.IndexByte("/:.@-_|, ", c) >= 0 }
	addsBefore = strings.HasSuffix(long.text, short.text) && isJoint(long.text[len(long.text)-len(short.text)-1])
	return addsBefore, strings.HasPrefix(long.text, short.text) && isJoint(long.text[len(short.text)])
}

// Qualifies reports whether long is short with a path in front, as an ARN or a URL is its resource's name.
func Qualifies(long, short *Value) bool {
	addsBefore, _ := Extends(long, short)
	return addsBefore && strings.IndexByte("/:", long.text[len(long.text)-len(short.text)-1]) >= 0
}
