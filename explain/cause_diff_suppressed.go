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
	rules: []rule{
		{on: valueStays, at: atState, find: suppressedValue, needsPlan: true},
		{on: orderStays, at: atState, find: suppressedOrder, needsPlan: true},
	},
}

func suppressedValue(s *subject, n *lineage.Node) *finding {
	if !s.asks(n) || s.neverInState(n) {
		return nil
	}
	respelled, answer := s.documents.Respelling(n.Config, n.Prior) != "", &n.Of().Answer
	// A refresh copies state's spelling into the old inputs, which makes the program's own look new.
	edited := s.asksAnew(n) && (!respelled || !n.MayBeRefresh())
	// No suppressor can take two numbers, or two booleans, for spellings of one value.
	plainlyDifferent := n.Config.Kind() == n.Prior.Kind() && (n.Prior.Kind() == evidence.Number || n.Prior.Kind() == evidence.Bool)
	leftOutOfUpdate := answer.Changes && !answer.Replaces && !respelled
	f := suppressed(n, respelled).withDocuments(s.documents.Compare(n.Config, n.Prior))
	if plainlyDifferent {
		f.recurs = RecursLikely
	}
	return f.standingIf(!edited && !plainlyDifferent && !leftOutOfUpdate)
}

func suppressedOrder(_ *subject, n *lineage.Node) *finding {
	return suppressed(n, false).standingIf(!n.OrderEdited || n.Refreshed)
}

func suppressed(n *lineage.Node, respelled bool) *finding {
	const apply = "To apply it, replace the resource (`pulumi up --replace URN`), or change it outside Pulumi and refresh."
	f := found(DiffSuppressed, "Your program differs from state here, but the provider sees no change, so it applies nothing.")
	switch traits := n.Traits(); {
	case traits.WriteOnly:
		f.message = "This is write-only: state never holds it, so the provider cannot see your edit."
		f.withFix("Change the property that triggers it, usually one whose name ends in Version, or replace the resource.", "")
	case respelled:
		f.message = "Your program spells this differently from state, and the provider treats the two as the same."
	case traits.Suppressor:
		f.also("A rule in the provider (DiffSuppressFunc) covers this property.").
			withFix("If the two values mean the same, nothing is wrong. "+apply, "Make the DiffSuppressFunc hide only equivalent values.")
	default:
		f.withFix("If the two values mean the same, nothing is wrong. "+apply,
			"Check the DiffSuppressFunc, CustomizeDiff, set hash or plan modifier that keeps the stored value.")
	}
	return f.with(EffectNone)
}
