package explain

import (
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// StateExtra is something that state holds and the program never set.
const StateExtra Cause = "state-extra"

var stateExtra = unit{
	cause:  StateExtra,
	traits: blamesState,
	rules: []rule{
		{on: valueChanges, at: atState, find: extraInState, needsPlan: true},
	},
}

func extraInState(_ *subject, n *lineage.Node) *finding {
	if n.Fate() != lineage.Dropped {
		return nil
	}
	f := found(StateExtra, "State holds this although your program does not set it, so the provider plans to remove it.")
	providerFix := "If the cloud adds it, have Read leave it out."
	if n.IsField() {
		providerFix = "If the cloud fills it in, mark it Computed as well as Optional."
	}
	return blameState(n, f.withFix("If it should stay, add it to your program as state has it (`pulumi preview --diff` shows that).", providerFix))
}
