package explain

import (
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// blameState completes a finding that blames state with what is known of how state came to be that way.
// Where that is open, the provider is not blamed.
func blameState(n *lineage.Node, f *finding) *finding {
	looksEdited := n.OrderEdited
	if n.Aspect == lineage.Content && !n.Checked.IsNull() {
		if looksEdited = n.Edited(); n.Traits().StateFunc {
			f.also(stateHoldsResult)
		}
	}
	switch f.offering(ActionIgnoreChanges); {
	case looksEdited:
		f.also("Or you have just edited it: a refresh overwrote the recorded inputs, so the two look alike.")
	case !n.Of().HasOld():
		f.also("Or you have just edited it: the recorded inputs are not known.")
	case n.JustRead():
		return f.also("The refresh in this run read it that way.")
	default:
		return f
	}
	f.ambiguous, f.providerFix = true, ""
	return f.inferredIf(true).recurring(RecursUnknown)
}

// rewritesState reports whether the plan writes an input over state, and enough is known to blame state for that.
// Without the recorded inputs it is as likely an edit, unless it is a block that says nothing.
func rewritesState(n *lineage.Node) bool {
	if n.Fate() != lineage.Written {
		return false
	}
	return n.Of().HasOld() || n.IsBlock() && n.Wanted().IsZero()
}
