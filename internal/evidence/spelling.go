package evidence

import (
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// MaxDocumentBytes is the longest string that is read as JSON or YAML. Longer ones are compared as text.
const MaxDocumentBytes = 1 << 20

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
func Respelling(a, b *Value) string {
	if a.Kind() != String || b.Kind() != String || a.text == b.text {
		return ""
	}
	if x, format := parseDocument(a.text); x != nil {
		if y, other := parseDocument(b.text); y != nil {
			switch {
			case !Equal(x, y, nil) || x.count() != y.count():
				// Case and spaces matter inside a document's strings.
				return ""
			case format == JSON && other == JSON:
				return JSON
			case strings.TrimSpace(a.text) != strings.TrimSpace(b.text):
				return YAML
			}
		}
	}
	switch {
	case slices.Equal(strings.Fields(a.text), strings.Fields(b.text)):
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
	if len(a) != len(b) || len(a) > MaxDocumentBytes {
		return false
	}
	items := func(text string) []string {
		parts := strings.Split(text, ",")
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		slices.Sort(parts)
		return parts
	}
	return slices.Equal(items(a), items(b))
}

// DocumentRelation is how two JSON or YAML documents lie to each other.
type DocumentRelation uint8

// The relations.
const (
	NotDocuments DocumentRelation = iota
	EqualDocuments
	SecondAdds
	FirstAdds
	DifferentDocuments
)

// CompareDocuments relates two strings that both hold a JSON or YAML object or list.
func CompareDocuments(a, b *Value) DocumentRelation {
	if a.Kind() != String || b.Kind() != String {
		return NotDocuments
	}
	x, _ := parseDocument(a.text)
	if x == nil {
		return NotDocuments
	}
	y, _ := parseDocument(b.text)
	if y == nil {
		return NotDocuments
	}
	switch second, first := within(x, y), within(y, x); {
	case second && first:
		return EqualDocuments
	case second:
		return SecondAdds
	case first:
		return FirstAdds
	default:
		return DifferentDocuments
	}
}

// within reports whether whole is part with keys or elements added.
func within(part, whole *Value) bool {
	switch {
	case whole == nil || part.kind != whole.kind:
		return false
	case part.kind == Object:
		for i := range part.children {
			if !within(&part.children[i], whole.Field(part.children[i].key)) {
				return false
			}
		}
		return true
	case part.kind == List:
		found := 0
		for i := range whole.children {
			if found < len(part.children) && within(&part.children[found], &whole.children[i]) {
				found++
			}
		}
		return found == len(part.children)
	default:
		return Equal(part, whole, nil)
	}
}

// count is the number of values in v, nulls included, which Equal overlooks.
func (v *Value) count() int {
	n := 1
	for i := range v.children {
		n += v.children[i].count()
	}
	return n
}

// parseDocument reads a JSON or YAML object or list. One line such as "note: hello" is more likely prose,
// so YAML needs two lines or brackets.
func parseDocument(text string) (*Value, string) {
	trimmed := strings.TrimSpace(text)
	bracketed := strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[")
	if len(text) > MaxDocumentBytes || !bracketed && !strings.Contains(text, "\n") {
		return nil, ""
	}
	var parsed any
	format := YAML
	decode := yaml.NewDecoder(strings.NewReader(text)).Decode
	if bracketed && json.Valid([]byte(text)) {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		format, decode = JSON, decoder.Decode
	}
	var rest any
	if decode(&parsed) != nil || !errors.Is(decode(&rest), io.EOF) {
		return nil, ""
	}
	v, ok := fromDocument(parsed)
	if !ok || v.kind != Object && v.kind != List {
		return nil, ""
	}
	return &v, format
}

// fromDocument reports false for what it cannot compare faithfully, such as a key that is no string.
func fromDocument(parsed any) (Value, bool) {
	var children []Value
	switch parsed := parsed.(type) {
	case json.Number:
		if n := parseNumeral(parsed.String()); n != nil {
			return NewBigNumber(n), true
		}
		return Value{}, false
	case []any:
		for _, element := range parsed {
			child, ok := fromDocument(element)
			if !ok {
				return Value{}, false
			}
			children = append(children, child)
		}
		return NewList(children), true
	case map[string]any:
		for key, field := range parsed {
			child, ok := fromDocument(field)
			if !ok {
				return Value{}, false
			}
			children = append(children, child.Named(key))
		}
		return NewObject(children), true
	case map[any]any:
		return Value{}, false
	case interface{ String() string }: // YAML timestamps
		return NewString(parsed.String()), true
	default:
		return FromGo(parsed), true
	}
}

// Derives reports whether made looks as if it was made from source: it contains it, whatever the case.
func Derives(made, source *Value) bool {
	return made.Kind() == String && source.Kind() == String && source.text != "" &&
		strings.Contains(strings.ToLower(made.text), strings.ToLower(source.text))
}

// Unfold returns the object or list that a provider configuration string holds as JSON, or else v itself.
// Its keys come from inside a string, so they must not be printed.
func Unfold(v *Value) *Value {
	if v.Kind() == String {
		if document, format := parseDocument(v.text); format == JSON {
			return document
		}
	}
	return v
}
