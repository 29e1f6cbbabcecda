package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// DiffSuppressed is a difference from state for which the provider plans no change.
const DiffSuppressed note.Cause = "diff-suppressed"

func init() {
	define(DiffSuppressed, unit{
		Definition: finding.Definition{
			Traits:  finding.StirsOutputs | finding.IsHooksDoing,
			Phrases: finding.Phrases{note.ActionSet: "change {paths} in the same update"},
		},
		partsAt:           lineage.InPlan,
		hook:              evidence.SuppressorHook,
		probe:             probeSuppression,
		inDynamicProvider: "To apply the edit, make your provider's `diff` method compare this property.",
	})
	valueStays.add(atState, needsPlan(suppressedValue))
	orderStays.add(atState, needsPlan(suppressedOrder))
}

// changeItOutside is the harmless way to apply an edit that the provider drops.
const changeItOutside = "Check the resource's documentation for a property that must change with this one. " +
	"If there is none, make the change outside Pulumi and run `pulumi refresh`."

func suppressedValue(d *diff, n *lineage.Node) *draft {
	if !asks(n) || neverInState(n) {
		return nil
	}
	respelled := d.documents.Rearranged(n.Config, n.Prior)
	answer := &n.Of().Answer
	// A refresh copies state's form into the old inputs, which makes the program's own look new.
	related := mayMeanSame(d.call, n.Config, n.Prior)
	mayBeRefresh := related && n.MayBeRefresh()
	// No suppressor can take two numbers, or two booleans, for spellings of one value.
	hasOneSpelling := n.Prior.Kind() == evidence.Number || n.Prior.Kind() == evidence.Bool
	plainlyDifferent := hasOneSpelling && n.Config.Kind() == n.Prior.Kind()
	isNewEdit := asksAnew(n) && !mayBeRefresh
	isLost := plainlyDifferent || isNewEdit
	leftOutOfUpdate := answer.Changes && !answer.Replaces && !related && n.Of().HasPlan()

	f := found(DiffSuppressed, "Your value differs from state, but the provider sees no change and does not apply it.")
	traits := n.Traits()
	switch {
	case versionOf(n) != "":
		f.saying("Your edit is not applied. The provider sends this write-only value only when %s changes.", versionOf(n))
		f.advising("Give " + versionOf(n) + " a new value in the same update.")
		version := finding.Offer{Action: note.ActionSet, Path: n.Parent.Path().Append(evidence.Key(versionOf(n)))}
		if n.Of().At(version.Path).MayReplace() {
			version.Risk = note.RiskReplaces
		}
		f.Offers = []finding.Offer{version}
	case traits.WriteOnly:
		f.saying("Your edit is not applied. This value is write-only, so the provider cannot see that it changed.")
		f.advising("Change the property that makes the provider send it. The resource's documentation names it.")
	case respelled:
		f.saying(sameToProvider)
	case !isLost:
		// The two most likely mean the same, so there is nothing to do and nobody to blame.
	case traits.Suppressor:
		f.also("The provider has a rule that hides changes here (DiffSuppressFunc).").advising(changeItOutside).
			blaming("Make the DiffSuppressFunc hide only equivalent values.")
	default:
		f.advising(changeItOutside).blaming("Check " + d.terms("the DiffSuppressFunc, CustomizeDiff or set hash", "the plan modifier", "the comparison") + " that hides this change.")
	}
	if plainlyDifferent {
		f.Recurs = note.RecursLikely
	}
	if !respelled {
		f.withDocuments(compareDocuments(d.call, f, n.Config, n.Prior))
	}
	if isLost && !plainlyDifferent && n.Edited() && n.MayBeRefresh() {
		f.also("If you did not edit it, the cloud only spells your value differently, and nothing is lost.")
	}
	return f.standingIf(!isLost && !leftOutOfUpdate)
}

// probeSuppression tells a property whose value the provider passes over from one that it reads, and finds the same.
func probeSuppression(exp *experimenter, f *draft) {
	n := f.at
	isWriteOnly := n.Traits().WriteOnly || versionOf(n) != ""
	isEditedDocument := n.Edited() && f.documents[0] != nil
	isWorthAsking := exp.diff.wants(f) || isEditedDocument
	if version := f.Offer(note.ActionSet); isWriteOnly && version != nil {
		exp.tryNewVersion(version)
	}
	if n.Aspect != lineage.Content || isWriteOnly || !isWorthAsking {
		return
	}
	if dropped := exp.droppedKeys(n); len(dropped) > 0 {
		f.become(droppedFromDocument(n, dropped)).Effect = note.EffectNone
		return
	}
	if !exp.diff.wants(f) {
		return
	}
	if exp.transforms(n) == yes {
		f.become(transformedAlike().standingIf(f.Standing).confirmed())
		return
	}
	if _, _, isDocument := exp.diff.documents.Open(n.Checked, n.Prior); isDocument {
		return
	}
	switch exp.reacts(n, inputEdit(n, n.Checked.Another())) {
	case yes:
		f.also("It would apply a different value.").confirmed()
	case no:
		f.also("It ignores other values too.").confirmed()
	case open:
	}
}

// droppedBesideEdit finds the part of an edit to a document that is lost, while another part makes the diff.
func droppedBesideEdit(exp *experimenter, f *draft) {
	if f.documents[0] == nil {
		return
	}
	if dropped := exp.droppedKeys(f.at); len(dropped) > 0 {
		lost := droppedFromDocument(f.at, dropped).on(f.Path, note.EffectNone)
		lost.at = f.at
		exp.diff.findings = append(exp.diff.findings, lost)
	}
}

func droppedFromDocument(n *lineage.Node, keys []evidence.Path) *draft {
	f := found(DiffSuppressed, "The provider ignores %s in this document.",
		plaintext.Count(len(keys), "key"))
	f.documents = [...]*evidence.Value{n.Checked, n.Prior}
	f.inside = keys
	return f.advising("Check its spelling and position in the resource's documentation.").confirmed()
}

const sameToProvider = "Only the formatting or order differs from state, and the provider treats the two values as equal. Nothing is lost."

// suppressedOrder is a warning only for an order that neither state nor the old inputs have. A refresh gives the old
// inputs state's order, after which an untouched list looks reordered.
func suppressedOrder(_ *diff, n *lineage.Node) *draft {
	return found(DiffSuppressed, sameToProvider).with(note.EffectNone).standingIf(!n.OrderEdited || n.MayBeRefresh())
}

// DroppedEdit is what an audit says of a property in which it has found no edit that shows.
func DroppedEdit() *finding.Finding {
	f := finding.New(DiffSuppressed, note.EffectNone, finding.Say("The provider sees no change when only this is edited, so it does not apply the edit."))
	f.ProviderFix = "Hide only changes between equivalent values. If it cannot be updated, make it force a replacement."
	return f
}
