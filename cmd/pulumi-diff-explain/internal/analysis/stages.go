package analysis

import (
	"bytes"
	"encoding/json"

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

// storedStages keeps stages compressed until they are asked for. They are near copies of one another, and those of
// most resources are never read. The zero value has no bags.
type storedStages struct {
	packed []byte
	open   *stages
}

// pack copies the bags out of their entries, and returns the bytes that they take once they are asked for.
func (s *storedStages) pack(bags *stages) (size int) {
	for _, bag := range bags.each() {
		size += protowire.SizeBytes(len(*bag))
	}
	joined := make([]byte, 0, size)
	for _, bag := range bags.each() {
		joined = protowire.AppendBytes(joined, *bag)
	}
	// The encoder's buffer has room for the worst case.
	s.packed, s.open = bytes.Clone(s2.Encode(nil, joined)), nil
	return size
}

// bags returns the stages, which may be changed.
func (s *storedStages) bags() *stages {
	if s.open != nil {
		return s.open
	}
	joined, _ := s2.Decode(nil, s.packed) // It fails only where nothing was packed.
	s.packed, s.open = nil, &stages{}
	for _, bag := range s.open.each() {
		text, length := protowire.ConsumeBytes(joined)
		if joined = joined[max(0, length):]; len(text) > 0 {
			*bag = text
		}
	}
	return s.open
}
