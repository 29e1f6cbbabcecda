package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// StateFunc is a value that a StateFunc transformed before it was compared.
const StateFunc note.Cause = "state-func"

func init() {
	define(StateFunc, unit{
		Definition: finding.Definition{
			Traits: finding.IsHooksDoing,
			Phrases: finding.Phrases{
				note.ActionSet: "set {paths} to its original value, not the one from state",
			},
		},
		partsAt: lineage.InPlan,
		hook:    evidence.StateFuncHook,
	})
	valueChanges.add(atStateFunc, transformedAgain)
	valueStays.add(atTransform, sameResult)
}

func transformedAgain(_ *diff, n *lineage.Node) *draft {
	if !n.HasStateFunc() || n.Checked.IsNull() || !n.ChangedByPlanAlone() {
		return nil
	}
	f := found(StateFunc, "Your value equals the one in state, but the provider transforms it before comparing.").also(stateHoldsResult)
	// The original value gives the stored result, so this does not depart from the cloud's.
	f.Offers = []finding.Offer{{Action: note.ActionSet}}
	return f.offering(note.ActionIgnoreChanges).blaming("Make the StateFunc leave its own results unchanged, and store the same form in Read.")
}

func sameResult(_ *diff, n *lineage.Node) *draft {
	if !n.HasStateFunc() || n.Checked.IsNull() || !asks(n) || neverInState(n) {
		return nil
	}
	return transformedAlike().inferredIf(n.Traits().Suppressor).standingIf(!asksAnew(n))
}

func transformedAlike() *draft {
	return found(StateFunc, stateHoldsResult).also("Your value gives the same result, so nothing changes.")
}
