package grpclog

import (
	"errors"
	"io"
	"strings"
	"testing"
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
	err := errors.Join(stream.Next(&Entry{}), stream.Next(&Entry{}))
	if err == nil || err.Error() != "line 3: the entry is larger than the limit of 256 MiB" {
		t.Error(err)
	}
}
