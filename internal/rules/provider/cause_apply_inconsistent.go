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
	f := found(ApplyInconsistent, "The provider planned %s but stored %s.", n.Lead().Shape(), contrast(w.call, n)).with(note.EffectNone).
		blaming("Have Create and Update store what they planned.")
	switch {
	case seenAtFault || faults.Overlaps(path):
		f.also("The diff will come back.").recurring(note.RecursYes)
	case w.toSettle.edits.Overlaps(path) && !traits.Suppressor && !traits.StateFunc:
		f.also("The next preview will probably show a diff again.").recurring(note.RecursLikely)
	default:
		return f.standingIf(true)
	}
	// Only what the program sets can be made to agree with state.
	if !n.Checked.IsNull() && !n.Checked.IsDefault() {
		f.offeringState(n)
	}
	return f.advising("Run a preview. Its note on this property says how to stop the diff.")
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
	f := found(ApplyInconsistent, "The update changed the resource's ID, but Pulumi keeps the old one. "+
		"A refresh may not find the resource, and other resources still get the old ID.")
	return f.on(evidence.Path{evidence.Key(idName)}, note.EffectNone).
		advising("Before you refresh, correct the id with `pulumi stack export` and `pulumi stack import`. The new ID is in the resource's outputs.").
		blaming("Keep the ID in Update, or make the property that changes it force a replacement.")
}
