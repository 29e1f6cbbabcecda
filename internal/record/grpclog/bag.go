package grpclog

import (
	"cmp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	jsoniter "github.com/json-iterator/go"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// fastJSON decodes the parts of an entry. Its errors may quote the data.
var fastJSON = jsoniter.ConfigCompatibleWithStandardLibrary

// Exactly decodes a message that is to be sent again, and so must lose nothing to the limits of [Bag.Struct].
func Exactly(data []byte, message proto.Message) error {
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, message)
}

// Bag is the JSON text of a resource's inputs or outputs, or "" if there is none. It stays text until it is needed, as a
// decoded value takes up to fifty times as much memory.
type Bag string

// UnmarshalJSON keeps the text.
func (b *Bag) UnmarshalJSON(text []byte) error {
	if string(text) != "null" {
		*b = Bag(text)
	}
	return nil
}

// IsEmpty reports whether the bag is missing or has no properties.
func (b Bag) IsEmpty() bool { return len(b) <= len("{}") }

// OrEmpty returns a bag without properties in the place of a missing one.
func (b Bag) OrEmpty() Bag { return cmp.Or(b, "{}") }

// HasSecret reports whether anything in the bag may be marked as secret.
func (b Bag) HasSecret() bool {
	return strings.Contains(string(b), resource.SecretSig) || strings.Contains(string(b), resource.OutputValueSig)
}

// Struct decodes the bag, and returns nil if it is missing or no object. One that cannot be decoded whole counts as too large.
func (b Bag) Struct() *structpb.Struct {
	if !strings.HasPrefix(string(b), "{") {
		return nil
	}
	reader := bagReader{Iterator: jsoniter.ParseString(fastJSON, string(b))}
	bag := reader.object()
	if reader.Error != nil || reader.values > maxBagValues {
		return evidence.Oversized()
	}
	return bag
}

// Value returns nil for a bag that is missing or too large.
func (b Bag) Value() *evidence.Value {
	value, _ := b.ValueAndSecrets()
	return value
}

// ValueAndSecrets also returns where the secrets are. In events and in state they have no value.
func (b Bag) ValueAndSecrets() (*evidence.Value, []evidence.Path) {
	var decoder evidence.Decoder
	value := decoder.Decode(b.Struct())
	if decoder.TooLarge {
		return nil, nil
	}
	return value, decoder.Secrets
}

// maxBagValues leaves room for the bridge's own keys, which the limit on values does not count.
const maxBagValues = 2 * evidence.MaxValues

// bagReader stops decoding a bag that is too large to explain. protojson cannot, and is five times slower.
type bagReader struct {
	*jsoniter.Iterator
	values int
}

// skipped passes over the next value if there are too many already.
func (r *bagReader) skipped() bool {
	r.values++
	if r.values <= maxBagValues {
		return false
	}
	r.Skip()
	return true
}

func (r *bagReader) object() *structpb.Struct {
	bag := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	r.ReadObjectCB(func(_ *jsoniter.Iterator, key string) bool {
		if key == evidence.DeltaKey {
			// Only that it is there matters, and it is as large as the state.
			r.Skip()
			bag.Fields[key] = structpb.NewNullValue()
		} else if !r.skipped() {
			bag.Fields[key] = r.value()
		}
		return r.Error == nil
	})
	return bag
}

func (r *bagReader) value() *structpb.Value {
	switch r.WhatIsNext() {
	case jsoniter.StringValue:
		return structpb.NewStringValue(r.ReadString())
	case jsoniter.NumberValue:
		return structpb.NewNumberValue(r.ReadFloat64())
	case jsoniter.BoolValue:
		return structpb.NewBoolValue(r.ReadBool())
	case jsoniter.ObjectValue:
		return structpb.NewStructValue(r.object())
	case jsoniter.ArrayValue:
		list := &structpb.ListValue{}
		r.ReadArrayCB(func(*jsoniter.Iterator) bool {
			if !r.skipped() {
				list.Values = append(list.Values, r.value())
			}
			return r.Error == nil
		})
		return structpb.NewListValue(list)
	default:
		r.Skip()
		return structpb.NewNullValue()
	}
}
