package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// StateFunc is a value that a StateFunc transformed before it was compared.
const StateFunc Cause = "state-func"

var stateFunc = unit{
	cause:   StateFunc,
	traits:  isHooksDoing,
	partsAt: lineage.InPlan,
	hook:    evidence.StateFuncHook,
	phrases: phrases{
		ActionSet: "give {paths} its original value, not the stored result",
	},
	rules: []rule{
		{on: valueChanges, at: atUpgrade, find: transformedAgain},
		{on: valueStays, at: atTransform, find: sameResult},
	},
}

func transformedAgain(_ *subject, n *lineage.Node) *finding {
	if !n.HasStateFunc() || n.Checked.IsNull() || !n.ChangedByPlanAlone() {
		return nil
	}
	f := found(StateFunc, "Your program's value equals the stored one, but the provider transforms it before comparing. "+stateHoldsResult)
	// The original value gives the stored result, so this does not depart from the cloud's.
	f.offers = []offer{{action: ActionSet}}
	return f.offering(ActionIgnoreChanges).blaming("Make the StateFunc leave its own results alone, and have Read store the same form.")
}

func sameResult(s *subject, n *lineage.Node) *finding {
	if !n.HasStateFunc() || n.Checked.IsNull() || !s.asks(n) || s.neverInState(n) {
		return nil
	}
	return transformedAlike().inferredIf(n.Traits().Suppressor).standingIf(!s.asksAnew(n))
}

func transformedAlike() *finding {
	return found(StateFunc, stateHoldsResult+" Your program's value gives the same result, so nothing changes.")
}
