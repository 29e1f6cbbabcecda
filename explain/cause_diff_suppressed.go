package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// DiffSuppressed is a difference from state for which the provider plans no change.
const DiffSuppressed Cause = "diff-suppressed"

var diffSuppressed = unit{
	cause:  DiffSuppressed,
	traits: stirsOutputs,
	phrases: phrases{
		ActionReplace: "if the two values do not mean the same and you need yours, replace the resource with `pulumi up --replace URN`",
	},
	rules: []rule{
		{on: valueStays, at: atState, find: suppressedValue, needsPlan: true},
		{on: orderStays, at: atState, find: suppressedOrder, needsPlan: true},
	},
}

func suppressedValue(s *subject, n *lineage.Node) *finding {
	if !s.asks(n) || s.neverInState(n) {
		return nil
	}
	respelled, answer := s.documents.Rearranged(n.Config, n.Prior), &n.Of().Answer
	// A refresh copies state's form into the old inputs, which makes the program's own look new.
	related := s.mayMeanSame(n.Config, n.Prior)
	mayBeRefresh := related && n.MayBeRefresh()
	// No suppressor can take two numbers, or two booleans, for spellings of one value.
	plainlyDifferent := n.Config.Kind() == n.Prior.Kind() && (n.Prior.Kind() == evidence.Number || n.Prior.Kind() == evidence.Bool)
	isLost := plainlyDifferent || s.asksAnew(n) && !mayBeRefresh
	leftOutOfUpdate := answer.Changes && !answer.Replaces && !related && n.Of().HasPlan()

	f := found(DiffSuppressed, "Your program differs from state here, but the provider sees no change, so it applies nothing.")
	switch traits := n.Traits(); {
	case traits.WriteOnly:
		f.message = "This is write-only: state never holds it, so the provider cannot see your edit."
		f.remarking("Change the property that triggers it, which the resource's documentation names.")
	case respelled:
		f.message = sameToProvider
	case !isLost:
		// The two most likely mean the same, so there is nothing to do and nobody to blame.
	case traits.Suppressor:
		f.also("A rule in the provider (DiffSuppressFunc) covers this property.").offering(ActionReplace).
			blaming("Make the DiffSuppressFunc hide only equivalent values.")
	default:
		f.offering(ActionReplace).blaming("Check " + s.terms("the DiffSuppressFunc, CustomizeDiff or set hash", "the plan modifier", "the comparison") + " that keeps the stored value.")
	}
	if plainlyDifferent {
		f.recurs = RecursLikely
	}
	if !respelled {
		f.withDocuments(s.documents.Compare(n.Config, n.Prior))
	}
	if isLost && !plainlyDifferent && n.Edited() && n.MayBeRefresh() {
		f.also("If you made no edit, a refresh recorded the cloud's form of your value, and nothing is lost.")
	}
	return f.standingIf(!isLost && !leftOutOfUpdate)
}

const sameToProvider = "Your program spells or orders this differently from state, and the provider treats the two as the same."

// suppressedOrder is a warning only for an order that neither state nor the old inputs have. A refresh gives the old
// inputs state's order, after which an untouched list looks reordered.
func suppressedOrder(_ *subject, n *lineage.Node) *finding {
	return found(DiffSuppressed, sameToProvider).with(EffectNone).standingIf(!n.OrderEdited || n.MayBeRefresh())
}
