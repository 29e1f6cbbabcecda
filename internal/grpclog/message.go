package grpclog

import (
	"encoding/json"
	"strconv"

	jsoniter "github.com/json-iterator/go"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// JSON decodes the parts of an entry. Its errors may quote the data.
var JSON = jsoniter.ConfigCompatibleWithStandardLibrary

var bagName = (&structpb.Struct{}).ProtoReflect().Descriptor().FullName()

// unmarshal decodes a message, ignoring the fields of later Pulumi versions. Property bags and strings are
// nearly all of a log, and protojson reads them five times slower, so it gets only the other fields.
func unmarshal(data json.RawMessage, message proto.Message) error {
	if len(data) == 0 || message == nil {
		return nil
	}
	target, rest := message.ProtoReflect(), []byte(nil)
	input := JSON.BorrowIterator(data)
	defer JSON.ReturnIterator(input)
	input.ReadObjectCB(func(_ *jsoniter.Iterator, name string) bool {
		field := target.Descriptor().Fields().ByJSONName(name)
		if field == nil {
			field = target.Descriptor().Fields().ByTextName(name)
		}
		switch {
		case field == nil || input.WhatIsNext() == jsoniter.NilValue:
			input.Skip()
		case field.Kind() == protoreflect.StringKind && !field.IsList():
			target.Set(field, protoreflect.ValueOfString(input.ReadString()))
		case field.Message() != nil && field.Message().FullName() == bagName && !field.IsList():
			target.Set(field, protoreflect.ValueOfMessage(readBag(input).ProtoReflect()))
		default:
			rest = input.SkipAndAppendBytes(append(strconv.AppendQuote(append(rest, ','), name), ':'))
		}
		return input.Error == nil
	})
	if input.Error != nil || rest == nil {
		return input.Error
	}
	rest[0] = '{'
	others := target.New().Interface()
	err := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(append(rest, '}'), others)
	proto.Merge(message, others)
	return err
}

// Bag decodes a property bag. It returns nil for anything else.
func Bag(data json.RawMessage) *structpb.Struct {
	input := JSON.BorrowIterator(data)
	defer JSON.ReturnIterator(input)
	if bag := readBag(input); input.Error == nil {
		return bag
	}
	return nil
}

// maxBagValues leaves room for the bridge's own keys, which the limit on values does not count.
const maxBagValues = 2 * evidence.MaxValues

// readBag stops decoding a bag that is too large to explain: a value takes fifty times its text in memory.
func readBag(input *jsoniter.Iterator) *structpb.Struct {
	reader := bagReader{Iterator: input}
	if bag := reader.object(); reader.values <= maxBagValues {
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
	if r.values++; r.values <= maxBagValues {
		return false
	}
	r.Skip()
	return true
}

func (r *bagReader) object() *structpb.Struct {
	bag := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	r.ReadObjectCB(func(_ *jsoniter.Iterator, key string) bool {
		if key == evidence.DeltaKey {
			r.Skip()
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
