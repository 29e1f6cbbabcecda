package analysis

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
	"github.com/diffexplain/diffexplain/internal/record/history"
)

// run is one operation on a stack. `pulumi up` has two: its preview, and the update.
type run struct {
	stack urns.Stack
	// first is the number of its first entry. start is zero where the log has no times.
	first int
	start time.Time
	// hasProgram is set once the log has a Run call for it, and deploys if it is more than a preview.
	hasProgram, deploys bool
	ended, succeeded    bool
	// checks, reads and deletes are set once it has done so to a resource that its program declares.
	checks, reads, deletes bool
	// protects is set once the engine has refused to delete a protected resource, which shows that it was not told to ignore that.
	protects bool
	// isFollowed is set once a provider of the stack has been configured after its program ended.
	isFollowed bool
	// overlaps is set when another stack's program ran at the same time.
	overlaps bool
	// organization and config are as the program got them.
	organization, config string
	passages             map[string]*passage
	// hasSteps is set once events or state have given its steps, and eventsEnded when its last event is read.
	hasSteps, eventsEnded bool
	// isReconstructed is set once state has made up for its events.
	isReconstructed bool

	wantsHistory bool
	// history and state are from before it. Each is nil until it is read.
	history func(urn string) *evidence.History
	state   history.State
}

// isUpdate is false for a refresh or a destroy that runs the program, which checks no resource. Nor may an update with
// targets, but that reads and deletes none either. No log has the operation or its flags.
func (r *run) isUpdate() bool { return r.hasProgram && !r.isRefresh() && !r.isDestroy() }

func (r *run) isRefresh() bool { return !r.checks && r.reads && !r.deletes }

func (r *run) isDestroy() bool { return !r.checks && r.deletes }

// runs holds each stack's runs in order.
type runs map[urns.Stack][]*run

func (a *Analysis) beginRun(stack urns.Stack) *run {
	r := &run{stack: stack, first: a.current, passages: map[string]*passage{}}
	if a.runs[stack] == nil {
		r.first = a.firstCall
	}
	a.runs[stack] = append(a.runs[stack], r)
	return r
}

// openRun returns the run that the program's next resource belongs to. An older CLI logs Run only when it has ended.
func (a *Analysis) openRun(stack urns.Stack) *run {
	if r := a.runs.last(stack); r != nil && !r.ended {
		return r
	}
	return a.beginRun(stack)
}

// lastWith returns a stack's last run that passes a test, or nil.
func (all runs) lastWith(stack urns.Stack, passes func(*run) bool) *run {
	for _, r := range slices.Backward(all[stack]) {
		if passes(r) {
			return r
		}
	}
	return nil
}

func (all runs) last(stack urns.Stack) *run {
	return all.lastWith(stack, func(*run) bool { return true })
}

// of returns the run that an entry about a resource is part of, or nil. Without an entry it is the last to reach the resource.
func (all runs) of(urn string, entry int) *run {
	return all.lastWith(urns.StackOf(urn), func(r *run) bool { return r.first <= entry || entry == 0 && r.passages[urn] != nil })
}

// at returns the run that was under way at a time. The zero time is after them all.
func (all runs) at(stack urns.Stack, moment time.Time) *run {
	return all.lastWith(stack, func(r *run) bool { return moment.IsZero() || !r.start.After(moment) || r == all[stack][0] })
}

// inOrder returns the runs of all stacks, as they began.
func (all runs) inOrder() []*run {
	every := slices.Concat(slices.Collect(maps.Values(all))...)
	slices.SortFunc(every, func(x, y *run) int {
		return cmp.Or(x.first-y.first, cmp.Compare(x.stack.Project, y.stack.Project), cmp.Compare(x.stack.Name, y.stack.Name))
	})
	return every
}

// from returns a run and those of its stack that follow.
func (all runs) from(r *run) []*run { return all[r.stack][slices.Index(all[r.stack], r):] }

// updateAfter returns the update that has followed a preview, or nil.
func (all runs) updateAfter(r *run) *run {
	later := all.from(r)
	// A refresh or a destroy may run the program too, and leaves undone what the preview of an update found.
	carriesOut := func(next *run) bool { return next.deploys && next.hasProgram && (next.isUpdate() || !r.checks) }
	if i := slices.IndexFunc(later, carriesOut); i > 0 && !r.deploys {
		return later[i]
	}
	return nil
}

func (a *Analysis) readProgramRun(entry *grpclog.Entry) error {
	response, isObject := grpclog.Split(entry.Response)
	if !isObject {
		return errors.New("the response of this Run call is not one that Pulumi writes")
	}
	request := entry.Fields()
	a.instances.readProgram(request)
	stack := urns.Stack{Project: request.Text("project"), Name: request.Text("stack")}
	r := a.openRun(stack)
	if entry.Started() && (r.hasProgram || r.deploys) {
		r = a.beginRun(stack)
	}
	r.hasProgram = true
	r.deploys = string(request["dryRun"]) != "true"
	r.ended = !entry.Started()
	r.organization = request.Text("organization")
	r.config = string(request["config"])
	r.start = entry.StartTime()
	failed := len(entry.Errors) > 0 || response.Text("error") != "" || string(response["bail"]) == "true"
	r.succeeded = r.ended && !failed
	a.Seen.Failed = a.Seen.Failed || failed
	for other := range a.runs {
		if open := a.runs.last(other); open != r && open.hasProgram && !open.ended {
			open.overlaps, r.overlaps = true, true
		}
	}
	return nil
}

// noteConfigure marks the runs that have ended, as every operation configures its providers before it deletes anything.
// An older CLI does not name the provider, and so not the stack.
func (all runs) noteConfigure(provider string) {
	for stack := range all {
		if r := all.last(stack); r.ended && (provider == "" || urns.StackOf(provider) == stack) {
			r.isFollowed = true
		}
	}
}

// LacksRefresh reports whether a program's resources were compared with state in a stack of which none was refreshed.
func (a *Analysis) LacksRefresh() bool {
	isRefreshed := map[urns.Stack]bool{}
	for urn := range a.refreshed {
		isRefreshed[urns.StackOf(urn)] = true
	}
	wasCompared := func(p *passage) bool { return p.diffed && !urns.IsProvider(p.urn) }
	return slices.ContainsFunc(a.runs.inOrder(), func(r *run) bool {
		return !isRefreshed[r.stack] && slices.ContainsFunc(r.inOrder(), wasCompared)
	})
}

// dropSuperseded leaves out what a preview foresaw for a resource that its update then reached.
func (a *Analysis) dropSuperseded() {
	a.lines = slices.DeleteFunc(a.lines, func(line *report.Line) bool {
		r := a.runs.of(line.URN, line.Entry)
		if r == nil || line.Operation == explain.OperationRefresh {
			return false
		}
		update := a.runs.updateAfter(r)
		if update == nil || update.passages[line.URN] == nil {
			return false
		}
		// The update's targets may have left it out.
		return update.passages[line.URN].checks > 0 || a.passageAt(line.URN, line.Entry).checks == 0
	})
}
