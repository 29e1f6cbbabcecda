package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// StateOmitted is an input that the provider did not store.
const StateOmitted note.Cause = "state-omitted"

func init() {
	define(StateOmitted, unit{
		Definition: finding.Definition{
			Traits: finding.BlamesState,
		},
		partsAt:           lineage.InState,
		hook:              evidence.ReadHook,
		inDynamicProvider: "Return it in `outs` from your provider's `create` and `update` methods. The `diff` method gets those as the old values.",
	})
	valueChanges.add(atState, needsPlan(omittedFromState))
	inputRead.add(atState, omittedInput)
}

func omittedFromState(d *diff, n *lineage.Node) *draft {
	if !rewritesState(n) || !n.Prior.IsEmpty() {
		return nil
	}
	if n.IsBlock() && n.Checked.IsZero() {
		return blameState(d, n, omittedBlock(d, n))
	}
	if n.JustRead() {
		f := blameState(d, n, found(StateOmitted, "Your program sets this, but state has no value for it.").offering(note.ActionApply))
		if !n.Traits().Sensitive {
			// The value may be in force all the same.
			f.offering(note.ActionRemove).Offer(note.ActionRemove).Risk = note.RiskDiscardsValue
		}
		return f.adding(mayBeDrift("It was removed outside Pulumi, or the cloud never reports it."))
	}
	f := found(StateOmitted, "Your program sets this, but the provider did not store it.").recurring(note.RecursLikely)
	if other := storedUnder(n); other != "" {
		f.also("State has the same value under %s.", other)
	} else if !n.Traits().Sensitive {
		f.also("The setting may not be in effect.").offering(note.ActionRemove)
	}
	return blameState(d, n, f.blaming("Store it in Create, Update and Read, and keep the prior value when the API does not return it."))
}

// storedUnder names another top-level property in which only state has the program's value, or returns "". A name
// further down may be part of a secret.
func storedUnder(n *lineage.Node) string {
	// Looking through every sibling for each would be quadratic in a large object.
	const mostSiblings = 200
	says := !n.Checked.IsZero() && n.Checked.Kind() != evidence.Bool
	if !says || !n.IsTop() || n.Parent.Prior.Len() > mostSiblings {
		return ""
	}
	for _, key := range evidence.Keys(n.Parent.Prior) {
		if key != idName && n.Parent.Checked.Field(key).IsNull() && evidence.Same(n.Checked, n.Parent.Prior.Field(key), n.Schema) {
			return key
		}
	}
	return ""
}

// omittedBlock explains a block that says nothing, and that the program can do without unless a default brings it back.
func omittedBlock(d *diff, n *lineage.Node) *draft {
	const writeBack = "In Read, store the block even if its fields are empty or zero."
	f := found(StateOmitted, "The provider does not store this block, because all of its fields are empty or zero.").recurring(note.RecursLikely).offering(note.ActionRemove)
	inSchema := slices.ContainsFunc(n.Traits().Defaults, func(source evidence.Default) bool { return source.Terraform }) && d.kind() == sdkv2
	hidden := hiddenDefault(d.call, d.exp, n)
	switch {
	case inSchema || hidden == yes:
		return f.also("If you remove it, the provider adds it back as a default.").also(blockDefault).
			blaming(dropBlockDefault + " " + writeBack).causedIn(evidence.DefaultHook)
	case hidden == open:
		f.also("Removing it helps only if it has no default.")
	}
	return f.blaming(writeBack)
}

func omittedInput(_ *call, n *lineage.Node) *draft {
	if !n.Base().IsEmpty() {
		return nil
	}
	return overwritten(StateOmitted, "nothing")
}
