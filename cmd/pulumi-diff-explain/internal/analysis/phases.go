package analysis

import (
	"errors"
	"slices"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// span is the entries after one number, up to and with another.
type span struct{ after, last int }

func (s span) has(entry int) bool { return s.after < entry && entry <= s.last }

// phases is the runs of one stack's program. `pulumi up` has two: its preview's, and the update's.
type phases struct {
	// previews is those since the last update, and superseded those that an update has followed.
	previews   span
	superseded []span
}

func (a *Analysis) readProgramRun(entry *grpclog.Entry) error {
	response, isObject := grpclog.Split(entry.Response)
	if !isObject {
		return errors.New("the response of this Run call is not one that Pulumi writes")
	}
	request := entry.Fields()
	a.instances.readProgram(request)
	name := urns.Stack{Project: request.Text("project"), Name: request.Text("stack")}
	p := a.phases[name]
	if p == nil {
		p = &phases{previews: span{a.firstCall - 1, 0}}
		a.phases[name] = p
	}
	if string(request["dryRun"]) != "true" {
		a.Seen.Deployed = true
		p.superseded, p.previews = append(p.superseded, p.previews), span{entry.Number, 0}
	} else {
		p.previews.last = entry.Number
	}
	a.Seen.Failed = a.Seen.Failed || len(entry.Errors) > 0 || response.Text("error") != "" || string(response["bail"]) == "true"
	return nil
}

// dropSuperseded leaves out what a preview foresaw for a resource that its update then reached.
func (a *Analysis) dropSuperseded() {
	if !a.Seen.Deployed {
		return
	}
	a.lines = slices.DeleteFunc(a.lines, func(line *report.Line) bool {
		p, reached := a.phases[urns.StackOf(line.URN)], a.resource(line.URN).lastChecked
		return p != nil && line.Operation != explain.OperationRefresh && slices.ContainsFunc(p.superseded, func(preview span) bool {
			return preview.has(line.Entry) && reached > preview.last
		})
	})
}
