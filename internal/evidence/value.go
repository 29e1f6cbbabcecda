// Package evidence is the one model of values, paths, schemas and plans that explanations are drawn from.
//
// Bridged providers receive secrets as unmarked plaintext, so a [Value] can be compared and its shape asked
// for, but no method returns its text or number. Code that writes notes therefore has nothing to leak.
package evidence

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Kind is the shape of a value.
type Kind uint8

// The kinds. Object stands for both blocks and maps, List for both lists and sets.
const (
	Null Kind = iota
	Unknown
	Bool
	Number
	String
	List
	Object
	Asset
)

func (k Kind) String() string {
	return [...]string{"null", "unknown", "boolean", "number", "string", "list", "object", "asset"}[k]
}

// maxExactInteger is the largest whole number below which a float64 holds every whole number.
const maxExactInteger = 1 << 53

// Value is a property value in Pulumi's shape. A nil *Value is an absent one and reads as null.
type Value struct {
	kind          Kind
	defaulted     bool // named in the parent's __defaults
	listsDefaults bool // has a __defaults key
	isArchive     bool
	place         uint32 // an asset's [File.Place]
	number        float64
	text          string // also the digits of a number that float64 rounds, and an asset's identity
	key           string // the name under which the parent object holds it
	children      []Value
}

// NewUnknown returns a value that is not known until apply.
func NewUnknown() Value { return Value{kind: Unknown} }

// NewString returns a string value.
func NewString(s string) Value { return Value{kind: String, text: s} }

// NewNumber returns a number value.
func NewNumber(n float64) Value { return Value{kind: Number, number: n} }

// NewBool returns a boolean value.
func NewBool(b bool) Value { return Value{kind: Bool, text: strconv.FormatBool(b)} }

// NewBigNumber returns a number value that remembers the digits of a whole number too long for a float64.
func NewBigNumber(n *big.Float) Value {
	rounded, accuracy := n.Float64()
	v := NewNumber(rounded)
	if accuracy != big.Exact && n.IsInt() {
		v.text = n.Text('f', 0)
	}
	return v
}

// NewList returns a list value that owns elements.
func NewList(elements []Value) Value { return Value{kind: List, children: elements} }

// NewObject returns an object value that owns fields, each of which comes from [Value.Named].
func NewObject(fields []Value) Value {
	slices.SortFunc(fields, func(a, b Value) int { return strings.Compare(a.key, b.key) })
	return Value{kind: Object, children: fields}
}

// Named returns v as a field for [NewObject].
func (v Value) Named(key string) Value {
	v.key = key
	return v
}

// Format prints the shape alone, whatever the verb.
func (v Value) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, v.Shape()) }

// Kind returns the value's kind.
func (v *Value) Kind() Kind {
	if v == nil {
		return Null
	}
	return v.kind
}

// IsNull reports whether the value is null or absent.
func (v *Value) IsNull() bool { return v.Kind() == Null }

// IsScalar reports whether the value is a boolean, number or string.
func (v *Value) IsScalar() bool { return v.Kind() == Bool || v.Kind() == Number || v.Kind() == String }

// IsDefault reports whether the bridge listed the value in __defaults.
func (v *Value) IsDefault() bool { return v != nil && v.defaulted }

// ListsDefaults reports whether the object has a __defaults key, which only the SDKv2 bridge writes.
func (v *Value) ListsDefaults() bool { return v != nil && v.listsDefaults }

// Len is the number of a list's elements or an object's fields.
func (v *Value) Len() int {
	if v == nil {
		return 0
	}
	return len(v.children)
}

// Index returns a list's element, or nil.
func (v *Value) Index(i int) *Value {
	if v.Kind() != List || i < 0 || i >= len(v.children) {
		return nil
	}
	return &v.children[i]
}

// Field returns an object's field, or nil.
func (v *Value) Field(key string) *Value {
	if v.Kind() != Object {
		return nil
	}
	low, high := 0, len(v.children)
	for low < high {
		middle := (low + high) / 2
		order := strings.Compare(v.children[middle].key, key)
		switch {
		case order == 0:
			return &v.children[middle]
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return nil
}

// At returns the value at a path, or nil.
func (v *Value) At(path Path) *Value {
	for _, step := range path {
		if step.IsKey() {
			v = v.Field(step.Key)
		} else {
			v = v.Index(step.Index)
		}
	}
	return v
}

// Keys returns the sorted union of the objects' keys.
func Keys(values ...*Value) []string {
	var keys []string
	for at, v := range values {
		if v.Kind() != Object || slices.Contains(values[:at], v) {
			continue
		}
		known := len(keys)
		keys = slices.Grow(keys, max(0, len(v.children)-known))
		for i := range v.children {
			if _, found := slices.BinarySearch(keys[:known], v.children[i].key); !found {
				keys = append(keys, v.children[i].key)
			}
		}
		if known > 0 && len(keys) > known {
			slices.Sort(keys)
		}
	}
	return keys
}

// InList returns a list whose one element is v.
func (v *Value) InList() *Value { return &Value{kind: List, children: []Value{*v}} }

// IsEmpty reports whether the value is null, an empty string, or a list or object with nothing in it.
func (v *Value) IsEmpty() bool {
	switch v.Kind() {
	case Null:
		return true
	case String:
		return v.text == ""
	case List, Object:
		return len(v.children) == 0
	default:
		return false
	}
}

// IsZero reports whether the value is empty, zero, false, or an object of such values.
func (v *Value) IsZero() bool {
	switch v.Kind() {
	case Bool:
		return v.text == "false"
	case Number:
		return v.number == 0
	case Object:
		for i := range v.children {
			if !v.children[i].IsZero() {
				return false
			}
		}
		return true
	default:
		return v.IsEmpty()
	}
}

// ContainsUnknown reports whether any part of the value is unknown.
func (v *Value) ContainsUnknown() bool {
	for i := range v.Len() {
		if v.children[i].ContainsUnknown() {
			return true
		}
	}
	return v.Kind() == Unknown
}

// Shape describes the value without revealing it, as in "an empty list". A boolean is never called zero,
// since that would be its value.
func (v *Value) Shape() string {
	kind := v.Kind()
	switch {
	case kind == Null:
		return "nothing"
	case kind == Unknown:
		return "an unknown value"
	case v.IsEmpty():
		return "an empty " + kind.String()
	case kind == Object || kind == Asset:
		return "an " + kind.String()
	default:
		return "a " + kind.String()
	}
}

// spelling is a scalar as the bridge would write it into a string.
func (v *Value) spelling() string {
	switch {
	case v.kind != Number || v.text != "":
		return v.text
	case v.number > 0 && v.number < maxExactInteger && v.number == math.Trunc(v.number):
		// Most numbers are such, and this is far quicker.
		return strconv.FormatInt(int64(v.number), 10)
	default:
		return strconv.FormatFloat(v.number, 'f', -1, 64)
	}
}

// numeric reads a number, or a string that spells one.
func (v *Value) numeric() (float64, bool) {
	if v.Kind() == Number {
		return v.number, true
	}
	if v.Kind() != String {
		return 0, false
	}
	n, err := strconv.ParseFloat(v.text, 64)
	return n, err == nil && !math.IsInf(n, 0) && !math.IsNaN(n)
}

// Scalars returns the non-empty strings and non-zero numbers in the value, by which a copy of it is recognised.
func (v *Value) Scalars() []*Value {
	if (v.Kind() == String || v.Kind() == Number) && !v.IsZero() {
		return []*Value{v}
	}
	var scalars []*Value
	for i := range v.Len() {
		scalars = append(scalars, v.children[i].Scalars()...)
	}
	return scalars
}

// IsEmptyText reports whether the value is the empty string.
func (v *Value) IsEmptyText() bool { return v.Kind() == String && v.text == "" }
