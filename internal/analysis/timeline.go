package analysis

import (
	"cmp"
	"slices"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/output/tracing"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// timeline holds what the spans of the providers' calls need, and no value. A nil *timeline holds nothing.
type timeline struct {
	calls map[int]*timedCall
	// wrapped holds the plugins that make spans themselves.
	wrapped map[string]bool
}

type timedCall struct {
	tracing.Past
	number int
	plugin string
	trace  *Trace
}

func (t *timeline) add(entry *grpclog.Entry, wrapped bool) {
	if t == nil {
		return
	}
	if wrapped {
		t.wrapped[entry.Metadata.Name] = true
		return
	}
	rpc, _ := entry.ProviderRPC()
	call := &timedCall{Past: tracing.Past{RPC: rpc, URN: entry.URN()}, number: entry.Number, plugin: entry.Metadata.Name}
	if err := entry.Failure(); err != nil {
		call.Err = status.Error(status.Code(err), "")
	}
	written, _ := time.Parse(time.RFC3339Nano, entry.Timestamp) // Older CLIs give no time.
	call.End = cmp.Or(written, time.Now())
	call.Start = cmp.Or(entry.StartTime(), call.End)
	answer := (&pulumirpc.DiffResponse{})
	if (rpc == "Diff" || rpc == "DiffConfig") && grpclog.Exactly(entry.Response, answer) == nil {
		call.Verdict = tracing.VerdictOf(answer)
	}
	t.calls[entry.Number] = call
}

func (t *timeline) setOperation(entry *grpclog.Entry, operation explain.Operation) {
	if t != nil && t.calls[entry.Number] != nil {
		t.calls[entry.Number].Result.Operation = operation
	}
}

// Trace is the calls to one provider, in order, and the notes that are on them.
type Trace struct {
	Provider, Version string
	Calls             []*tracing.Past
	Lines             []*report.Line
}

// Traces returns the calls that no wrapped provider has made spans of, with the notes that [Analysis.Finish] gave.
// A note that is about no call goes on its resource's last Diff, or failing that its last call.
func (a *Analysis) Traces(lines []*report.Line) (traces []*Trace) {
	var calls []*timedCall
	for _, call := range a.timeline.calls {
		isResources := call.URN != "" && !urns.IsProvider(call.URN)
		if isResources || !a.timeline.wrapped[call.plugin] {
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(x, y *timedCall) int { return x.number - y.number })
	byName, last := map[string]*Trace{}, map[string]*timedCall{}
	for _, call := range calls {
		name := cmp.Or(urns.Package(call.URN), call.plugin, "provider")
		if byName[name] == nil {
			byName[name] = &Trace{Provider: name, Version: cmp.Or(a.provider(name).version, a.versions[name])}
			traces = append(traces, byName[name])
		}
		call.trace = byName[name]
		call.trace.Calls = append(call.trace.Calls, &call.Past)
		known := last[call.URN]
		if call.URN != "" && (known == nil || known.RPC != "Diff" || call.RPC == "Diff") {
			last[call.URN] = call
		}
	}
	for _, line := range lines {
		call := cmp.Or(a.timeline.calls[line.Entry], last[line.URN])
		if call != nil && call.trace != nil && line.Against == "" {
			call.trace.Lines = append(call.trace.Lines, line)
			call.Outlines = append(call.Outlines, *cmp.Or(line.Outline, &evidence.Outline{}))
			call.Result.Operation = cmp.Or(call.Result.Operation, line.Operation)
			call.Result.Notes = append(call.Result.Notes, line.Note)
		}
	}
	return traces
}
