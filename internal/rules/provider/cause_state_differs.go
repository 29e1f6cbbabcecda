package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// StateDiffers is an unchanged input for which state holds another value.
const StateDiffers note.Cause = "state-differs"

func init() {
	define(StateDiffers, unit{
		Definition: finding.Definition{
			Traits: finding.BlamesState | finding.MayBeOutside,
			Phrases: finding.Phrases{
				note.ActionMatchState: "to keep it, set {values}",
				note.ActionApply:      "if it was changed outside Pulumi, run `{command}` to restore your value",
			},
		},
		partsAt: lineage.InState,
		hook:    evidence.ReadHook,
	})
	valueChanges.add(atState, needsPlan(otherInState))
	orderChanges.add(atPlan, needsPlan(reorderedByRefresh))
	inputRead.add(atLast, otherInput)
}

func otherInState(d *diff, n *lineage.Node) *draft {
	if !rewritesState(n) || n.Prior.IsEmpty() {
		return nil
	}
	if isPermanent(d.call, n) && n.Prior.IsScalar() && d.hadEarlier(n.Path(), n.Prior) {
		return neverApplied()
	}
	f := foundWith(StateDiffers, mayBeDrift("State has a different value from your program. Either the cloud rewrote it, or it was changed outside Pulumi."))
	if n.JustRead() || isPermanent(d.call, n) {
		f.saying("State has a different value from your program.")
	}
	f.withExtension(n.Wanted(), n.Prior)
	f.offering(note.ActionMatchState, note.ActionApply).blaming("If the API rewrites the value, treat the two as equal or keep the program's value in Read.")
	if givesUpValue(d, n) {
		f.Offer(note.ActionMatchState).Risk = note.RiskDiscardsValue
	}
	relation := compareDocuments(d.call, f, n.Wanted(), n.Prior)
	if relation == evidence.SecondAdds {
		f.Recurs = note.RecursLikely
	}
	if n.Displaced && n.Parent.Parent.Traits().Type == evidence.SetType {
		f.also("Because of this field, the provider sees a different element of the set.")
	}
	return blameState(d, n, f.withDocuments(relation))
}

// givesUpValue reports whether state's value says something else than the program's, and not only more or the same.
func givesUpValue(d *diff, n *lineage.Node) bool {
	addsBefore, addsAfter := evidence.Extends(n.Prior, n.Wanted())
	return !n.Checked.IsZero() && !n.Checked.IsDefault() && !addsBefore && !addsAfter && !mayMeanSame(d.call, n.Wanted(), n.Prior)
}

func neverApplied() *draft {
	f := found(StateDiffers, "You edited this value and ran `pulumi up`, but state still has the old one.")
	f.Offers = []finding.Offer{{Action: note.ActionMatchState, Risk: note.RiskDiscardsValue}}
	return f.refined("not-applied").recurring(note.RecursLikely).
		also("The provider or the cloud silently ignores the change.").
		blaming("Apply the change in Update, or make it force a replacement.").causedIn(evidence.UpdateHook)
}

// reorderedByRefresh is no respelling: the order of rules is what they mean, and the provider does not forgive it.
func reorderedByRefresh(d *diff, n *lineage.Node) *draft {
	if !n.JustRead() {
		return nil
	}
	return blameState(d, n, found(StateDiffers, "State has the same items in a different order.").offering(note.ActionMatchState, note.ActionApply))
}

func otherInput(*call, *lineage.Node) *draft { return overwritten(StateDiffers, "a different value") }
