package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// DiffSuppressed is a difference from state for which the provider plans no change.
const DiffSuppressed Cause = "diff-suppressed"

var diffSuppressed = unit{
	cause:             DiffSuppressed,
	traits:            stirsOutputs | isHooksDoing,
	partsAt:           lineage.InPlan,
	hook:              evidence.SuppressorHook,
	probe:             probeSuppression,
	inDynamicProvider: "If this edit should be applied, have your provider's `diff` method compare it.",
	rules: []rule{
		{on: valueStays, at: atState, find: suppressedValue, needsPlan: true},
		{on: orderStays, at: atState, find: suppressedOrder, needsPlan: true},
	},
}

// changeItOutside is the harmless way to apply an edit that the provider drops.
const changeItOutside = "Check in the resource's documentation whether this applies only together with another property. " +
	"Otherwise make the change outside Pulumi, and then run `pulumi refresh`."

func suppressedValue(s *subject, n *lineage.Node) *finding {
	if !s.asks(n) || s.neverInState(n) {
		return nil
	}
	respelled := s.documents.Rearranged(n.Config, n.Prior)
	answer := &n.Of().Answer
	// A refresh copies state's form into the old inputs, which makes the program's own look new.
	related := s.mayMeanSame(n.Config, n.Prior)
	mayBeRefresh := related && n.MayBeRefresh()
	// No suppressor can take two numbers, or two booleans, for spellings of one value.
	plainlyDifferent := n.Config.Kind() == n.Prior.Kind() && (n.Prior.Kind() == evidence.Number || n.Prior.Kind() == evidence.Bool)
	isLost := plainlyDifferent || s.asksAnew(n) && !mayBeRefresh
	leftOutOfUpdate := answer.Changes && !answer.Replaces && !related && n.Of().HasPlan()

	f := found(DiffSuppressed, "Your program differs from state here, but the provider sees no change, so it applies nothing.")
	traits := n.Traits()
	switch {
	case versionOf(n) != "":
		f.message = "This is write-only. The provider sends it only when " + versionOf(n) + " changes, so your edit is not applied."
		f.remarking("Give " + versionOf(n) + " a new value in the same update.")
	case traits.WriteOnly:
		f.message = "This is write-only: state never holds it, so the provider cannot see your edit."
		f.remarking("Change the property that triggers it, which the resource's documentation names.")
	case respelled:
		f.message = sameToProvider
	case !isLost:
		// The two most likely mean the same, so there is nothing to do and nobody to blame.
	case traits.Suppressor:
		f.also("A rule in the provider (DiffSuppressFunc) covers this property.").remarking(changeItOutside).
			blaming("Make the DiffSuppressFunc hide only equivalent values.")
	default:
		f.remarking(changeItOutside).blaming("Check " + s.terms("the DiffSuppressFunc, CustomizeDiff or set hash", "the plan modifier", "the comparison") + " that keeps the stored value.")
	}
	if plainlyDifferent {
		f.recurs = RecursLikely
	}
	if !respelled {
		f.withDocuments(s.compareDocuments(f, n.Config, n.Prior))
	}
	if isLost && !plainlyDifferent && n.Edited() && n.MayBeRefresh() {
		f.also("If you made no edit, a refresh recorded the cloud's form of your value, and nothing is lost.")
	}
	return f.standingIf(!isLost && !leftOutOfUpdate)
}

// probeSuppression tells a property whose value the provider passes over from one that it reads, and finds the same.
func probeSuppression(lab *laboratory, f *finding) {
	n := f.at
	isWriteOnly := n.Traits().WriteOnly || versionOf(n) != ""
	if n.Aspect != lineage.Content || isWriteOnly || !lab.diff.wants(f) && (!n.Edited() || f.documents[0] == nil) {
		return
	}
	if dropped := lab.droppedKeys(n); len(dropped) > 0 {
		f.become(droppedFromDocument(n, dropped)).effect = EffectNone
		return
	}
	if !lab.diff.wants(f) {
		return
	}
	if lab.transforms(n) == yes {
		f.become(transformedAlike().standingIf(f.standing).confirmed())
		return
	}
	if _, _, isDocument := lab.diff.documents.Open(n.Checked, n.Prior); isDocument {
		return
	}
	switch lab.reacts(n, inputEdit(n, n.Checked.Another())) {
	case yes:
		f.also("It does see a change for another value.").confirmed()
	case no:
		f.also("Nor does it see a change for another value.").confirmed()
	case open:
	}
}

// droppedBesideEdit finds the part of an edit to a document that is lost, while another part makes the diff.
func droppedBesideEdit(lab *laboratory, f *finding) {
	if f.documents[0] == nil {
		return
	}
	if dropped := lab.droppedKeys(f.at); len(dropped) > 0 {
		lost := droppedFromDocument(f.at, dropped).on(f.path, EffectNone)
		lost.at = f.at
		lab.diff.findings = append(lab.diff.findings, lost)
	}
}

func droppedFromDocument(n *lineage.Node, keys []evidence.Path) *finding {
	f := found(DiffSuppressed, "The provider passes over "+plaintext.Count(len(keys), "key")+" of your document, which state does not hold as you wrote it: "+
		"it sees no change for any value there.")
	f.documents = [...]*evidence.Value{n.Checked, n.Prior}
	f.inside = keys
	return f.remarking("Check the spelling and the place of each such key against the resource's documentation.").confirmed()
}

const sameToProvider = "Your program spells or orders this differently from state, and the provider treats the two as the same."

// suppressedOrder is a warning only for an order that neither state nor the old inputs have. A refresh gives the old
// inputs state's order, after which an untouched list looks reordered.
func suppressedOrder(_ *subject, n *lineage.Node) *finding {
	return found(DiffSuppressed, sameToProvider).with(EffectNone).standingIf(!n.OrderEdited || n.MayBeRefresh())
}
