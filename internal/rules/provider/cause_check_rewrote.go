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
				note.ActionApply: "if the new value is acceptable, run `{command}`",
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
	what := "replaces your program's value"
	switch {
	case n.Program.IsNull():
		what = "sets this, which your program leaves unset"
	case n.Checked.IsNull():
		what = "removes your program's value"
	}
	f := found(CheckRewrote, "While checking the inputs the provider %s. The result differs from what %s.", what, recorderOf(n))
	if n.Program.IsNull() && !n.Old.IsNull() {
		f.also("If you have just removed it from your program, that is why.")
	}
	hook := d.terms("the PreCheckCallback or Transform", "the PreCheckCallback", "Check")
	return f.inferredIf(!unedited).offering(note.ActionApply, note.ActionIgnoreChanges).blaming("Have " + hook + " leave existing resources as they are.")
}

func undoneByCheck(_ *diff, n *lineage.Node) *draft {
	if n.Program.IsNull() || !n.Rewritten() {
		return nil
	}
	return found(CheckRewrote, "While checking the inputs the provider replaces your program's value, and the result matches state.").standingIf(true)
}
