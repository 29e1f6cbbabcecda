package grpclog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

type endless struct{}

func (endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = 'x'
	}
	return len(buffer), nil
}

func TestAnEndlessEntryIsRefused(t *testing.T) {
	stream := NewStream(io.MultiReader(strings.NewReader("{}\n\n{\"method\":\""), endless{}))
	err := errors.Join(stream.Next(&Entry{}, nil), stream.Next(&Entry{}, nil))
	if err == nil || err.Error() != "line 3: the entry is larger than the limit of 256 MiB" {
		t.Error(err)
	}
}

// FuzzStream holds the framing against encoding/json: a valid object is read whole, and its members are its own.
func FuzzStream(f *testing.F) {
	f.Add(`{"request":{"a":["}\\\"",{"b":null}]} , "x":1,"response" : "y"}`)
	f.Add("```json\n[{\"request\":1},\n{}]\n```")
	f.Fuzz(func(t *testing.T, text string) {
		var request json.RawMessage
		var rest, want map[string]json.RawMessage
		err := NewStream(iotest.OneByteReader(strings.NewReader(text))).Next(&rest, map[string]*json.RawMessage{"request": &request})
		if located := new(Error); err != nil && !errors.Is(err, io.EOF) && !errors.As(err, &located) {
			t.Errorf("the error names no line: %v", err)
		}
		if json.Unmarshal([]byte(text), &want) != nil || want == nil || len(text) > maxMarks {
			return
		}
		if err != nil || len(rest) != len(want) || !bytes.Equal(request, want["request"]) && !strings.Contains(text, `\u`) {
			t.Errorf("%v: read %s and %s", err, rest, request)
		}
	})
}
