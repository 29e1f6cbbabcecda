package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// These conditions are shared by the rules for a path that stays as it is although its inputs differ from state.

// asksAnew reports whether the user has just edited a path that is held back. Inputs that an import has just written,
// or that Check supplied, are nobody's edit.
func (s *subject) asksAnew(n *lineage.Node) bool {
	return n.HeldBack() && n.Edited() && n.RecordedBy() != lineage.Import && !n.Defaulted()
}

// asks reports whether the program, newly or still, asks for something other than what the provider keeps.
func (s *subject) asks(n *lineage.Node) bool {
	if !n.HeldBack() || n.Defaulted() || bothZero(n) {
		return false
	}
	return !n.Checked.IsNull() || s.asksAnew(n)
}

func bothZero(n *lineage.Node) bool { return n.Checked.IsZero() && n.Prior.IsZero() }

// neverInState reports whether state is not expected to hold the input, and no edit of it is lost. Only the live schema
// says what is write-only, so without it any input that state lacks may be. Such a value goes out with any update,
// and a refresh drops it from the old inputs.
func (s *subject) neverInState(n *lineage.Node) bool {
	if mayBeWriteOnly := n.Traits().WriteOnly || !s.schema.Is().Live() && n.Prior.IsNull() && n.Step.IsKey(); mayBeWriteOnly {
		return !s.asksAnew(n) || n.Of().Answer.Changes || n.MayBeRefresh()
	}
	return !s.asksAnew(n) && n.Checked.Kind() == evidence.Asset
}
