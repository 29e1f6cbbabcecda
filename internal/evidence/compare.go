package evidence

import (
	"hash/maphash"
	"math"
	"strconv"
)

// seed keys every fingerprint. Fingerprints never leave the process, and no result depends on their order.
var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 {
	x := (a ^ (b + 0x9e3779b97f4a7c15 + a<<6 + a>>2)) * 0xbf58476d1ce4e5b9
	return x ^ x>>31
}

// MixKey adds the step to a fingerprint. All indexes are alike.
func (s Step) MixKey(sum uint64) uint64 {
	if !s.IsKey() {
		return mix(sum, 1)
	}
	return mix(sum, maphash.String(seed, s.Key))
}

// Fingerprint is equal for values that are [Equal].
func Fingerprint(v *Value, schema *Schema) uint64 {
	var sum uint64
	switch v.Kind() {
	case Null:
		return 0
	case Object:
		for i := range v.children {
			if child := &v.children[i]; child.kind != Null {
				sum += mix(maphash.String(seed, child.key), Fingerprint(child, schema.Child(Key(child.key))))
			}
		}
	case List:
		for i := range v.children {
			element := Fingerprint(&v.children[i], schema.Child(Index(i)))
			if schema.Is().Type == SetType {
				sum += mix(1, element)
			} else {
				sum = mix(sum, element)
			}
		}
	default:
		sum = mix(maphash.String(seed, v.text), math.Float64bits(v.number+0))
	}
	return mix(uint64(v.kind), sum)
}

// Equal reports whether two values are the same, taking absent as null and sets as unordered.
func Equal(a, b *Value, schema *Schema) bool {
	kind := a.Kind()
	switch {
	case kind != b.Kind():
		return false
	case kind == Null:
		return true
	case kind == List || kind == Object:
		return a == b || Fingerprint(a, schema) == Fingerprint(b, schema)
	default:
		return a.text == b.text && a.number == b.number
	}
}

// Same is [Equal], except that it also accepts scalars that the bridge's coercion makes equal: 80 and "80".
func Same(a, b *Value, schema *Schema) bool {
	if a.Kind() != b.Kind() && a.IsScalar() && b.IsScalar() {
		return a.spelling() == b.spelling()
	}
	return Equal(a, b, schema)
}

// SameContent is [Same], except that inside an object it takes null, empty and zero for one. A refresh often swaps those.
func SameContent(a, b *Value, schema *Schema) bool {
	return Same(a, b, schema) || Equal(withoutZeros(a), withoutZeros(b), schema)
}

func withoutZeros(v *Value) *Value {
	if v.Len() == 0 {
		return v
	}
	kept := &Value{kind: v.kind, key: v.key}
	for i := range v.children {
		if child := &v.children[i]; v.kind == List || !child.IsZero() {
			kept.children = append(kept.children, *withoutZeros(child))
		}
	}
	return kept
}

// Alike reports whether two scalars mean the same under any usual reading: true and "1", 1.5 and "1.50".
func Alike(a, b *Value) bool {
	if !a.IsScalar() || !b.IsScalar() {
		return false
	}
	if a.kind == Bool || b.kind == Bool {
		x, errX := strconv.ParseBool(a.spelling())
		y, errY := strconv.ParseBool(b.spelling())
		return errX == nil && errY == nil && x == y
	}
	if a.kind == String && b.kind == String {
		return a.text == b.text
	}
	x, okX := a.numeric()
	y, okY := b.numeric()
	return okX && okY && x == y
}

// The ways in which conversion alters a value, as they appear in a note's detail.
const (
	Truncated    = "truncated"
	Precision    = "precision"
	Coerced      = "coerced"
	Deduplicated = "deduplicated"
	Dropped      = "dropped"
	Reshaped     = "reshaped"
)

// Conversion names the conversion that turns one scalar into another, or returns "" if none does.
func Conversion(from, to *Value) string {
	bothText := from.Kind() == String && to.Kind() == String
	if !from.IsScalar() || !to.IsScalar() || bothText || Equal(from, to, nil) {
		return ""
	}
	x, fromNumeric := from.numeric()
	y, toNumeric := to.numeric()
	numbers := fromNumeric && toNumeric && (from.kind == Number || to.kind == Number)
	switch {
	case numbers && x == y && math.Abs(x) >= maxExactInteger && from.spelling() != to.spelling():
		return Precision
	case numbers && from.kind == Number && x != y && math.Trunc(x) == y:
		return Truncated
	case from.kind != to.kind && Alike(from, to):
		return Coerced
	default:
		return ""
	}
}

// Survives reports whether everything set in from is still in to, conversions aside.
func Survives(from, to *Value, schema *Schema) bool {
	kind := from.Kind()
	switch {
	case kind == Null || kind == Asset:
		return true
	case from.IsEmpty() && to.IsNull():
		return true
	case kind == Object && to.Kind() == Object:
		for i := range from.children {
			key := from.children[i].key
			if !Survives(&from.children[i], to.Field(key), schema.Child(Key(key))) {
				return false
			}
		}
		return true
	case kind == List && to.Kind() == List:
		for i := range from.children {
			if !Survives(&from.children[i], to.Index(i), schema.Child(Index(i))) {
				return false
			}
		}
		return true
	case kind == List && from.Len() == 1:
		return Survives(from.Index(0), to, schema)
	case to.Kind() == List && to.Len() == 1:
		return Survives(from, to.Index(0), schema.Child(Index(0)))
	default:
		return Equal(from, to, schema) || Conversion(from, to) != ""
	}
}

// Misfit returns the path of the first part of v that cannot become its Terraform type.
func Misfit(v *Value, schema *Schema) (Path, bool) {
	traits := schema.Is()
	// A Transform may accept any type.
	if traits.Transform {
		return nil, false
	}
	if traits.Wrappers > 0 && v.Kind() == List && traits.Type != ListType && traits.Type != SetType {
		if v.Len() > 1 {
			return nil, true
		}
		v = v.Index(0)
	}
	if !fits(v, traits) {
		return nil, true
	}
	for i := range v.Len() {
		step := Index(i)
		if v.kind == Object {
			step = Key(v.children[i].key)
		}
		if below, found := Misfit(&v.children[i], schema.Child(step)); found {
			return Path{step}.Append(below...), true
		}
	}
	return nil, false
}

func fits(v *Value, traits *Traits) bool {
	if kind := v.Kind(); kind == Null || kind == Unknown || kind == Asset {
		return true
	}
	switch traits.Type {
	case StringType:
		return v.IsScalar()
	case BoolType:
		_, err := strconv.ParseBool(v.text)
		return err == nil || v.IsEmptyText()
	case IntType, FloatType:
		_, numeric := v.numeric()
		return numeric || v.IsEmptyText()
	case ListType, SetType:
		// The SDKv2 bridge puts a lone value into a list.
		return v.kind == List || traits.Origin == SDKv2
	case MapType, ObjectType:
		return v.kind == Object
	default:
		return true
	}
}
