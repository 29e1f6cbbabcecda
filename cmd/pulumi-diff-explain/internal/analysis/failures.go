package analysis

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/report"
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

// rejected notes a Check that answered, with failures. Their text may hold values.
func (a *Analysis) rejected(urn string, call explain.Call, operation explain.Operation) {
	line := a.engineNote(urn, explain.Unexplained, explain.EffectError, "The provider rejects these inputs. Pulumi shows its reasons.")
	line.RPC, line.Operation, line.Evidence, line.Detail, line.Recurs = call.RPC, operation, explain.EvidenceWire, "rejected", explain.RecursUnknown
	a.calls.failed = append(a.calls.failed, line)
}

func (a *Analysis) readProgramRun(entry *grpclog.Entry) error {
	response, isObject := grpclog.Split(entry.Response)
	if !isObject {
		return errors.New("the response of this Run call is not one that Pulumi writes")
	}
	a.Seen.Deployed = a.Seen.Deployed || string(entry.Fields()["dryRun"]) != "true"
	a.Seen.Failed = a.Seen.Failed || len(entry.Errors) > 0 || response.Text("error") != "" || string(response["bail"]) == "true"
	return nil
}

// explainFailures gives each call that failed or never ended a note, unless it has one.
func (a *Analysis) explainFailures(ctx context.Context) {
	unanswered := slices.Concat(slices.Collect(maps.Values(a.calls.started))...)
	slices.SortStableFunc(unanswered, func(x, y *grpclog.Entry) int { return x.StartLine - y.StartLine })
	a.Seen.Unfinished = len(unanswered)+a.calls.engines > 0
	for _, entry := range unanswered {
		if a.explainCall(ctx, entry) != nil {
			a.Seen.Failed = true
		}
	}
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
