package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// ComputedKept is a removed input whose value the provider keeps.
const ComputedKept Cause = "computed-kept"

var computedKept = unit{
	cause:             ComputedKept,
	partsAt:           lineage.InPlan,
	probe:             probeKept,
	inDynamicProvider: "If this edit should be applied, have your provider's `diff` method notice that it is gone.",
	phrases: phrases{
		ActionSet: "to change it, set {paths} to the value that you want",
	},
	rules: []rule{
		{on: valueStays, at: atSpelling, find: keptAsComputed},
	},
}

const keepsStored = "Your program no longer sets this, but the provider keeps the stored value instead of resetting it (Optional and Computed)."

func sameDefault() *finding {
	return found(ComputedKept, "Your program no longer sets this, and its default is the same.").standingIf(true)
}

// probeKept puts another value in state. A default would undo that.
func probeKept(lab *laboratory, f *finding) {
	n := f.at
	if f.certainty == Inferred && lab.diff.asksAnew(n) && lab.diff.kind() != notBridged && !n.Of().LooksImported() {
		switch lab.reacts(n, stateEdit(n, n.Stored.Another())) {
		case yes:
			f.become(sameDefault().confirmed())
		case no:
			f.standingIf(false).confirmed().message = keepsStored
		case open:
		}
	}
}

func keptAsComputed(s *subject, n *lineage.Node) *finding {
	// Without a schema, a provider that keeps what was removed is taken to have it as Computed.
	seemsComputed := n.Schema == nil && n.Checked.IsNull() && !n.Prior.IsNull()
	leftToProvider := n.Computed && n.Checked.IsEmpty()
	if !leftToProvider && !seemsComputed || !s.asks(n) {
		return nil
	}
	f := found(ComputedKept, keepsStored)
	mayBeDefault := !n.Traits().Live() && !s.servesSDKv2()
	switch {
	case len(n.Traits().Defaults) > 0 && n.Traits().Live():
		// A default would have changed any other value.
		return sameDefault()
	case mayBeDefault:
		// The Plugin Framework marks a property with a default as Computed, and nearly every such boolean has one.
		f.message = "Your program no longer sets this, and it stays as it is: that is its default, or the provider keeps the stored value."
		f.inferredIf(true).standingIf(n.Prior.Kind() == evidence.Bool && n.Schema != nil)
	}
	mayBeImport := n.RecordedBy() == lineage.UpOrRefresh && n.Of().LooksImported()
	return f.recurring(RecursNo).standingIf(f.standing || !s.asksAnew(n) || mayBeImport).offering(ActionSet)
}
