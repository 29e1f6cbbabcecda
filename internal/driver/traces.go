package driver

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/grpc/status"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/output/tracing"
	"github.com/diffexplain/diffexplain/internal/record"
)

// Trace is the calls to one provider, in order, and the report lines of the notes that are on them.
type Trace struct {
	Provider, Version string
	Calls             []*tracing.Past
	Lines             []*report.Line
}

// traces returns the calls that no wrapped provider has made spans of. lines has one for each published note. A note
// that is about no call goes on its resource's last Diff, or failing that its last call.
func (d *Driver) traces(published []*finding.Published, lines []*report.Line) (traces []*Trace) {
	type span struct {
		*tracing.Past
		trace *Trace
	}
	byName, byEntry, last := map[string]*Trace{}, map[int]*span{}, map[string]*span{}
	for _, call := range d.untracedCalls() {
		name := cmp.Or(urns.Package(call.URN), call.Plugin, "provider")
		if byName[name] == nil {
			byName[name] = &Trace{Provider: name, Version: cmp.Or(d.Record.Providers.Version(name), d.Record.Providers.PluginVersion(name))}
			traces = append(traces, byName[name])
		}
		own := &span{Past: d.pastOf(call), trace: byName[name]}
		own.trace.Calls = append(own.trace.Calls, own.Past)
		byEntry[call.Entry] = own
		hasDiff := last[call.URN] != nil && last[call.URN].RPC == "Diff"
		isBetter := call.RPC == "Diff" || !hasDiff
		if call.URN != "" && isBetter {
			last[call.URN] = own
		}
	}
	for i, p := range published {
		own := cmp.Or(byEntry[p.Finding.Entry], last[p.URN])
		if own == nil || p.Finding.Against != "" {
			continue
		}
		own.Operation = cmp.Or(own.Operation, p.Operation)
		own.Notes = append(own.Notes, p)
		own.trace.Lines = append(own.trace.Lines, lines[i])
	}
	return traces
}

// untracedCalls also leaves out the calls of a wrapped plugin that are about no resource, as those have no mark.
func (d *Driver) untracedCalls() []*record.Call {
	isWrapped := map[string]bool{}
	for _, call := range d.Record.Calls {
		if call.IsWrapped {
			isWrapped[call.Plugin] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(d.Record.Calls), func(call *record.Call) bool {
		if isAboutResource := call.URN != "" && !urns.IsProvider(call.URN); isAboutResource {
			return call.IsWrapped
		}
		return isWrapped[call.Plugin]
	})
}

func (d *Driver) pastOf(call *record.Call) *tracing.Past {
	// Older CLIs give no times.
	end := cmp.Or(call.End, time.Now())
	past := &tracing.Past{RPC: call.RPC, URN: call.URN, Start: cmp.Or(call.Start, end), End: end}
	past.Operation = d.operations[call]
	past.Verdict = tracing.VerdictOf(call.DiffResponse())
	if call.Err != nil {
		// Its text may hold any value.
		past.Err = status.Error(status.Code(call.Err), "")
	}
	return past
}
