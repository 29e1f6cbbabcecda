package analysis

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/klauspost/compress/s2"
	"google.golang.org/protobuf/encoding/protowire"
)

// stages is a passage's property bags. They are kept only where there may be something to explain.
type stages struct {
	// program is the inputs as transforms left them, unchecked those that went to Check, and checked those that went to Diff.
	program, unchecked, checked json.RawMessage
	// recorded is the inputs that state had.
	recorded json.RawMessage
	// before and after are the outputs.
	before, after json.RawMessage
}

func (s *stages) each() []*json.RawMessage {
	return []*json.RawMessage{&s.program, &s.unchecked, &s.checked, &s.recorded, &s.before, &s.after}
}

// storedStages keeps stages compressed, as they are near copies of one another. The zero value has no bags.
type storedStages struct {
	packed []byte
	opened *stages
}

// pack copies the bags out of their entries, and returns the bytes that they take when opened. Each is written as the
// place of the first bag that equals it, and then its text if that place is its own.
func (s *storedStages) pack(bags stages) (size int) {
	var joined []byte
	all := bags.each()
	for i, bag := range all {
		first := slices.IndexFunc(all, func(other *json.RawMessage) bool { return bytes.Equal(*other, *bag) })
		joined = append(joined, byte(first))
		if first == i {
			joined = protowire.AppendBytes(joined, *bag)
		}
	}
	// The encoder's buffer has room for the worst case.
	s.packed, s.opened = bytes.Clone(s2.Encode(nil, joined)), nil
	return len(joined)
}

// bags returns the stages for one reading.
func (s *storedStages) bags() (bags stages) {
	if s.opened != nil {
		return *s.opened
	} else if s.packed == nil {
		return bags
	}
	joined, _ := s2.Decode(nil, s.packed) // It is what pack wrote.
	all := bags.each()
	for i, bag := range all {
		first := int(joined[0])
		joined = joined[1:]
		if first < i {
			*bag = *all[first]
			continue
		}
		text, length := protowire.ConsumeBytes(joined)
		joined = joined[length:]
		if len(text) > 0 {
			*bag = text
		}
	}
	return bags
}

// open leaves the stages uncompressed, to be changed or read many times.
func (s *storedStages) open() *stages {
	if s.opened == nil {
		bags := s.bags()
		s.packed, s.opened = nil, &bags
	}
	return s.opened
}
