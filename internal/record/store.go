package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// maxBytes bounds what a record holds. A log is several times larger, as it has each resource's inputs a dozen times.
const maxBytes = 1 << 30

// messageBytes is about what a decoded message takes beyond its text.
const messageBytes = 1024

var errFull = fmt.Errorf("the run's inputs and state are larger than the limit of %d MiB", maxBytes>>20)

// Bag is a resource's inputs or outputs.
type Bag = grpclog.Bag

// store keeps one copy of each bag, and counts all that the record holds.
type store struct {
	bags         map[Bag]Bag
	bytes, limit int
}

func newStore() store { return store{bags: map[Bag]Bag{}, limit: maxBytes} }

func (s *store) err() error {
	if s.bytes > s.limit {
		return errFull
	}
	return nil
}

func (s *store) keep(bag Bag) Bag {
	if kept, isKnown := s.bags[bag]; isKnown {
		return kept
	}
	s.bags[bag] = bag
	s.bytes += len(bag)
	return bag
}

func (s *store) keepStruct(bag *structpb.Struct) Bag { return s.keep(Bag(plaintext.JSON(bag.AsMap()))) }

// Message is a request or a response.
type Message struct {
	// Fields has all but the property bags. It is nil for a message that is not kept.
	Fields proto.Message
	bags   map[protoreflect.Name]Bag
}

var (
	bagType       = (&structpb.Struct{}).ProtoReflect().Descriptor().FullName()
	stackTraces   = (&pulumirpc.StackTrace{}).ProtoReflect().Descriptor().FullName()
	errNotPulumis = errors.New("it is not one that Pulumi writes")
)

// decode reads a logged message into fields, and passes over what later versions of Pulumi have added.
func (s *store) decode(text json.RawMessage, fields proto.Message) (Message, error) {
	message := Message{Fields: fields, bags: map[protoreflect.Name]Bag{}}
	members, isObject := grpclog.Split(text)
	if !isObject {
		return message, errNotPulumis
	}
	known, rest := fields.ProtoReflect().Descriptor().Fields(), []string(nil)
	for name, value := range members {
		field := cmp.Or(known.ByJSONName(name), known.ByTextName(name))
		switch {
		case field == nil, isOfType(field, stackTraces):
			// A stack trace is most of a registration, and is decoded only where it is needed.
		case isOfType(field, bagType):
			if _, isKnown := s.bags[Bag(value)]; !isKnown && !isJSONObject(value) {
				return message, errNotPulumis
			}
			message.bags[field.Name()] = s.keep(Bag(value))
		default:
			rest = append(rest, strconv.Quote(name)+":"+string(value))
		}
	}
	others := "{" + strings.Join(rest, ",") + "}"
	s.bytes += messageBytes + len(others)
	if grpclog.Exactly([]byte(others), fields) != nil {
		// The decoder's own error may quote a value.
		return message, errNotPulumis
	}
	return message, nil
}

func isOfType(field protoreflect.FieldDescriptor, name protoreflect.FullName) bool {
	return field.Message() != nil && field.Message().FullName() == name && !field.IsList()
}

func isJSONObject(text []byte) bool { return bytes.HasPrefix(text, []byte("{")) && json.Valid(text) }

// Bags returns every property bag of the message.
func (m Message) Bags() []Bag { return slices.Sorted(maps.Values(m.bags)) }

// with returns the whole message, with each bag as decode makes it. It returns nil for a message that is not kept.
func (m Message) with(decode func(Bag) *structpb.Struct) proto.Message {
	if m.Fields == nil {
		return nil
	}
	whole := proto.Clone(m.Fields).ProtoReflect()
	for name, bag := range m.bags {
		whole.Set(whole.Descriptor().Fields().ByName(name), protoreflect.ValueOfMessage(decode(bag).ProtoReflect()))
	}
	return whole.Interface()
}

// Exact returns a message as Pulumi sent it, to send it again. Unlike a [Decoder], it leaves nothing out of a large bag.
func Exact[Type proto.Message](m Message) (whole Type, err error) {
	whole, isOfType := m.with(func(bag Bag) *structpb.Struct {
		decoded := &structpb.Struct{}
		err = cmp.Or(err, grpclog.Exactly([]byte(bag), decoded))
		return decoded
	}).(Type)
	if err != nil || !isOfType {
		return whole, errors.New("a call in the log could not be read")
	}
	return whole, nil
}

// fieldsOf returns nil if the message is of another type, or is not kept.
func fieldsOf[Type proto.Message](m Message) Type {
	fields, _ := m.Fields.(Type)
	return fields
}

// Decoder makes whole messages. One resource's inputs are in half a dozen calls, so it remembers the latest bags.
// Those are shared, and must not be changed. The zero value is ready.
type Decoder struct {
	latest map[Bag]*structpb.Struct
	bytes  int
}

// Decode returns nil for a message that is not kept.
func (d *Decoder) Decode(m Message) proto.Message { return m.with(d.bag) }

func (d *Decoder) bag(bag Bag) *structpb.Struct {
	// However large they are, it has room for one resource's old inputs, new inputs and state.
	const mostBytes, leastBags = 4 << 20, 3
	if decoded := d.latest[bag]; decoded != nil {
		return decoded
	}
	isFull := d.bytes > mostBytes && len(d.latest) >= leastBags
	if d.latest == nil || isFull {
		*d = Decoder{latest: map[Bag]*structpb.Struct{}}
	}
	d.latest[bag] = bag.Struct()
	d.bytes += len(bag)
	return d.latest[bag]
}
