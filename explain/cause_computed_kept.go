package explain

import (
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// ComputedKept is a removed input whose value the provider keeps.
const ComputedKept Cause = "computed-kept"

var computedKept = unit{
	cause: ComputedKept,
	phrases: phrases{
		ActionSet: "to change it, set {paths} to the value that you want",
	},
	rules: []rule{
		{on: valueStays, at: atSpelling, find: keptAsComputed},
	},
}

func keptAsComputed(s *subject, n *lineage.Node) *finding {
	// Without a schema, a provider that keeps what was removed is taken to have it as Computed.
	seemsComputed := n.Schema == nil && n.Checked.IsNull() && !n.Prior.IsNull()
	if leftToProvider := n.Computed && n.Checked.IsEmpty(); !leftToProvider && !seemsComputed || !s.asks(n) {
		return nil
	}
	const kept = "Your program no longer sets this, but the provider keeps the stored value instead of resetting it"
	f := found(ComputedKept, kept+".")
	if n.Computed {
		f.message = kept + " (Optional and Computed)."
	}
	return f.inferredIf(n.Schema == nil).recurring(RecursNo).standingIf(!s.asksAnew(n)).offering(ActionSet)
}
