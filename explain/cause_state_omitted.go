package explain

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// StateOmitted is an input that the provider did not store.
const StateOmitted Cause = "state-omitted"

var stateOmitted = unit{
	cause:  StateOmitted,
	traits: blamesState,
	phrases: phrases{
		ActionRemove: "leave out {paths}, whose fields are all empty or zero",
	},
	rules: []rule{
		{on: valueChanges, at: atState, find: omittedFromState, needsPlan: true},
		{on: inputRead, at: atState, find: omittedInput},
	},
}

func omittedFromState(s *subject, n *lineage.Node) *finding {
	if !rewritesState(n) || !n.Prior.IsEmpty() {
		return nil
	}
	if n.IsBlock() && n.Checked.IsZero() {
		return blameState(n, s.omittedBlock(n))
	}
	f := found(StateOmitted, "Your program sets this, but the provider did not store it.").recurring(RecursLikely)
	return blameState(n, f.blaming("Have Create, Update and Read store it, or keep the prior value when the API does not return it."))
}

// omittedBlock explains a block that says nothing, and that the program can do without unless a default brings it back.
func (s *subject) omittedBlock(n *lineage.Node) *finding {
	const writeBack = "Read write the block back when its fields are empty or zero."
	f := found(StateOmitted, "Your program sets this block, but the provider did not store it.").recurring(RecursLikely).offering(ActionRemove)
	switch {
	case slices.ContainsFunc(n.Traits().Defaults, func(source evidence.Default) bool { return source.Terraform }) && s.kind() == sdkv2:
		return f.also("Leaving it out does not help, as its default puts it back.").also(blockDefault).blaming(dropBlockDefault + " Or have " + writeBack)
	case s.mayHideDefault(n):
		f.also("Leaving it out helps only if it has no default, which cannot be seen from here.")
	}
	return f.blaming("Have " + writeBack)
}

func omittedInput(_ *subject, n *lineage.Node) *finding {
	if !n.Base().IsEmpty() {
		return nil
	}
	return overwritten(StateOmitted, "nothing")
}
