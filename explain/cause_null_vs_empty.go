package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// NullVsEmpty is null told apart from empty or zero.
const NullVsEmpty Cause = "null-vs-empty"

var nullVsEmpty = unit{
	cause:   NullVsEmpty,
	traits:  blamesState | follows,
	partsAt: lineage.InState,
	hook:    evidence.ReadHook,
	rules: []rule{
		{on: valueChanges, at: atSpelling, find: nullAgainstEmpty, needsPlan: true},
		{on: valueStays, at: atSpelling, find: emptyEdit, needsPlan: true},
		{on: stateRead, at: atConversion, find: emptyRead},
		{on: inputRead, at: atSpelling, find: emptiedInput},
	},
}

func nullAgainstEmpty(s *subject, n *lineage.Node) *finding {
	switch n.Fate() {
	case lineage.Nulled:
		return toldApart(n)
	case lineage.Blurred:
		f := found(NullVsEmpty, "When a resource changes, the provider's plan swaps null and empty in parts that stay as they are.")
		f.alone = func() *finding { return toldApart(n).inferredIf(!n.Of().HasPlan()) }
		return f.doubted(true)
	case lineage.Written:
		// A zero in a map or a list is an entry, which state either has or has not.
		isEntry := n.Wanted().IsScalar() && n.Schema != nil && !n.IsField()
		if !n.IsBlock() && !isEntry && n.Wanted().IsZero() && n.Prior.IsZero() {
			return s.blameState(n, toldApart(n))
		}
	}
	return nil
}

func toldApart(n *lineage.Node) *finding {
	if n.Checked.IsNull() && n.Prior.IsNull() {
		return found(NullVsEmpty, "Neither your program nor state has a value here, and the provider plans "+emptiness(n.Planned)+".").
			blaming("Have Create, Update and Read store what the plan has.")
	}
	f := found(NullVsEmpty, "Your program has "+emptiness(n.Checked)+" here and state has "+emptiness(n.Prior)+", and the provider tells the two apart.")
	if n.Prior.IsNull() {
		f.offering(ActionRemove)
	} else {
		f.offering(ActionMatchState)
	}
	return f.recurring(RecursLikely).offering(ActionIgnoreChanges).blaming("Have Create, Update and Read store null or empty as the program gave it.")
}

func emptyEdit(s *subject, n *lineage.Node) *finding {
	if !bothZero(n) || !s.asksAnew(n) || n.Checked.IsNull() || n.Old != nil && n.MayBeRefresh() {
		return nil
	}
	return found(NullVsEmpty, "Your program now has "+emptiness(n.Checked)+" here and state has "+emptiness(n.Prior)+
		". The provider takes them for the same, so the edit does nothing.")
}

func emptyRead(_ *subject, n *lineage.Node) *finding {
	if !n.Lead().IsZero() || !n.Base().IsZero() {
		return nil
	}
	f := found(NullVsEmpty, "State had "+emptiness(n.Lead())+" and the refresh read "+emptiness(n.Base())+". That is not a change in the cloud.")
	return f.with(EffectNone).recurring(RecursNo).standingIf(true)
}

func emptiedInput(_ *subject, n *lineage.Node) *finding {
	if !n.Lead().IsEmpty() || !n.Base().IsEmpty() {
		return nil
	}
	return overwritten(NullVsEmpty, n.Base().Shape())
}
