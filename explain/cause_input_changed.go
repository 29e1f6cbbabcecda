package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// InputChanged is an input that differs from the recorded one.
const InputChanged Cause = "input-changed"

var inputChanged = unit{
	cause:  InputChanged,
	traits: isEdit,
	rules: []rule{
		{on: valueChanges, at: atEdit, find: editedInput},
		{on: orderChanges, at: atEdit, find: editedOrder},
	},
}

// isEdited reports whether an edit accounts for a change. It takes a refresh that left no sign for one.
func isEdited(n *lineage.Node) bool {
	return n.Edited() && !n.MayBeRefresh() && !n.ChangedByPlanAlone()
}

func editedInput(s *subject, n *lineage.Node) *finding {
	if !isEdited(n) {
		return nil
	}
	recorder := "the last up or refresh recorded"
	if s.operation == OperationImport {
		recorder = "the import read from the cloud"
	}
	var f *finding
	switch {
	case n.Old.IsNull():
		f = found(InputChanged, "Your program sets this, and "+recorder+" no value for it.")
	case n.Checked.IsNull():
		f = found(InputChanged, "Your program does not set this, and "+recorder+" a value for it.")
		if today := s.todaysDefault(n.Traits()); today.Source != "" {
			f.also("It goes back to " + today.describe(n.Traits()) + ".")
		}
	default:
		f = found(InputChanged, "Your program's value differs from what "+recorder+".").withDocuments(s.documents.Compare(n.Checked, n.Old))
	}
	if f.recurring(RecursNo); n.Rewritten() {
		f.also("The provider also rewrites this input, so the difference may be its own.").inferredIf(true).recurring(RecursUnknown).ambiguous = true
	}
	if evidence.Conversion(n.Program, n.Config) == evidence.Truncated {
		f.also("Its fraction is cut off, as the provider takes an integer.")
	}
	if n.Traits().StateFunc {
		f.also(stateHoldsResult)
	}
	return f
}

func editedOrder(_ *subject, n *lineage.Node) *finding {
	if !n.OrderEdited || n.Refreshed {
		return nil
	}
	return found(InputChanged, "Your program lists these in another order than the last up or refresh recorded.").recurring(RecursNo)
}
