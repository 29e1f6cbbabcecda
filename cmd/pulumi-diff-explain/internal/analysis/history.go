package analysis

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/report"
)

// past is the stack's history before this run.
type past struct {
	// of is nil until the history is read.
	of func(urn string) *evidence.History
	// asked holds the resources whose notes it could change.
	asked map[string]bool
}

func (a *Analysis) historyOf(urn string) *evidence.History {
	if a.past.of != nil {
		return a.past.of(urn)
	}
	if a.options.Live {
		a.hold(urn)
		// It may turn an edit into something that a refresh brought.
		a.past.asked[urn], a.siblings.wanted = true, true
	}
	return nil
}

// mayBeNoEdit reports whether a wrapped provider's note rests on old inputs that a refresh may have written.
func (a *Analysis) mayBeNoEdit(line *report.Line) bool {
	return line.RPC == "Diff" && line.Operation == explain.OperationUpdate && line.Recurs == explain.RecursUnknown && a.isWrapped(line.URN)
}

// NeedsHistory returns a resource whose notes the stack's history could change, or "" if there is none.
func (a *Analysis) NeedsHistory() string {
	for urn := range a.past.asked {
		return urn
	}
	if i := slices.IndexFunc(a.lines, a.mayBeNoEdit); i >= 0 {
		return a.lines[i].URN
	}
	return ""
}

// UseHistory gives [Analysis.Reexplain] the history. A wrapped provider has explained without it. Where no refresh has
// touched a resource's inputs its notes stand, and otherwise they are made again from its calls.
func (a *Analysis) UseHistory(of func(urn string) *evidence.History) {
	a.past.of = of
	overwritten := map[string]bool{}
	for _, line := range a.lines {
		if !a.mayBeNoEdit(line) || of(line.URN) == nil {
			continue
		}
		if _, known := overwritten[line.URN]; !known {
			overwritten[line.URN] = a.wasOverwritten(line.URN)
		}
		if of(line.URN).Encrypted[evidence.ParsePath(line.Path).Top()] {
			continue
		}
		// What was taken for a respelling may have quite another cause.
		overwritten[line.URN] = overwritten[line.URN] || strings.Contains(line.Message, evidence.MayBeEdit)
		if before, after, open := strings.Cut(line.Message, " "+evidence.MayBeNoEdit); open && !overwritten[line.URN] {
			line.Message, line.Recurs = before+after, explain.RecursNo
		}
	}
	for urn := range overwritten {
		if own := a.tape.byURN[urn]; overwritten[urn] && own != nil && !own.broken {
			a.wrapped[urn], a.past.asked[urn] = false, true
		}
	}
}

// wasOverwritten reports whether a resource's old inputs may be other than the last up's.
func (a *Analysis) wasOverwritten(urn string) bool {
	history, own := a.past.of(urn), a.tape.byURN[urn]
	if history.Inputs == nil || own == nil {
		return history.Imported || history.Inputs != nil
	}
	return !slices.ContainsFunc(own.entries, func(entry *grpclog.Entry) bool {
		var decoder evidence.Decoder
		old := a.bags.Decode(entry.Fields()["oldInputs"])
		return old != nil && evidence.Equal(decoder.Decode(old), decoder.Decode(history.Readable(history.Inputs, old)), nil)
	})
}
