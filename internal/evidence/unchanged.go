package evidence

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"
)

// Most resources on most runs have nothing to explain. These tests recognise them on the wire, without
// decoding. False means only that the full comparison is needed.

// OnlyAddsDefaults reports whether checked is exactly the program plus the values that it lists in __defaults.
// It is false for inputs with a file, whose path only Check gets.
func OnlyAddsDefaults(program, checked *structpb.Struct) bool {
	return onlyAddsDefaults(structpb.NewStructValue(program), structpb.NewStructValue(checked), 0)
}

func onlyAddsDefaults(program, checked *structpb.Value, depth int) bool {
	switch kind := checked.GetKind().(type) {
	case *structpb.Value_StructValue:
		given := program.GetStructValue()
		fields := kind.StructValue.GetFields()
		added := len(fields[DefaultsKey].GetListValue().GetValues())
		if fields[DefaultsKey] != nil {
			added++
		}
		if given == nil || depth > MaxDepth || len(given.GetFields())+added != len(fields) || isFile(fields) {
			return false
		}
		for key, field := range given.GetFields() {
			if !onlyAddsDefaults(field, fields[key], depth+1) {
				return false
			}
		}
		return true
	case *structpb.Value_ListValue:
		elements := kind.ListValue.GetValues()
		if depth > MaxDepth || !isListOf(len(elements), program) {
			return false
		}
		for i, element := range elements {
			if !onlyAddsDefaults(program.GetListValue().GetValues()[i], element, depth+1) {
				return false
			}
		}
		return true
	default:
		return sameScalar(program, checked)
	}
}

// Settled reports whether the inputs equal the old inputs, state has them all just as they are, and
// isCurrent accepts each default among them.
func Settled(inputs, old, state *structpb.Struct, schema *Schema, isCurrent func(*Value, *Schema) bool) bool {
	return settled(structpb.NewStructValue(inputs), structpb.NewStructValue(old), structpb.NewStructValue(state), schema, isCurrent, 0)
}

func settled(input, old, state *structpb.Value, schema *Schema, isCurrent func(*Value, *Schema) bool, depth int) bool {
	switch kind := input.GetKind().(type) {
	case *structpb.Value_StructValue:
		fields := kind.StructValue.GetFields()
		olds := old.GetStructValue()
		stored := state.GetStructValue()
		if olds == nil || stored == nil || depth > MaxDepth || len(olds.GetFields()) != len(fields) || !listsAsManyDefaults(kind.StructValue, olds) {
			return false
		}
		for key, field := range fields {
			if key != DefaultsKey && !settled(field, olds.GetFields()[key], stored.GetFields()[key], schema.Child(Key(key)), isCurrent, depth+1) {
				return false
			}
		}
		for _, name := range fields[DefaultsKey].GetListValue().GetValues() {
			value := new(Decoder).value(fields[name.GetStringValue()])
			value.defaulted = true
			if !isCurrent(&value, schema.Child(Key(name.GetStringValue()))) {
				return false
			}
		}
		return true
	case *structpb.Value_ListValue:
		elements := kind.ListValue.GetValues()
		if depth > MaxDepth || !isListOf(len(elements), old) || !isListOf(len(elements), state) {
			return false
		}
		for i, element := range elements {
			if !settled(element, old.GetListValue().GetValues()[i], state.GetListValue().GetValues()[i], schema.Child(Index(i)), isCurrent, depth+1) {
				return false
			}
		}
		return true
	default:
		return sameScalar(input, old) && sameScalar(input, state)
	}
}

// Identical reports whether two bags are both there and the same, so that one decoding can stand for both.
func Identical(a, b *structpb.Struct) bool {
	return a != nil && b != nil && (a == b || identical(structpb.NewStructValue(a), structpb.NewStructValue(b), 0))
}

func identical(a, b *structpb.Value, depth int) bool {
	identicalBelow := func(x, y *structpb.Value) bool { return depth < MaxDepth && identical(x, y, depth+1) }
	switch kind := a.GetKind().(type) {
	case *structpb.Value_StructValue:
		return b.GetStructValue() != nil && maps.EqualFunc(kind.StructValue.GetFields(), b.GetStructValue().GetFields(), identicalBelow)
	case *structpb.Value_ListValue:
		return b.GetListValue() != nil && slices.EqualFunc(kind.ListValue.GetValues(), b.GetListValue().GetValues(), identicalBelow)
	case *structpb.Value_NullValue:
		_, isNull := b.GetKind().(*structpb.Value_NullValue)
		return isNull
	default:
		return sameScalar(a, b)
	}
}

func listsAsManyDefaults(a, b *structpb.Struct) bool {
	x := a.GetFields()[DefaultsKey]
	y := b.GetFields()[DefaultsKey]
	return (x == nil) == (y == nil) && len(x.GetListValue().GetValues()) == len(y.GetListValue().GetValues())
}

func isListOf(length int, v *structpb.Value) bool {
	return v.GetListValue() != nil && len(v.GetListValue().GetValues()) == length
}

func sameScalar(a, b *structpb.Value) bool {
	switch x := a.GetKind().(type) {
	case *structpb.Value_StringValue:
		y, ok := b.GetKind().(*structpb.Value_StringValue)
		return ok && x.StringValue == y.StringValue
	case *structpb.Value_NumberValue:
		y, ok := b.GetKind().(*structpb.Value_NumberValue)
		return ok && x.NumberValue == y.NumberValue
	case *structpb.Value_BoolValue:
		y, ok := b.GetKind().(*structpb.Value_BoolValue)
		return ok && x.BoolValue == y.BoolValue
	default:
		return false
	}
}
