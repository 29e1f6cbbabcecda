package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// Drift is a value that a refresh read differently from what state had.
const Drift Cause = "drift"

var drift = unit{
	cause:   Drift,
	traits:  blamesState | fromOutside | mayBeOutside,
	partsAt: lineage.InState,
	phrases: phrases{
		ActionApply:      "to undo it, run `pulumi up`{risk}, unless ignoreChanges covers it",
		ActionMatchState: "to keep the cloud's value, write {paths} " + asInState,
		ActionRemove:     "to accept that, leave {paths} out of your program",
		ActionSet:        "to control it, set {paths} in your program",
	},
	rules: []rule{
		{on: stateRead, at: atState, find: driftRead},
		{on: valueChanges, at: atProgram, find: driftInDiff},
		{on: orderChanges, at: atProgram, find: driftInDiff},
	},
}

func driftRead(s *subject, n *lineage.Node) *finding {
	before, after := n.Unrefreshed, n.Stored
	f := found(Drift, "The refresh read another value from the cloud than state had.")
	respelling := s.respelling(n)
	switch {
	case respelling != "":
		f.message = "The refresh read " + respellings[respelling] + ", which the provider takes for a change."
	case !n.Step.IsKey() && after == nil:
		f.message = "The refresh did not find this element in the cloud. The index is the one that it had in state."
	case n.Leftover:
		f.message = "The refresh found this element in the cloud, and state did not have it." + whoseIndex(n)
	case after.IsEmpty():
		f.message = "State had a value here, and the refresh read none from the cloud."
	case before.IsEmpty():
		f.message = "State had no value here, and the refresh read one from the cloud."
	case s.compareDocuments(f, before, after) == evidence.SecondAdds:
		f.also("The cloud's document only adds to the stored one.").cloudHasMore = true
	}
	unset := n.Checked.IsNull()
	switch {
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

// driftInDiff explains the update that follows a refresh in the same run, or the refresh's own Diff where its Read
// could not tell. A Read that always returns another value than Create looks the same, so nobody is blamed.
func driftInDiff(s *subject, n *lineage.Node) *finding {
	if edited := n.OrderEdited || n.Aspect == lineage.Content && n.Edited(); edited || !s.hasDrifted(n) {
		return nil
	}
	if n.Aspect == lineage.Content && !putsBack(n) {
		return nil
	}
	f := found(Drift, "The refresh in this run found this changed in the cloud, and the update puts back what drifted."+whoseIndex(n))
	s.compareDocuments(f, n.Checked, n.Stored)
	f.cloudHasMore = s.documents.Holds(n.Stored, n.Checked) && !s.documents.Holds(n.Checked, n.Stored)
	f.offering(ActionApply).offeringState(n)
	if s.operation == OperationRefresh {
		f.message = "The refresh read another value, order or spelling from the cloud, which the provider takes for a change." + whoseIndex(n)
		return f
	}
	return f.offering(ActionIgnoreChanges)
}

func putsBack(n *lineage.Node) bool {
	fate := n.Fate()
	byDefault := fate == lineage.Filled && (n.PlansDefault() || len(n.Traits().Defaults) > 0) && evidence.Equal(n.Planned, n.Unrefreshed, n.Schema)
	return fate == lineage.Written || fate == lineage.Dropped || byDefault
}

func goneFromCloud() *finding {
	return found(Drift, "The resource no longer exists in the cloud, so the refresh removes it from state.").recurring(RecursNo)
}

// linkCopies makes drift in what the provider fills in a knock-on of the same value's drift in an input. An up that
// puts the input back changes both. Anything but a string is equal by chance too often, unless the names agree too.
func linkCopies(findings []*finding) {
	isFilledIn := func(f *finding) bool { return f.at.Computed && f.at.Checked.IsNull() }
	drifted := func(f *finding) *evidence.Value {
		if f.at.Stored.IsEmpty() {
			return f.at.Unrefreshed
		}
		return f.at.Stored
	}
	inputs := map[uint64]*finding{}
	for _, f := range findings {
		if f.cause.has(fromOutside) && !f.standing && !isFilledIn(f) {
			inputs[evidence.Fingerprint(drifted(f), nil)] = f
		}
	}
	for _, f := range findings {
		if !f.cause.has(fromOutside) || !isFilledIn(f) {
			continue
		}
		root := inputs[evidence.Fingerprint(drifted(f), nil)]
		if root != nil && (drifted(f).Kind() == evidence.String || namesake(f.path.Top(), map[string]*finding{root.path.Top(): root}) != nil) {
			f.followFrom(root).inferredIf(true).message = "The provider fills this in, with a copy of the value that drifted."
		}
	}
}
