package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// CheckRewrote is an input that the provider's Check changed.
const CheckRewrote note.Cause = "check-rewrote"

func init() {
	define(CheckRewrote, unit{
		Definition: finding.Definition{
			Traits: finding.Copies | finding.Follows | finding.IsHooksDoing,
			Phrases: finding.Phrases{
				note.ActionApply: "to accept the new value, run `{command}`",
			},
		},
		partsAt: lineage.InCheck,
		hook:    evidence.CheckHook,
	})
	valueChanges.add(atCheck, rewrittenByCheck)
	valueStays.add(atLast, undoneByCheck)
}

func rewrittenByCheck(d *diff, n *lineage.Node) *draft {
	if !n.Rewritten() || !n.Edited() || n.NulledByRefresh() {
		return nil
	}
	// The recorded input is what the callback made of the program last time, so an edit hides behind it.
	unedited := n.Program.IsNull() || evidence.Same(n.Old, n.Program, n.Schema)
	if !unedited && !evidence.Derives(n.Old, n.Program) {
		return nil
	}
	what := "rewrites your value"
	switch {
	case n.Program.IsNull():
		what = "sets this property itself"
	case n.Checked.IsNull():
		what = "removes your value"
	}
	f := found(CheckRewrote, "The provider %s when it checks the inputs, and the result differs from what %s.", what, recorderOf(n))
	if n.Program.IsNull() && !n.Old.IsNull() {
		f.also("You may also have just removed it from your program.")
	}
	hook := d.terms("the PreCheckCallback or Transform", "the PreCheckCallback", "Check")
	return f.inferredIf(!unedited).offering(note.ActionApply, note.ActionIgnoreChanges).blaming("Make " + hook + " leave existing resources unchanged.")
}

func undoneByCheck(_ *diff, n *lineage.Node) *draft {
	if n.Program.IsNull() || !n.Rewritten() {
		return nil
	}
	return found(CheckRewrote, "The provider rewrites your value when it checks the inputs, and the result matches state.").standingIf(true)
}
