package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// Ignored is a difference that ignoreChanges hides.
const Ignored Cause = "ignored"

var ignored = unit{
	cause: Ignored,
	rules: []rule{
		{on: valueStays, at: atEdit, find: ignoredDifference},
	},
}

func ignoredDifference(_ *subject, n *lineage.Node) *finding {
	// Not Agrees: the Plugin Framework bridge copies state into the configuration at an ignored path.
	leftToProvider := n.Checked.IsNull() && n.Computed
	if !n.Of().Ignored.HasAtOrBelow(nil) || evidence.Same(n.Checked, n.Prior, n.Schema) || leftToProvider || bothZero(n) {
		return nil
	}
	if _, covered := n.Of().Ignored.Covering(n.Path()); !covered {
		return nil
	}
	return found(Ignored, "State differs from the inputs here, and ignoreChanges hides that.").standingIf(true)
}
