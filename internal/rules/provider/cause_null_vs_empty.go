package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// NullVsEmpty is null told apart from empty or zero.
const NullVsEmpty note.Cause = "null-vs-empty"

func init() {
	define(NullVsEmpty, unit{
		Definition: finding.Definition{Traits: finding.BlamesState | finding.Follows},
		partsAt:    lineage.InState,
		hook:       evidence.ReadHook,
	})
	valueChanges.add(atEmptiness, needsPlan(nullAgainstEmpty))
	valueStays.add(atEmptiness, needsPlan(emptyEdit))
	stateRead.add(atConversion, emptyRead)
	inputRead.add(atEmptiness, emptiedInput)
}

func nullAgainstEmpty(d *diff, n *lineage.Node) *draft {
	switch n.Fate() {
	case lineage.Nulled:
		return toldApart(n)
	case lineage.Blurred:
		f := found(NullVsEmpty, "The provider swaps null and empty values here whenever the resource changes.")
		f.alone = func() *draft { return toldApart(n).inferredIf(!n.Of().HasPlan()) }
		return f.doubted(true)
	case lineage.Written:
		// A zero in a map or a list is an entry, which state either has or has not.
		isEntry := n.Wanted().IsScalar() && n.Schema != nil && !n.IsField()
		if !n.IsBlock() && !isEntry && n.Wanted().IsZero() && n.Prior.IsZero() {
			return blameState(d, n, toldApart(n))
		}
	}
	return nil
}

func toldApart(n *lineage.Node) *draft {
	if n.Checked.IsNull() && n.Prior.IsNull() {
		return found(NullVsEmpty, "Neither your program nor state has a value here, but the provider plans %s.", emptiness(n.Planned)).
			blaming("Store the planned value in Create, Update and Read.")
	}
	f := found(NullVsEmpty, "Your program has %s and state has %s. The provider treats that as a change.",
		emptiness(n.Checked), emptiness(n.Prior))
	if n.Prior.IsNull() {
		f.offering(note.ActionRemove)
	} else {
		f.offering(note.ActionMatchState)
	}
	return f.recurring(note.RecursLikely).offering(note.ActionIgnoreChanges).blaming("In Create, Update and Read, store null or empty as the program gave it.")
}

func emptyEdit(_ *diff, n *lineage.Node) *draft {
	if !bothZero(n) || !asksAnew(n) || n.Checked.IsNull() {
		return nil
	}
	if n.Old != nil && n.MayBeRefresh() {
		return nil
	}
	return found(NullVsEmpty, "Your program now has %s and state has %s. The provider treats them as equal, so your edit has no effect.",
		emptiness(n.Checked), emptiness(n.Prior))
}

func emptyRead(_ *call, n *lineage.Node) *draft {
	if !n.Lead().IsZero() || !n.Base().IsZero() {
		return nil
	}
	f := found(NullVsEmpty, "State had %s and the refresh read %s. Nothing changed in the cloud.", emptiness(n.Lead()), emptiness(n.Base()))
	return f.with(note.EffectNone).recurring(note.RecursNo).standingIf(true)
}

func emptiedInput(_ *call, n *lineage.Node) *draft {
	if !n.Lead().IsEmpty() || !n.Base().IsEmpty() {
		return nil
	}
	return overwritten(NullVsEmpty, n.Base().Shape())
}
