package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ComputedUnknown is an output that became unknown.
const ComputedUnknown note.Cause = "computed-unknown"

func init() {
	define(ComputedUnknown, unit{
		Definition: finding.Definition{
			Traits: finding.Follows | finding.Derived,
			Phrases: finding.Phrases{
				note.ActionRun:        "run `{command}` first, which may store a value for it",
				note.ActionMatchState: "to keep the resource, set {values}",
			},
		},
		partsAt: lineage.InPlan,
		hook:    evidence.PlanHook,
	})
	valueChanges.add(atPlan, needsPlan(recomputedOutput))
	addRevision(completing, pinnedOutput)
}

func recomputedOutput(d *diff, n *lineage.Node) *draft {
	if n.Fate() != lineage.Recomputed {
		return nil
	}
	return recomputed(d, n)
}

func recomputed(d *diff, n *lineage.Node) *draft {
	f := found(ComputedUnknown, "The provider computes this value again whenever the resource changes.")
	f.alone = func() *draft { return recomputedAlone(d, n) }
	return f.doubted(true).blaming("If an update keeps the value, say so " + d.terms("in CustomizeDiff.", "with UseStateForUnknown.", "in the plan."))
}

// recomputedAlone explains an output that changes with nothing to follow from.
func recomputedAlone(d *diff, n *lineage.Node) *draft {
	const again = "The provider computes this value again, although nothing else changes."
	const alwaysSet = "Always set it in Create and Read, even to an empty value."
	seen, bySetting := n.Of().HasPlan(), besideChangedSetting(d.call)
	switch {
	case !seen && !n.Computed:
		return noRuleFits(n)
	case !seen && bySetting != nil:
		return bySetting
	case !seen && n.Prior.IsNull() && n.Traits().Optional && !d.servesSDKv2() && d.upgrade() == nil:
		// The Plugin Framework leaves outputs to be worked out only beside another change, and marks what has a default as Computed.
		return appliedDefault(d, n, todaysDefault(d.call, n.Traits())).inferredIf(true)
	case n.Prior.IsEmpty():
		return found(ComputedUnknown, again).also("State has no value for it, so the property may be new.").
			inferredIf(!seen).offeringRefresh().blaming(alwaysSet)
	case seen && n.Displaced:
		return found(ComputedUnknown, again).blaming(alwaysSet)
	default:
		return plannedByProvider(d.call).inferredIf(!seen)
	}
}

// pinnedOutput completes a replacement that only an output forces. One that the program sets stays known, which is a way round it.
func pinnedOutput(_ *diff, f *draft) {
	if f.Cause != ComputedUnknown || !f.Replaces() || f.root == nil || f.root.Replaces() {
		return
	}
	if !f.isTested() {
		f.also("The provider might also do this without any other change, for example to renew a certificate.").inferredIf(true)
	}
	if f.at != nil && f.at.Traits().Optional && !f.at.Stored.IsEmpty() {
		f.offering(note.ActionMatchState)
	}
}
