package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// CheckRewrote is an input that the provider's Check changed.
const CheckRewrote Cause = "check-rewrote"

var checkRewrote = unit{
	cause:   CheckRewrote,
	traits:  copies | follows | isHooksDoing,
	partsAt: lineage.InCheck,
	hook:    evidence.CheckHook,
	phrases: phrases{
		ActionApply: "if the new value is acceptable, run `pulumi up`",
	},
	rules: []rule{
		{on: valueChanges, at: atCheck, find: rewrittenByCheck},
		{on: valueStays, at: atLast, find: undoneByCheck},
	},
}

func rewrittenByCheck(s *subject, n *lineage.Node) *finding {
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
	f := found(CheckRewrote, "While checking the inputs the provider "+what+
		". The result differs from what "+recorderOf(n)+".")
	if n.Program.IsNull() && !n.Old.IsNull() {
		f.also("If you have just removed it from your program, that is why.")
	}
	hook := s.terms("the PreCheckCallback or Transform", "the PreCheckCallback", "Check")
	return f.inferredIf(!unedited).offering(ActionApply, ActionIgnoreChanges).blaming("Have " + hook + " leave existing resources as they are.")
}

func undoneByCheck(_ *subject, n *lineage.Node) *finding {
	if n.Program.IsNull() || !n.Rewritten() {
		return nil
	}
	return found(CheckRewrote, "While checking the inputs the provider replaces your program's value, and the result matches state.").standingIf(true)
}
