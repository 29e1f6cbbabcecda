package evidence

import (
	"slices"
	"strings"
	"sync/atomic"
)

// MaxDocumentBytes is the longest string that is read as JSON or YAML. Longer ones are compared as text.
const MaxDocumentBytes = 1 << 20

// A document can cost ten times as much to parse as Pulumi and the provider spend on the whole string. So parsing
// is paid for from an allowance, which is counted in values and which the calls themselves refill.
const (
	// fullAllowance pays for two documents of 50,000 keys.
	fullAllowance = 250_000
	// allowancePerCall pays, over a resource's three calls, for two documents of 400 keys. Ordinary stacks never run short.
	allowancePerCall = 1_000
	// bytesPerValue is how much plain text costs as much to parse as one value.
	bytesPerValue = 64
)

// Allowance bounds what one provider's calls spend on parsing documents. The zero value is full, and it is safe
// for concurrent use.
type Allowance struct{ spent atomic.Int64 }

// change adds to what is spent, and reports false if that would overdraw the allowance.
func (a *Allowance) change(amount int) bool {
	for {
		spent := a.spent.Load()
		next := max(0, spent+int64(amount))
		if next > fullAllowance {
			return false
		}
		if a.spent.CompareAndSwap(spent, next) {
			return true
		}
	}
}

// ForCall returns the reader for one more call.
func (a *Allowance) ForCall() Documents {
	a.change(-allowancePerCall)
	return Documents{allowance: a}
}

// Documents compares the strings of one call as JSON or YAML, and parses each once. The zero value has an
// allowance of its own.
type Documents struct {
	allowance *Allowance
	parsed    map[string]*document
}

// document is a parsed JSON or YAML object or list.
type document struct {
	Value
	format string
	// values counts nulls too, which Equal overlooks.
	values int
}

func isBracketed(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// mayBeDocument leaves out a single line such as "note: hello", which is more likely prose than YAML.
func mayBeDocument(text string) bool {
	return len(text) <= MaxDocumentBytes && (isBracketed(text) || strings.Contains(text, "\n"))
}

// price estimates the keys and values that a text holds, aliases aside, from the marks that they need.
func price(text string) int {
	n := 1 + len(text)/bytesPerValue + 2*strings.Count(text, ":")
	for _, mark := range []string{",", "- ", "-\n", "-\r", "-\t", "?", "[", "{"} {
		n += strings.Count(text, mark)
	}
	// yaml.v3 holds each of these directives against all the others.
	directives := strings.Count(text, "%TAG")
	return n + min(directives, fullAllowance)*min(directives, 1000)
}

func (d *Documents) pay(values int) bool {
	if d.allowance == nil {
		d.allowance = &Allowance{}
	}
	return d.allowance.change(values)
}

// parse returns nil for a text that is no document, or that the allowance does not cover.
func (d *Documents) parse(text string) *document {
	if !mayBeDocument(text) {
		return nil
	}
	if parsed, known := d.parsed[text]; known {
		return parsed
	}
	if d.parsed == nil {
		d.parsed = map[string]*document{}
	}
	var parsed *document
	if d.pay(price(text)) {
		parsed = parseDocument(text, d.pay)
	}
	d.parsed[text] = parsed
	return parsed
}

func (d *Documents) pair(a, b string) (x, y *document, both bool) {
	if mayBeDocument(b) {
		x = d.parse(a)
	}
	if x != nil {
		y = d.parse(b)
	}
	return x, y, y != nil
}

// Open returns what two strings hold, if both hold a JSON or YAML object or list. Their keys come from inside a
// string, so they must not be printed.
func (d *Documents) Open(a, b *Value) (x, y *Value, both bool) {
	if a.Kind() != String || b.Kind() != String {
		return nil, nil, false
	}
	if first, second, both := d.pair(a.text, b.text); both {
		return &first.Value, &second.Value, true
	}
	return nil, nil, false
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

// Compare relates two strings that both hold a JSON or YAML object or list.
func (d *Documents) Compare(a, b *Value) DocumentRelation {
	x, y, both := d.Open(a, b)
	if !both {
		return NotDocuments
	}
	second, first := within(x, y), within(y, x)
	switch {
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

// within reports whether whole is part with keys or elements added. It visits each value of whole at most once.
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

// Unfold returns the object or list that a provider configuration string holds as JSON, or else v itself.
// Its keys come from inside a string, so they must not be printed.
func (d *Documents) Unfold(v *Value) *Value {
	if v.Kind() == String && isBracketed(v.text) {
		if parsed := d.parse(v.text); parsed != nil && parsed.format == JSON {
			return &parsed.Value
		}
	}
	return v
}

// Rearranged reports whether two strings hold the same things, however they are spelled and in whatever order.
func (d *Documents) Rearranged(a, b *Value) bool {
	if a.Kind() != String || b.Kind() != String {
		return false
	}
	if x, y, both := d.pair(a.text, b.text); both {
		return holds(x, y) && holds(y, x)
	}
	if d.Respelling(a, b) != "" {
		return true
	}
	return len(a.text) <= MaxDocumentBytes && sumOf(strings.FieldsSeq(a.text)) == sumOf(strings.FieldsSeq(b.text))
}

// Holds reports whether one document has all the values of another, under the same keys.
func (d *Documents) Holds(whole, part *Value) bool {
	if whole.Kind() != String || part.Kind() != String {
		return false
	}
	x, y, both := d.pair(whole.text, part.text)
	return both && holds(x, y)
}

// holds overlooks order, zeros, case, and whether a lone value is in a list, as APIs do.
func holds(whole, part *document) bool {
	var x, y element
	x.tokens = x.gather(nil, &whole.Value, nil, 0)
	y.tokens = y.gather(nil, &part.Value, nil, 0)
	slices.Sort(x.tokens)
	slices.Sort(y.tokens)
	return x.shared(y) == len(y.tokens)
}
