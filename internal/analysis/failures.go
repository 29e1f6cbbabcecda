package analysis

import (
	"bytes"
	"context"
	"maps"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// openCalls follows each call from its start to its end.
type openCalls struct {
	started map[[2]string][]*grpclog.Entry
	// engines counts the program's runs and registrations that have begun and not ended.
	engines int
	// failed holds the notes to give for calls that turn out to have no other. A wrapped provider tells of its
	// own failures, but not of its death.
	failed []*report.Line
}

func (c *openCalls) start(entry *grpclog.Entry, urn string) {
	// List is a stream, whose entries do not come in pairs.
	if rpc, _ := entry.ProviderRPC(); rpc == "List" {
		return
	}
	if c.started == nil {
		c.started = map[[2]string][]*grpclog.Entry{}
	}
	key := [2]string{entry.Method, urn}
	c.started[key] = append(c.started[key], entry)
}

// end closes the call that has the same request, or else the oldest. Only calls without a URN are ever open together.
func (c *openCalls) end(entry *grpclog.Entry, urn string) {
	key := [2]string{entry.Method, urn}
	open := c.started[key]
	if len(open) <= 1 {
		delete(c.started, key)
		return
	}
	const searched = 256
	same := slices.IndexFunc(open[:min(len(open), searched)], func(start *grpclog.Entry) bool { return bytes.Equal(start.Request, entry.Request) })
	open[max(same, 0)], open[0] = open[0], nil
	c.started[key] = open[1:]
}

func (c *openCalls) countEngines(entry *grpclog.Entry) {
	if entry.Progress != "" && entry.Started() {
		c.engines++
	} else {
		c.engines = max(0, c.engines-1)
	}
}

func (c *openCalls) forget() { c.started, c.engines = nil, 0 }

func mayReject(entry *grpclog.Entry) bool {
	return bytes.Contains(entry.Response, []byte(`"failures"`))
}

func isRejection(call explain.Call) bool {
	response, _ := call.Response.(*pulumirpc.CheckResponse)
	return len(response.GetFailures()) > 0
}

// rejection is the note on a Check that answered, with failures. Their text may hold values.
func (a *Analysis) rejection(urn string, call explain.Call, operation explain.Operation) *report.Line {
	line := a.engineNote(urn, explain.Unexplained, explain.EffectError, "The provider rejects these inputs. Pulumi shows its reasons.")
	line.RPC = call.RPC
	line.Operation = operation
	line.Evidence = explain.EvidenceWire
	line.Detail = "rejected"
	line.Recurs = explain.RecursUnknown
	return line
}

// explainFailures gives each call that failed or never ended a note, unless it has one.
func (a *Analysis) explainFailures(ctx context.Context) {
	unanswered := slices.Concat(slices.Collect(maps.Values(a.calls.started))...)
	slices.SortStableFunc(unanswered, func(x, y *grpclog.Entry) int { return x.StartLine - y.StartLine })
	a.Seen.Unfinished = len(unanswered)+a.calls.engines > 0
	for _, entry := range unanswered {
		a.timeline.add(entry, a.isWrapped(entry.URN()))
		a.current = entry.Number
		if a.explainCall(ctx, &reading{}, entry) != nil {
			a.Seen.Failed = true
		}
	}
	a.current = 0
	told := map[[3]string]bool{}
	identity := func(line *report.Line) [3]string {
		if line.URN == "" {
			return [...]string{"", line.RPC, line.Message}
		}
		return [...]string{line.URN, line.RPC, ""}
	}
	for _, line := range a.lines {
		if line.Effect == explain.EffectError {
			told[identity(line)] = true
		}
	}
	for _, line := range a.calls.failed {
		if !told[identity(line)] {
			a.keep(line)
		}
	}
}
