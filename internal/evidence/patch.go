package evidence

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// Edit sets one path of a property bag. A null value removes what is there.
type Edit struct {
	Path  Path
	Value *Value
	// Insert adds the value to the list before the path's index, instead of replacing that element.
	Insert bool
}

// Patch returns a copy of the bag with the edits made. All their indexes refer to the bag as it was.
// With inputs set, properties that no program can set are left out of the new values.
func Patch(bag *structpb.Struct, edits []Edit, schema *Schema, inputs bool) *structpb.Struct {
	if bag == nil {
		bag = &structpb.Struct{}
	}
	root := structpb.NewStructValue(proto.CloneOf(bag))
	return patcher{inputs: inputs}.apply(root, edits, 0, schema).GetStructValue()
}

// PatchDocument makes edits in a parsed document, and returns a string that spells the result in JSON, which is YAML too.
func PatchDocument(document *Value, edits []Edit) *Value {
	p := patcher{nulls: true}
	wire := p.encode(document, nil)
	if len(edits) > 0 {
		wire = p.apply(wire, edits, 0, nil)
	}
	text, _ := json.Marshal(wire.AsInterface()) // AsInterface gives nothing that JSON lacks.
	patched := NewString(string(text))
	return &patched
}

// Another returns a value like v with one string, number or boolean changed, or nil if v holds none.
func (v *Value) Another() *Value {
	var other Value
	switch v.Kind() {
	case Bool:
		other = NewBool(v.IsZero())
	case Number:
		other = NewNumber(v.number + max(1, math.Abs(v.number)/maxExactInteger*2))
	case String:
		// A digit keeps most names, numerals and durations well formed.
		other = NewString("1" + v.text)
	default:
		for i := range v.Len() {
			if child := v.children[i].Another(); child != nil {
				other = Value{kind: v.kind, children: slices.Clone(v.children)}
				other.children[i] = child.Named(v.children[i].key)
				return &other
			}
		}
		return nil
	}
	return &other
}

// Rotated returns a list with its first element last.
func (v *Value) Rotated() *Value {
	return &Value{kind: List, children: slices.Concat(v.children[1:], v.children[:1])}
}

type patcher struct {
	inputs bool
	// nulls keeps an explicit null, so that only a nil value removes.
	nulls bool
}

// apply makes the edits, all of which pass through wire at the given depth. It returns nil for a removal.
func (p patcher) apply(wire *structpb.Value, edits []Edit, depth int, schema *Schema) *structpb.Value {
	below, inserts := map[Step][]Edit{}, map[int][]Edit{}
	var keyed bool
	for _, edit := range edits {
		if len(edit.Path) == depth {
			return p.encode(edit.Value, schema)
		}
		step := edit.Path[depth]
		keyed = step.IsKey()
		if edit.Insert && len(edit.Path) == depth+1 {
			inserts[step.Index] = append(inserts[step.Index], edit)
		} else {
			below[step] = append(below[step], edit)
		}
	}
	fields := wire.GetStructValue().GetFields()
	if fields[resource.SigKey].GetStringValue() == resource.SecretSig {
		fields["value"] = p.apply(fields["value"], edits, depth, schema)
		return wire
	}
	if keyed {
		fields := map[string]*structpb.Value{}
		maps.Copy(fields, wire.GetStructValue().GetFields())
		for step, edits := range below {
			fields[step.Key] = p.apply(fields[step.Key], edits, depth+1, schema.Child(step))
			if fields[step.Key] == nil {
				delete(fields, step.Key)
			}
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	}
	var elements []*structpb.Value
	insertAt := func(i int) {
		for _, edit := range inserts[i] {
			elements = append(elements, p.encode(edit.Value, schema.Child(Index(i))))
		}
		delete(inserts, i)
	}
	for i, element := range wire.GetListValue().GetValues() {
		// Each insert's index counts the elements of the list that it came from.
		for len(inserts[len(elements)]) > 0 {
			insertAt(len(elements))
		}
		if edits := below[Index(i)]; len(edits) > 0 {
			element = p.apply(element, edits, depth+1, schema.Child(Index(i)))
		}
		if element != nil {
			elements = append(elements, element)
		}
	}
	for _, i := range slices.Sorted(maps.Keys(inserts)) {
		insertAt(i)
	}
	elements = slices.DeleteFunc(elements, func(e *structpb.Value) bool { return e == nil })
	return structpb.NewListValue(&structpb.ListValue{Values: elements})
}

func (p patcher) encode(v *Value, schema *Schema) *structpb.Value {
	if p.inputs && !schema.Is().Settable() {
		return nil
	}
	switch v.Kind() {
	case Bool:
		return structpb.NewBoolValue(v.text == "true")
	case Number:
		return structpb.NewNumberValue(v.number)
	case String:
		return structpb.NewStringValue(v.text)
	case List:
		list := &structpb.ListValue{}
		for i := range v.children {
			if element := p.encode(&v.children[i], schema.Child(Index(i))); element != nil {
				list.Values = append(list.Values, element)
			}
		}
		return structpb.NewListValue(list)
	case Object:
		fields := map[string]*structpb.Value{}
		for i := range v.children {
			key := v.children[i].key
			if field := p.encode(&v.children[i], schema.Child(Key(key))); field != nil {
				fields[key] = field
			}
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	default:
		if p.nulls && v != nil {
			return structpb.NewNullValue()
		}
		return nil
	}
}
