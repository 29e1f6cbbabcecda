package record

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// fill adds 100 Checks of 10 kB each to a record with room for 500 kB.
func fill(valueOf func(resource int) string) error {
	var log strings.Builder
	for i := range 100 {
		fmt.Fprintf(&log, `{"method":"/pulumirpc.ResourceProvider/Check","request":{"urn":"urn:pulumi:s::p::a:b:C::r%d","news":{"a":"%-10000s"}},"response":{}}`, i, valueOf(i))
	}
	r := New()
	r.store.limit = 500_000
	for entry, err := range grpclog.Entries(strings.NewReader(log.String())) {
		if err == nil {
			_, err = r.Add(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func TestARecordStopsAtItsLimit(t *testing.T) {
	if err := fill(func(resource int) string { return fmt.Sprint(resource) }); !errors.Is(err, errFull) {
		t.Errorf("distinct inputs: %v", err)
	}
	if err := fill(func(int) string { return "same" }); err != nil {
		t.Errorf("copies of one input are kept more than once: %v", err)
	}
}
