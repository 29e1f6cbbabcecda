package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// StateExtra is something that state holds and the program never set.
const StateExtra note.Cause = "state-extra"

func init() {
	define(StateExtra, unit{
		Definition: finding.Definition{
			Traits: finding.BlamesState | finding.MayBeOutside,
			Phrases: finding.Phrases{
				note.ActionMatchState: "to keep it, set {values}",
				note.ActionApply:      "to remove it, run `{command}`",
			},
		},
		partsAt: lineage.InState,
		hook:    evidence.ReadHook,
	})
	valueChanges.add(atState, needsPlan(extraInState))
}

func extraInState(d *diff, n *lineage.Node) *draft {
	if n.Fate() != lineage.Dropped {
		return nil
	}
	plans := "removes it."
	if !n.Of().HasPlan() && !n.Leftover && n.Parent.Traits().Type != evidence.MapType && n.Prior.IsScalar() {
		plans = "removes it or resets it to the default."
	}
	f := found(StateExtra, "State has this value but your program does not, so the update %s", plans).withIndex(n)
	providerFix := "If the cloud adds it, leave it out in Read."
	if n.IsField() && d.kind() != notBridged {
		providerFix = "If the cloud sets it, mark it Computed as well as Optional."
	}
	blameState(d, n, f.offering(note.ActionMatchState, note.ActionApply).blaming(providerFix))
	// A lone value that an update does not send is filled in again. A list can be sent without it.
	if isCollection := n.Prior.Kind() == evidence.List || n.Leftover; isCollection && f.Recurs == note.RecursLikely && d.wasNeverUpdated() {
		f.also("The cloud added it when the resource was created, and may add it again.").recurring(note.RecursUnknown)
	}
	return f
}
