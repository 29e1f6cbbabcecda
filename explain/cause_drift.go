package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// Drift is a value that a refresh read differently from what state had.
const Drift Cause = "drift"

var drift = unit{
	cause: Drift,
	rules: []rule{
		{on: stateRead, at: atState, find: driftRead},
	},
}

func driftRead(s *subject, n *lineage.Node) *finding {
	path, before, after := n.Path(), n.Unrefreshed, n.Stored
	f := found(Drift, "The refresh read another value from the cloud than state had.")
	switch {
	case after.IsEmpty():
		f.message = "State had a value here, and the refresh read none from the cloud."
	case before.IsEmpty():
		f.message = "State had no value here, and the refresh read one from the cloud."
	case s.documents.Compare(before, after) == evidence.SecondAdds:
		f.also("The cloud's document only adds to the stored one.")
	}
	_, inSet := s.schema.OutermostSet(path)
	switch recorded := n.Of().Root.Checked.At(path); {
	case n.IsOutput():
		f.also("No program can set it.")
	case recorded.IsNull() && !inSet, recorded.IsDefault():
		f.also("Your program does not set it.").fix = "To control it, set it in your program."
	default:
		f.fix = "Run `pulumi up` to put your program's value back, or change your program to keep the cloud's."
	}
	return f.standingIf(n.IsOutput())
}

func goneFromCloud() *finding {
	return found(Drift, "The resource no longer exists in the cloud, so the refresh removes it from state.").recurring(RecursNo)
}
