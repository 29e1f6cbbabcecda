package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// Drift is a value that a refresh read differently from what state had.
const Drift Cause = "drift"

var drift = unit{
	cause:  Drift,
	traits: blamesState | fromOutside | mayBeOutside,
	phrases: phrases{
		ActionApply:      "to undo it, run `pulumi up`{risk}, unless ignoreChanges covers it",
		ActionMatchState: "to keep the cloud's value, write {paths} " + asInState,
		ActionRemove:     "to accept that, leave {paths} out of your program",
		ActionSet:        "to control it, set {paths} in your program",
	},
	rules: []rule{
		{on: stateRead, at: atState, find: driftRead},
		{on: valueChanges, at: atProgram, find: driftPutBack},
	},
}

func driftRead(s *subject, n *lineage.Node) *finding {
	before, after := n.Unrefreshed, n.Stored
	f := found(Drift, "The refresh read another value from the cloud than state had.")
	switch {
	case after.IsEmpty():
		f.message = "State had a value here, and the refresh read none from the cloud."
	case before.IsEmpty():
		f.message = "State had no value here, and the refresh read one from the cloud."
	case s.documents.Compare(before, after) == evidence.SecondAdds:
		f.also("The cloud's document only adds to the stored one.").cloudHasMore = true
	}
	switch unset := n.Checked.IsNull(); {
	case n.IsOutput():
		return f.also("No program can set it.").standingIf(true)
	case unset && n.Computed:
		return f.also("Your program does not set it, so `pulumi up` leaves it.").offering(ActionSet)
	case unset && n.Schema == nil, n.Checked.IsDefault():
		// Whether up takes it back depends on the schema, or on whether the bridge now keeps it as the default.
		return f.also("Your program does not set it.").offering(ActionSet)
	case unset:
		f.also("Your program does not set it.")
	case after.IsEmpty() && n.IsForceNew():
		// One way replaces the resource and the other drops what the user meant, so neither may come first.
		return f.remarking("`pulumi up` would replace the resource to put it back. To keep the resource, leave this out of your program.")
	}
	return f.offering(ActionApply).offeringState(n)
}

// driftPutBack explains the update that follows a refresh in the same run. A Read that always returns another value
// than Create looks the same, so nobody is blamed.
func driftPutBack(s *subject, n *lineage.Node) *finding {
	if s.operation != OperationUpdate || !s.hasDrifted(n) || n.Edited() {
		return nil
	}
	if fate := n.Fate(); fate != lineage.Written && fate != lineage.Dropped {
		return nil
	}
	f := found(Drift, "The refresh in this run found this changed in the cloud, and the update puts back what drifted.")
	return f.offering(ActionApply).offeringState(n).offering(ActionIgnoreChanges)
}

func goneFromCloud() *finding {
	return found(Drift, "The resource no longer exists in the cloud, so the refresh removes it from state.").recurring(RecursNo)
}
