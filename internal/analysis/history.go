package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
	"github.com/diffexplain/diffexplain/internal/record/history"
)

// Site is where a run took place. Organization and Root are empty if no program ran.
type Site struct {
	urns.Stack
	Organization, Root string
}

// past is what is asked of the stacks' histories.
type past struct {
	isRead bool
	// asked holds the resources whose notes lack a history that could change them.
	asked map[string]bool
}

// historyAt returns nil where the history is not read, or does not tell.
func (a *Analysis) historyAt(urn string, entry int) *evidence.History {
	if r := a.runs.of(urn, entry); r != nil && r.history != nil {
		return r.history(urn)
	}
	return nil
}

func (a *Analysis) historyOf(urn string) *evidence.History {
	r := a.runs.of(urn, a.current)
	if r != nil && a.options.Live && !a.past.isRead {
		a.hold(urn)
		// It may turn an edit into something that a refresh brought.
		a.siblings.wanted = true
		// A preview leaves the history as it is, and one in a folder is read sooner than a resource is explained twice.
		if !r.wantsHistory && a.options.IsOneCommand && a.options.Expect != nil {
			if backend := a.backendOf(r); history.IsFolder(backend) {
				r.history, _ = history.Read(context.Background(), backend, a.placeInHistory(r)) // It is asked again at the end.
			}
		}
		r.wantsHistory, a.past.asked[urn] = true, r.history == nil
	}
	return a.historyAt(urn, a.current)
}

// mayBeNoEdit reports whether a wrapped provider's note rests on old inputs that a refresh may have written.
func (a *Analysis) mayBeNoEdit(line *report.Line) bool {
	return line.RPC == "Diff" && line.Operation == explain.OperationUpdate && line.Recurs == explain.RecursUnknown && a.isWrapped(line.URN)
}

// mayFollowImport reports whether a wrapped provider took for an edit what replaces a resource that may have been imported.
func (a *Analysis) mayFollowImport(line *report.Line) bool {
	return line.RPC == "Diff" && line.Operation == explain.OperationUpdate && line.IsPlainEdit() && line.Effect == explain.EffectReplace && a.isWrapped(line.URN)
}

func (a *Analysis) backendOf(r *run) history.Backend {
	return a.options.Backend(Site{r.stack, r.organization, a.instances.folders[r.stack.Project].Root})
}

func (a *Analysis) placeInHistory(r *run) history.Run {
	place := history.Run{Start: cmp.Or(r.start, a.options.Start)}
	for _, later := range a.runs.from(r) {
		if later.deploys && !later.isRefresh() {
			place.Deployments++
		}
	}
	return place
}

// ConsultPast reads, for each run that needs it, the stack's history and the state that it started from. Without them
// the notes say what is open. Call it after the events are read.
func (a *Analysis) ConsultPast(ctx context.Context) {
	for _, line := range a.lines {
		r := a.runs.of(line.URN, line.Entry)
		if r != nil && (a.mayBeNoEdit(line) || a.mayFollowImport(line)) {
			r.wantsHistory = true
		}
	}
	// State has what depended on a deleted resource, and the options of a refreshed one.
	wantsState := map[*run]bool{}
	for _, p := range a.turnover.deleted {
		wantsState[p.run] = true
	}
	for _, line := range a.lines {
		if line.Operation == explain.OperationRefresh && !line.Standing && a.passageAt(line.URN, 0).entry == 0 {
			wantsState[a.runs.of(line.URN, line.Entry)] = true
		}
	}
	for _, r := range a.runs.inOrder() {
		wantsHistory := r.wantsHistory && r.history == nil && a.runs.updateAfter(r) == nil
		lacksSteps := a.lacksEvents(r)
		if !wantsHistory && !lacksSteps && !wantsState[r] {
			continue
		}
		backend := a.backendOf(r)
		if backend == nil {
			continue
		}
		if lacksSteps || wantsState[r] || !a.options.IsOneCommand {
			r.state, _ = history.StateBefore(ctx, backend, a.placeInHistory(r)) // Any error leaves it nil.
		}
		// A script may have given Pulumi another backend than ours, with a stack of the same name.
		if !a.options.IsOneCommand && !a.startsFromItsState(r) {
			r.state = nil
			continue
		}
		if lacksSteps && r.state != nil {
			a.reconstructSteps(r)
		}
		if wantsHistory {
			r.history, _ = history.Read(ctx, backend, a.placeInHistory(r)) // The same.
		}
	}
	a.past.isRead = true
	a.settleWrappedNotes()
}

// settleWrappedNotes brings in the history, which a wrapped provider has explained without. Where no refresh has
// touched a resource's inputs its notes stand, and otherwise [Analysis.Reexplain] makes them again from its calls.
func (a *Analysis) settleWrappedNotes() {
	overwritten := map[string]bool{}
	for _, line := range a.lines {
		if !a.mayBeNoEdit(line) && !a.mayFollowImport(line) {
			continue
		}
		before := a.historyAt(line.URN, line.Entry)
		if before == nil || !before.Imported && !a.mayBeNoEdit(line) {
			continue
		}
		if _, known := overwritten[line.URN]; !known {
			overwritten[line.URN] = a.wasOverwritten(line.URN, before)
		}
		if before.Encrypted[evidence.ParsePath(line.Path).Top()] {
			continue
		}
		// What was taken for a respelling may have quite another cause.
		overwritten[line.URN] = overwritten[line.URN] || evidence.MayBeEdit.In(line.Message)
		if evidence.MayBeNoEdit.In(line.Message) && !overwritten[line.URN] {
			line.Message = evidence.WithoutAsides(line.Message, evidence.MayBeNoEdit)
			line.Recurs = explain.RecursNo
		}
	}
	for urn := range overwritten {
		if own := a.tape.byURN[urn]; overwritten[urn] && own != nil && !own.broken {
			a.wrapped[urn], a.past.asked[urn] = false, true
		}
	}
}

// wasOverwritten reports whether a resource's old inputs may be other than the last up's.
func (a *Analysis) wasOverwritten(urn string, before *evidence.History) bool {
	own := a.tape.byURN[urn]
	if before.Inputs == nil || own == nil {
		return before.Imported || before.Inputs != nil
	}
	return !slices.ContainsFunc(own.entries, func(entry *grpclog.Entry) bool {
		var decoder evidence.Decoder
		old := a.bags.Decode(entry.Fields()["oldInputs"])
		return old != nil && evidence.Equal(decoder.Decode(old), decoder.Decode(before.Readable(before.Inputs, old)), nil)
	})
}
