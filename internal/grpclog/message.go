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

// JSON decodes the parts of an entry, which the stream has already found to be valid. Its errors may quote the data.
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

func readBag(input *jsoniter.Iterator) *structpb.Struct {
	bag := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	input.ReadObjectCB(func(_ *jsoniter.Iterator, key string) bool {
		if key == evidence.DeltaKey {
			input.Skip()
		} else {
			bag.Fields[key] = readValue(input)
		}
		return input.Error == nil
	})
	return bag
}

func readValue(input *jsoniter.Iterator) *structpb.Value {
	switch input.WhatIsNext() {
	case jsoniter.StringValue:
		return structpb.NewStringValue(input.ReadString())
	case jsoniter.NumberValue:
		return structpb.NewNumberValue(input.ReadFloat64())
	case jsoniter.BoolValue:
		return structpb.NewBoolValue(input.ReadBool())
	case jsoniter.ObjectValue:
		return structpb.NewStructValue(readBag(input))
	case jsoniter.ArrayValue:
		list := &structpb.ListValue{}
		input.ReadArrayCB(func(*jsoniter.Iterator) bool {
			list.Values = append(list.Values, readValue(input))
			return input.Error == nil
		})
		return structpb.NewListValue(list)
	default:
		input.Skip()
		return structpb.NewNullValue()
	}
}
