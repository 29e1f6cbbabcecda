package provider

import (
	"cmp"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ApplyInconsistent is a Create or Update that stored something other than it planned.
const ApplyInconsistent note.Cause = "apply-inconsistent"

func init() {
	define(ApplyInconsistent, unit{
		Definition: finding.Definition{
			Headline: "the provider did not store what it planned",
		},
		partsAt: lineage.InApply,
		hook:    evidence.CreateHook,
	})
	applied.add(atState, needsPlan(brokenPlan))
}

func brokenPlan(w *write, n *lineage.Node) *draft {
	path := w.Schema.WithoutSetIndexes(n.Path())
	traits := n.Traits()
	faults := &w.toSettle.faults
	// Without a plan only the inputs are known, and a default or another spelling may be stored for them. What tells
	// is the value that made the diff, stored again.
	seenAtFault := !n.Of().HasPlan() && w.toSettle.stored[storedAt(n, n.Applied)]
	if telling := n.Of().HasPlan() || seenAtFault; !telling || !breaksPlan(n) {
		return nil
	}
	f := found(ApplyInconsistent, "The provider planned %s here and stored %s.", n.Lead().Shape(), contrast(w.call, n)).with(note.EffectNone).
		blaming("Have Create and Update store what they planned.")
	switch {
	case seenAtFault || faults.Overlaps(path):
		f.also("So this apply did not settle the diff, and it will come back.").recurring(note.RecursYes)
	case w.toSettle.edits.Overlaps(path) && !traits.Suppressor && !traits.StateFunc:
		f.also("So the next preview will probably show a diff here again.").recurring(note.RecursLikely)
	default:
		return f.standingIf(true)
	}
	// Only what the program sets can be made to agree with state.
	if !n.Checked.IsNull() && !n.Checked.IsDefault() {
		f.offeringState(n)
	}
	return f.advising("Run a preview, whose note on this property says how to stop it.")
}

// breaksPlan leaves out what a plan does not promise: unknowns, and in SDKv2 outputs and the line between null and zero.
func breaksPlan(n *lineage.Node) bool {
	planned, stored, traits := n.Lead(), n.Applied, n.Traits()
	isUnknownProperty := n.Parent != nil && n.IsTop() && n.Schema == nil
	mayBeOutput := traits.Computed || isUnknownProperty
	switch {
	case planned.Kind() == evidence.Unknown || n.StandsForAsset() || traits.WriteOnly:
		return false
	case traits.Origin == evidence.Framework:
		return true
	case n.Aspect == lineage.Order:
		return traits.IsOrdered()
	case planned.IsNull() && mayBeOutput:
		return false
	default:
		isBlock := traits.Type != evidence.MapType && (planned.Kind() == evidence.Object || stored.Kind() == evidence.Object)
		return isBlock || !planned.IsZero() || !stored.IsZero() || !traits.Live()
	}
}

func contrast(c *call, n *lineage.Node) string {
	respelling := respelling(c, n)
	switch {
	case respelling != "":
		return respellings[respelling]
	case n.Lead().Shape() == n.Applied.Shape():
		return "a different one"
	default:
		return n.Applied.Shape()
	}
}

// changedID finds an Update that gave the resource another ID. Terraform takes the new one, and Pulumi's Update cannot.
func changedID(w *write) *draft {
	name := cmp.Or(w.terraformID().Is().Name, idName)
	before := w.olds.GetFields()[name].GetStringValue()
	after := w.outputs.GetFields()[name].GetStringValue()
	if before == "" || before != w.id || after == "" || after == before {
		return nil
	}
	f := found(ApplyInconsistent, "The update gave the resource another ID. Pulumi keeps the old one, so a refresh may not find it, and what uses its ID is not updated.")
	return f.on(evidence.Path{evidence.Key(idName)}, note.EffectNone).
		advising("Before the next refresh, correct the resource's id with `pulumi stack export` and `pulumi stack import`. The new one is in its outputs.").
		blaming("Keep the ID in Update, or have the property that changes it force replacement.")
}
