package lineage

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// RecordedBy returns the operation that wrote the path's old input.
func (n *Node) RecordedBy() Recorder {
	if r := n.Of(); n.Parent == nil || !r.Unsure[n.Top().Step.Key] {
		return r.Recorder
	}
	return UpOrRefresh
}

// MayBeRefresh reports whether what looks like an edit could be a refresh that overwrote the old inputs. That copies
// state over the inputs that exist, a list's by position. It drops those that state lacks, and adds none.
func (n *Node) MayBeRefresh() bool {
	state := n.Unrefreshed
	switch {
	case n.RecordedBy() != UpOrRefresh:
		return false
	case n.HasStateFunc() && (n.Traits().StateFunc || n.Parent.Checked.ListsDefaults()):
		// Only the SDKv2 bridge spares such an input. The dynamic provider does not know that it is one.
		return false
	case n.Aspect == Order:
		return evidence.Survives(n.Old, state, n.Schema) || n.Traits().MayBeSet
	case n.Checked.IsNull():
		// A stranger may have taken the place of the program's element, but then the list is no longer for it.
		return n.Leftover && n.Parent.Old.Len() <= n.Parent.Checked.Len()
	case n.unrecorded:
		return true
	case n.Old.IsNull():
		return state.IsNull()
	case n.Old.Kind() == evidence.Object || n.Old.Kind() == evidence.List:
		return n.Old.IsEmpty() == state.IsEmpty()
	default:
		return evidence.Same(n.Old, state, n.Schema)
	}
}

// NulledByRefresh reports whether the old inputs have an explicit null, or an empty string, where the program has a
// value. An SDKv2 refresh writes one for what it did not find. Check never writes the first, and few programs the second.
func (n *Node) NulledByRefresh() bool {
	isBlank := n.Old.IsNull() || n.Old.IsEmptyText()
	return n.Old != nil && isBlank && n.Parent.Checked.ListsDefaults() && n.MayBeRefresh()
}

// JustRead reports whether a refresh since the last up is known to have changed the path in state.
func (n *Node) JustRead() bool { return !evidence.SameContent(n.Unrefreshed, n.Stored, n.Schema) }

// AsApplied reports whether state is known to hold what the last up stored there. Had that up only passed over what a
// refresh read, the old inputs would show it, unless the program does not set the path.
func (n *Node) AsApplied() bool {
	mayHaveLeft := n.Of().MayHaveLeft
	return n.RecordedBy() == Up && !n.JustRead() && (!n.Checked.IsNull() || mayHaveLeft == nil || !mayHaveLeft(n.Path()))
}

// WasLeftByUp reports whether an up with the path's present input has left state as it is. Without a history only an input
// shows that: a refresh or an import would have copied state over it.
func (n *Node) WasLeftByUp() bool {
	isEdited := n.Edited()
	if n.Aspect == Order {
		isEdited = n.OrderEdited
	}
	if isEdited || !n.Of().HasOld() || n.JustRead() {
		return false
	}
	return n.AsApplied() || (n.RecordedBy() == UpOrRefresh && !n.Checked.IsNull())
}

// LooksImported reports whether the old inputs have every value of state that a program may set, and several of them
// are the provider's to fill in and not in the program. An import leaves them so, and hardly any program does.
func (r *Resource) LooksImported() bool {
	filledIn := 0
	for _, field := range r.Schema.Properties().All {
		old := r.Root.Old.Field(field.Name)
		switch {
		case !field.Computed || !field.Settable() || r.Root.Stored.Field(field.Name).IsZero() || len(field.Defaults) > 0:
		case old.IsNull():
			return false
		case r.Root.Checked.Field(field.Name).IsNull():
			filledIn++
		}
	}
	return filledIn > 1
}
