package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ComputedKept is a removed input whose value the provider keeps.
const ComputedKept note.Cause = "computed-kept"

func init() {
	define(ComputedKept, unit{
		Definition: finding.Definition{
			Phrases: finding.Phrases{
				note.ActionSet: "to change it, set {paths} to the value that you want",
			},
		},
		partsAt:           lineage.InPlan,
		probe:             probeKept,
		inDynamicProvider: "To apply the edit, make your provider's `diff` method notice that the property is gone.",
	})
	valueStays.add(atSpelling, keptAsComputed)
}

const keepsStored = "You removed this from your program, but the provider keeps the old value (it is Optional and Computed)."

func sameDefault() *draft {
	return found(ComputedKept, "You removed this from your program, and its default has the same value.").standingIf(true)
}

// probeKept puts another value in state. A default would undo that.
func probeKept(exp *experimenter, f *draft) {
	n := f.at
	if f.Certainty == note.Inferred && asksAnew(n) && exp.diff.kind() != notBridged && !n.Of().LooksImported() {
		switch exp.reacts(n, stateEdit(n, n.Stored.Another())) {
		case yes:
			f.become(sameDefault().confirmed())
		case no:
			f.standingIf(false).confirmed().saying(keepsStored)
		case open:
		}
	}
}

func keptAsComputed(d *diff, n *lineage.Node) *draft {
	// Without a schema, a provider that keeps what was removed is taken to have it as Computed.
	seemsComputed := n.Schema == nil && n.Checked.IsNull() && !n.Prior.IsNull()
	leftToProvider := n.Computed && n.Checked.IsEmpty()
	// Terraform's protocol cannot mark a block as Computed, so neither does the dynamic provider's mapping.
	isBlock := n.Traits().Type == evidence.ObjectType || n.Schema.Child(evidence.Index(0)).Is().Type == evidence.ObjectType
	isKeptBlock := isBlock && !n.Traits().Live() && n.Step.IsKey() && n.Checked.IsEmpty() && !n.Prior.IsEmpty()
	if isComputed := leftToProvider || seemsComputed || isKeptBlock; !isComputed || !asks(n) {
		return nil
	}
	f := found(ComputedKept, keepsStored).inferredIf(isKeptBlock && !leftToProvider)
	mayBeDefault := !n.Traits().Live() && !d.servesSDKv2()
	switch {
	case len(n.Traits().Defaults) > 0 && n.Traits().Live():
		// A default would have changed any other value.
		return sameDefault()
	case mayBeDefault:
		// The Plugin Framework marks a property with a default as Computed, and nearly every such boolean has one.
		f.saying("You removed this from your program, but the value stays. Either it is the default, or the provider keeps the old value.")
		f.inferredIf(true).standingIf(n.Prior.Kind() == evidence.Bool && n.Schema != nil)
	}
	// Only an import puts the resource's ID among the inputs.
	isID := n.Schema != nil && n.Schema == d.terraformID()
	mayBeImport := isID || (n.RecordedBy() == lineage.UpOrRefresh && n.Of().LooksImported())
	return f.recurring(note.RecursNo).standingIf(f.Standing || !asksAnew(n) || mayBeImport).offering(note.ActionSet)
}
