package explain

import (
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// StateOmitted is an input that the provider did not store.
const StateOmitted Cause = "state-omitted"

var stateOmitted = unit{
	cause:  StateOmitted,
	traits: blamesState,
	rules: []rule{
		{on: valueChanges, at: atState, find: omittedFromState, needsPlan: true},
		{on: inputRead, at: atState, find: omittedInput},
	},
}

func omittedFromState(_ *subject, n *lineage.Node) *finding {
	if !rewritesState(n) || !n.Prior.IsEmpty() {
		return nil
	}
	f := found(StateOmitted, "Your program sets this, but the provider did not store it.").recurring(RecursLikely)
	if n.IsBlock() && n.Checked.IsZero() {
		f.message = "Your program sets this block, but the provider did not store it."
		return blameState(n, f.withFix("Leave the block out, since all its fields are empty or zero.",
			"Have Read write the block back when its fields are empty or zero."))
	}
	return blameState(n, f.withFix("If the cloud does not support it, leave it out.",
		"Have Create, Update and Read store it, or keep the prior value when the API does not return it."))
}

func omittedInput(_ *subject, n *lineage.Node) *finding {
	if !n.Base().IsEmpty() {
		return nil
	}
	return overwritten(StateOmitted, "nothing")
}
