package record

import (
	"bytes"
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// openCalls follows each call from the entry that starts it to the one that ends it.
type openCalls struct {
	started map[callKey][]startEntry
	// engines counts the program's runs and registrations that have begun and not ended.
	engines int
}

type callKey struct{ method, urn string }

type startEntry struct {
	*grpclog.Entry
	number int
}

func (c *openCalls) start(entry *grpclog.Entry, number int) {
	// List is a stream, whose entries do not come in pairs.
	if rpc, _ := entry.ProviderRPC(); rpc == "List" {
		return
	}
	if c.started == nil {
		c.started = map[callKey][]startEntry{}
	}
	key := callKey{entry.Method, entry.URN()}
	c.started[key] = append(c.started[key], startEntry{entry, number})
}

// end closes the call that has the same request, or else the oldest. Only calls without a URN are ever open together.
func (c *openCalls) end(entry *grpclog.Entry) {
	key := callKey{entry.Method, entry.URN()}
	open := c.started[key]
	if len(open) <= 1 {
		delete(c.started, key)
		return
	}
	// Searching all of them for each would be quadratic.
	const searched = 256
	same := slices.IndexFunc(open[:min(len(open), searched)], func(start startEntry) bool { return bytes.Equal(start.Request, entry.Request) })
	open[max(same, 0)] = open[0]
	c.started[key] = open[1:]
}

func (c *openCalls) countEngines(entry *grpclog.Entry) {
	if entry.Progress != "" && entry.Started() {
		c.engines++
	} else {
		c.engines = max(0, c.engines-1)
	}
}

// unanswered returns the calls that are still open, oldest first.
func (c *openCalls) unanswered() []startEntry {
	all := slices.Concat(slices.Collect(maps.Values(c.started))...)
	slices.SortFunc(all, func(x, y startEntry) int { return x.number - y.number })
	return all
}
