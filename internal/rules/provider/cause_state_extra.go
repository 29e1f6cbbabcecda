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
				note.ActionMatchState: "if it should stay, write {paths} " + finding.AsInState,
				note.ActionApply:      "if it should go, run `{command}`",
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
	plans := "remove it."
	if !n.Of().HasPlan() && !n.Leftover && n.Parent.Traits().Type != evidence.MapType && n.Prior.IsScalar() {
		plans = "remove it, or to put its default back."
	}
	f := found(StateExtra, "State holds this although your program does not set it, so the provider plans to %s", plans).withIndex(n)
	providerFix := "If the cloud adds it, have Read leave it out."
	if n.IsField() && d.kind() != notBridged {
		providerFix = "If the cloud fills it in, mark it Computed as well as Optional."
	}
	blameState(d, n, f.offering(note.ActionMatchState, note.ActionApply).blaming(providerFix))
	// A lone value that an update does not send is filled in again. A list can be sent without it.
	if isCollection := n.Prior.Kind() == evidence.List || n.Leftover; isCollection && f.Recurs == note.RecursLikely && d.wasNeverUpdated() {
		f.also("That up created the resource, so one update may still remove this.").recurring(note.RecursUnknown)
	}
	return f
}
