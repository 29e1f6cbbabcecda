package grpclog

import (
	"encoding/json"
	"errors"
	"strconv"

	jsoniter "github.com/json-iterator/go"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// fastJSON decodes the parts of an entry. Its errors may quote the data.
var fastJSON = jsoniter.ConfigCompatibleWithStandardLibrary

var bagName = (&structpb.Struct{}).ProtoReflect().Descriptor().FullName()

var errNoBag = errors.New("not a property bag")

// unmarshal decodes a message, ignoring the fields of later Pulumi versions. Property bags and strings are
// nearly all of a log, and protojson reads them five times slower, so it gets only the other fields.
func (b *Bags) unmarshal(object Object, message proto.Message) error {
	target, rest := message.ProtoReflect(), []byte(nil)
	for name, data := range object {
		field := target.Descriptor().Fields().ByJSONName(name)
		if field == nil {
			field = target.Descriptor().Fields().ByTextName(name)
		}
		switch {
		case field == nil || data == nil:
		case field.Kind() == protoreflect.StringKind && !field.IsList():
			var text string
			if err := fastJSON.Unmarshal(data, &text); err != nil {
				return err
			}
			target.Set(field, protoreflect.ValueOfString(text))
		case field.Message() != nil && field.Message().FullName() == bagName && !field.IsList():
			bag := b.Decode(data)
			if bag == nil {
				return errNoBag
			}
			target.Set(field, protoreflect.ValueOfMessage(bag.ProtoReflect()))
		default:
			rest = append(append(strconv.AppendQuote(append(rest, ','), name), ':'), data...)
		}
	}
	if rest == nil {
		return nil
	}
	rest[0] = '{'
	others := target.New().Interface()
	err := Exactly(append(rest, '}'), others)
	proto.Merge(message, others)
	return err
}

// Exactly decodes a message that is to be sent again, and so must lose nothing to the limits of [Bags].
func Exactly(data []byte, message proto.Message) error {
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, message)
}

// rememberedBytes bounds the text of the bags that [Bags] remembers, beyond those of one resource.
const rememberedBytes = 4 << 20

// Bags decodes property bags. One resource's inputs stand in half a dozen calls, so it remembers the latest.
// They are shared, and must not be changed. The zero value is ready.
type Bags struct {
	byText map[string]*structpb.Struct
	bytes  int
}

// Decode returns nil for anything but a property bag.
func (b *Bags) Decode(data json.RawMessage) *structpb.Struct {
	if bag := b.byText[string(data)]; bag != nil {
		return bag
	}
	input := fastJSON.BorrowIterator(data)
	defer fastJSON.ReturnIterator(input)
	bag := readBag(input)
	if input.Error != nil {
		return nil
	}
	const versions = 3 // The old inputs, the new, and state.
	if b.byText == nil || b.bytes > rememberedBytes && len(b.byText) >= versions {
		*b = Bags{byText: map[string]*structpb.Struct{}}
	}
	b.byText[string(data)], b.bytes = bag, b.bytes+len(data)
	return bag
}

// maxBagValues leaves room for the bridge's own keys, which the limit on values does not count.
const maxBagValues = 2 * evidence.MaxValues

// readBag stops decoding a bag that is too large to explain: a value takes fifty times its text in memory.
func readBag(input *jsoniter.Iterator) *structpb.Struct {
	reader := bagReader{Iterator: input}
	bag := reader.object()
	if reader.values <= maxBagValues {
		return bag
	}
	return evidence.Oversized()
}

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
