package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// StateDiffers is an unchanged input for which state holds another value.
const StateDiffers Cause = "state-differs"

var stateDiffers = unit{
	cause:   StateDiffers,
	traits:  blamesState | mayBeOutside,
	partsAt: lineage.InState,
	hook:    evidence.ReadHook,
	phrases: phrases{
		ActionMatchState: "to keep state's value, write {paths} " + asInState,
		ActionApply:      "if it was changed outside Pulumi, run `pulumi up` to put yours back",
	},
	rules: []rule{
		{on: valueChanges, at: atState, find: otherInState, needsPlan: true},
		{on: orderChanges, at: atPlan, find: reorderedByRefresh, needsPlan: true},
		{on: inputRead, at: atState, find: otherInput},
	},
}

func otherInState(s *subject, n *lineage.Node) *finding {
	if !rewritesState(n) || n.Prior.IsEmpty() {
		return nil
	}
	f := found(StateDiffers, "State holds another value than your program: the cloud rewrote it, or a refresh picked up a change made outside Pulumi.")
	if n.JustRead() || s.isPermanent(n) {
		f.message = "State holds another value than your program."
	}
	f.withExtension(n.Wanted(), n.Prior)
	f.offering(ActionMatchState, ActionApply).blaming("If the API rewrites the value, treat the two as equal or keep the program's form in Read.")
	relation := s.compareDocuments(f, n.Wanted(), n.Prior)
	if relation == evidence.SecondAdds {
		f.recurs = RecursLikely
	}
	if n.Displaced && n.Parent.Parent.Traits().Type == evidence.SetType {
		f.also("This one field makes it a different element of the set.")
	}
	return s.blameState(n, f.withDocuments(relation))
}

// reorderedByRefresh is no respelling: the order of rules is what they mean, and the provider does not forgive it.
func reorderedByRefresh(s *subject, n *lineage.Node) *finding {
	if !n.JustRead() {
		return nil
	}
	return s.blameState(n, found(StateDiffers, "State holds the same items in another order.").offering(ActionMatchState, ActionApply))
}

func otherInput(*subject, *lineage.Node) *finding { return overwritten(StateDiffers, "another value") }
