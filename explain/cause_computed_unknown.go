package explain

import (
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// ComputedUnknown is an output that became unknown.
const ComputedUnknown Cause = "computed-unknown"

var computedUnknown = unit{
	cause:  ComputedUnknown,
	traits: follows | derived,
	rules: []rule{
		{on: valueChanges, at: atPlan, find: recomputedOutput, needsPlan: true},
	},
}

func recomputedOutput(_ *subject, n *lineage.Node) *finding {
	if n.Fate() != lineage.Recomputed {
		return nil
	}
	return recomputed(n)
}

func recomputed(n *lineage.Node) *finding {
	f := found(ComputedUnknown, "The provider fills this in, and works it out again whenever the resource changes.")
	f.alone = func() *finding { return recomputedAlone(n) }
	return f.doubted(true).withFix("", "If an update keeps the value, say so in the plan, with UseStateForUnknown or in CustomizeDiff.")
}

// recomputedAlone explains an output that changes with nothing to follow from.
func recomputedAlone(n *lineage.Node) *finding {
	switch seen := n.Of().HasPlan(); {
	case !seen && !n.Computed:
		return noRuleFits(n)
	case seen && (n.Prior.IsEmpty() || n.Displaced):
		return found(ComputedUnknown, "The provider fills this in, and plans to work it out again although nothing else changes.").
			withFix("Run `pulumi refresh`, which may store a value for it.", "Have Create and Read always set it, even to an empty value.")
	default:
		return plannedByProvider().inferredIf(!seen)
	}
}
