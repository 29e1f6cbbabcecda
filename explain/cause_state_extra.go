package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// StateExtra is something that state holds and the program never set.
const StateExtra Cause = "state-extra"

var stateExtra = unit{
	cause:   StateExtra,
	traits:  blamesState | mayBeOutside,
	partsAt: lineage.InState,
	hook:    evidence.ReadHook,
	phrases: phrases{
		ActionMatchState: "if it should stay, write {paths} " + asInState,
		ActionApply:      "if it should go, run `pulumi up`",
	},
	rules: []rule{
		{on: valueChanges, at: atState, find: extraInState, needsPlan: true},
	},
}

func extraInState(s *subject, n *lineage.Node) *finding {
	if n.Fate() != lineage.Dropped {
		return nil
	}
	plans := "remove it."
	if !n.Of().HasPlan() && !n.Leftover && n.Parent.Traits().Type != evidence.MapType && n.Prior.IsScalar() {
		plans = "remove it, or to put its default back."
	}
	f := found(StateExtra, "State holds this although your program does not set it, so the provider plans to "+plans+whoseIndex(n))
	providerFix := "If the cloud adds it, have Read leave it out."
	if n.IsField() && s.kind() != notBridged {
		providerFix = "If the cloud fills it in, mark it Computed as well as Optional."
	}
	return s.blameState(n, f.offering(ActionMatchState, ActionApply).blaming(providerFix))
}
