package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// ComputedUnknown is an output that became unknown.
const ComputedUnknown Cause = "computed-unknown"

var computedUnknown = unit{
	cause:   ComputedUnknown,
	traits:  follows | derived,
	partsAt: lineage.InPlan,
	hook:    evidence.PlanHook,
	phrases: phrases{
		ActionRun:        "run `{command}` first, which may store a value for it",
		ActionMatchState: "to keep the resource, write {paths} " + asInState,
	},
	revise: pinnedOutput,
	rules: []rule{
		{on: valueChanges, at: atPlan, find: recomputedOutput, needsPlan: true},
	},
}

func recomputedOutput(s *subject, n *lineage.Node) *finding {
	if n.Fate() != lineage.Recomputed {
		return nil
	}
	return s.recomputed(n)
}

func (s *subject) recomputed(n *lineage.Node) *finding {
	f := found(ComputedUnknown, "The provider fills this in, and works it out again whenever the resource changes.")
	f.alone = func() *finding { return s.recomputedAlone(n) }
	return f.doubted(true).blaming("If an update keeps the value, say so " + s.terms("in CustomizeDiff.", "with UseStateForUnknown.", "in the plan."))
}

// recomputedAlone explains an output that changes with nothing to follow from.
func (s *subject) recomputedAlone(n *lineage.Node) *finding {
	const again = "The provider fills this in, and plans to work it out again although nothing else changes."
	const alwaysSet = "Have Create and Read always set it, even to an empty value."
	seen, bySetting := n.Of().HasPlan(), s.besideChangedSetting()
	switch {
	case !seen && !n.Computed:
		return noRuleFits(n)
	case !seen && bySetting != nil:
		return bySetting
	case !seen && n.Prior.IsNull() && n.Traits().Optional && !s.servesSDKv2() && s.upgrade() == nil:
		// The Plugin Framework leaves outputs to be worked out only beside another change, and marks what has a default as Computed.
		return s.appliedDefault(n, s.todaysDefault(n.Traits())).inferredIf(true)
	case n.Prior.IsEmpty():
		return found(ComputedUnknown, again).also("State has no value for it, as when the property is new.").
			inferredIf(!seen).offeringRefresh().blaming(alwaysSet)
	case seen && n.Displaced:
		return found(ComputedUnknown, again).blaming(alwaysSet)
	default:
		return s.plannedByProvider().inferredIf(!seen)
	}
}

// pinnedOutput completes a replacement that only an output forces. One that the program sets stays known, which is a way round it.
func pinnedOutput(_ *subject, f *finding) {
	if f.cause != ComputedUnknown || !replaces(f) || f.root == nil || replaces(f.root) {
		return
	}
	if f.certainty != Proved {
		f.also("Or the provider's plan would ask for this without any other change, as it does for a renewal.").inferredIf(true)
	}
	if f.at != nil && f.at.Traits().Optional && !f.at.Stored.IsEmpty() {
		f.offering(ActionMatchState)
	}
}
