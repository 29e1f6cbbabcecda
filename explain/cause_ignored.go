package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// Ignored is a difference that ignoreChanges hides.
const Ignored Cause = "ignored"

var ignored = unit{
	cause:   Ignored,
	partsAt: lineage.InProgram,
	rules: []rule{
		{on: valueStays, at: atEdit, find: ignoredDifference},
	},
}

func ignoredDifference(s *subject, n *lineage.Node) *finding {
	// Not Agrees: the Plugin Framework bridge copies state into the configuration at an ignored path.
	leftToProvider := n.Checked.IsNull() && n.Computed
	if !n.Of().Ignored.HasAtOrBelow(nil) || evidence.Same(n.Checked, n.Prior, n.Schema) || leftToProvider || bothZero(n) {
		return nil
	}
	if _, covered := n.Of().Ignored.Covering(n.Path()); !covered {
		return nil
	}
	// Read is not told of ignoreChanges, so its note could not say this.
	if s.operation == OperationRefresh && s.hasDrifted(n) {
		f := found(Ignored, "ignoreChanges covers what the refresh found here, so `pulumi up` leaves it as the cloud has it.")
		f.completesRead = true
		return f.remarking("To put your program's value back, take the property out of ignoreChanges for one `pulumi up`. Preview it first, as it may replace the resource.")
	}
	return found(Ignored, "State differs from the inputs here, and ignoreChanges hides that.").standingIf(true)
}
