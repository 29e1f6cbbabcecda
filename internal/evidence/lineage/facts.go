package lineage

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Agrees reports whether state already holds what the program asks for.
func (n *Node) Agrees() bool { return evidence.Same(n.Config, n.Prior, n.Schema) }

// Edited reports whether the new inputs differ from the recorded ones. A default that no longer applies is no edit.
func (n *Node) Edited() bool {
	lapsedDefault := n.Checked.IsNull() && n.Old.IsDefault()
	return n.Of().HasOld() && !lapsedDefault && !evidence.Equal(n.Old, n.Checked, n.Schema)
}

// Changes reports whether the path takes part in the provider's diff. The plan tells exactly. The answer may
// name only an enclosing path, and then every difference under that is taken to count.
func (n *Node) Changes() bool {
	r := n.Of()
	switch {
	case !r.Answer.Changes:
		return false
	case n.Aspect == Shape:
		return true
	case n.Aspect == Content && n.Duplicate:
		return false
	case n.Aspect == Content && n.Unplanned:
		return n.Checked.ContainsUnknown() || n.Edited()
	case r.isPlanFromPreview && r.Answer.Leaves(n.Path()):
		// A migration or a transform may make the planned value differ from the stored one.
		return false
	case r.hasPlan:
		return !evidence.Equal(n.Prior, n.Planned, n.Schema)
	case n.Aspect == Order:
		return r.Answer.All.Overlaps(n.Path())
	case n.Agrees() && !n.Edited():
		return false
	case n.Agrees() && r.Schema != nil && !r.Answer.All.Has(n.Path()):
		// A bridged provider never looks at the old inputs.
		return false
	case n.HasItsDefault() && !r.Answer.All.Has(n.Path()):
		return false
	case n.Computed && n.Checked.IsNull():
		return r.Answer.All.HasAtOrBelow(n.Path())
	default:
		return r.Answer.All.Overlaps(n.Path())
	}
}

// FreshValue returns what a new resource would get at a path that the inputs leave unset, or nil if that is not known.
func (n *Node) FreshValue() *evidence.Value {
	fresh := n.Of().Fresh.At(n.Path())
	if !n.Checked.IsNull() || n.Leftover || n.Displaced || fresh.ContainsUnknown() {
		return nil
	}
	return fresh
}

// HasItsDefault reports whether state holds what a new resource would get at a path that the inputs leave unset.
func (n *Node) HasItsDefault() bool {
	return !n.FreshValue().IsNull() && evidence.Same(n.FreshValue(), n.Prior, n.Schema)
}

// OnlyEnclosed reports whether all that says the path changes is an answer which names a path above it.
func (n *Node) OnlyEnclosed() bool {
	return !n.Of().hasPlan && !n.Edited() && !n.Of().Answer.All.HasAtOrBelow(n.Path())
}

// ChangedByPlanAlone reports whether a path that changes is known to do so although state agrees with the inputs.
func (n *Node) ChangedByPlanAlone() bool { return n.Of().hasPlan && n.Agrees() }

// HeldBack reports whether a path that does not change has known inputs that differ from state.
func (n *Node) HeldBack() bool {
	return !n.Agrees() && n.Checked.Kind() != evidence.Unknown && !n.Unplanned
}

// Defaulted reports whether Check supplied the value as a default. The Plugin Framework bridge keeps no list of
// them, so there it takes a value that the program lacks and the bridge has a default for.
func (n *Node) Defaulted() bool {
	if n.Checked.IsDefault() {
		return true
	}
	return n.Program.IsNull() && !n.Checked.IsNull() && !n.Parent.Checked.ListsDefaults() &&
		slices.ContainsFunc(n.Traits().Defaults, func(source evidence.Default) bool { return !source.Terraform })
}

// HadDefault reports whether the old inputs left the path to a default: its own, or that of a path above it.
func (n *Node) HadDefault() bool {
	return n != nil && n.Old.IsNull() && (len(n.Traits().Defaults) > 0 || n.Parent.HadDefault())
}

// Rewritten reports whether Check returned something other than the program's value, defaults and conversions aside.
func (n *Node) Rewritten() bool {
	switch {
	case !n.Of().HasProgram:
		return false
	case n.Program.IsNull():
		return !n.Checked.IsEmpty() && !n.Defaulted()
	default:
		return !evidence.Survives(n.Program, n.Checked, n.Schema)
	}
}

// Resizes reports whether the path adds or removes an entry of a list, or of a map outside the Plugin Framework.
// SDKv2 diffs the count as well.
func (n *Node) Resizes() bool {
	switch {
	case n.Checked.IsNull() == n.Prior.IsNull():
		return false
	case !n.Step.IsKey():
		return true
	}
	// Without a schema, an object that lists no defaults is more likely a map than a block.
	looksLikeMap := n.Schema == nil && !n.IsTop() && !n.Parent.Checked.ListsDefaults()
	return (n.Parent.Traits().Type == evidence.MapType || looksLikeMap) && n.Traits().Origin != evidence.Framework
}

// IsOutput reports whether the schema says that no program can set the path.
func (n *Node) IsOutput() bool {
	for ; n.Parent != nil; n = n.Parent {
		notInSchema := n.Schema == nil && n.IsField()
		if notInSchema || !n.Traits().Settable() {
			return true
		}
	}
	return false
}

// IsForceNew reports whether the schema marks the path, or one above it, as ForceNew. The Plugin Framework's never does.
func (n *Node) IsForceNew() bool {
	return n != nil && (n.Traits().ForceNew || n.Parent.IsForceNew())
}

// MayReplace reports whether a change here may replace the resource, for all that the schema says. Only SDKv2 tells,
// and a mapping is known to be of SDKv2 only if something in it is ForceNew.
func (n *Node) MayReplace() bool {
	root := n.Of().Schema
	tells := root.Is().Origin == evidence.SDKv2 || slices.ContainsFunc(root.Properties().All, func(field *evidence.Schema) bool { return field.ForceNew })
	// A set's element that changes is removed and added, with every ForceNew field in it.
	set, inSet := root.OutermostSet(n.Path())
	if inSet && holdsForceNew(root.At(set), n.Of().Root.Stored.At(set)) {
		return true
	}
	return !tells || n.IsForceNew() || holdsForceNew(n.Schema, n.Checked) || holdsForceNew(n.Schema, n.State())
}

// holdsForceNew reports whether a value has something in it that is ForceNew.
func holdsForceNew(schema *evidence.Schema, v *evidence.Value) bool {
	if schema == nil || v.IsNull() {
		return false
	}
	for _, key := range evidence.Keys(v) {
		if holdsForceNew(schema.Child(evidence.Key(key)), v.Field(key)) {
			return true
		}
	}
	return schema.ForceNew || slices.ContainsFunc(v.Elements(), func(element *evidence.Value) bool { return holdsForceNew(schema.Element, element) })
}

// IsRead reports whether the walk is that of a refresh's Read.
func (n *Node) IsRead() bool { return n.walk.lead == Unrefreshed }

// State returns what state holds once the call is over.
func (n *Node) State() *evidence.Value {
	if n.walk.base == Applied {
		return n.Applied
	}
	return n.Stored
}

// SharedPath is the nearest path, at or above this one, that means the same in the program and in state. That is the
// whole of a set, and of a list in which the element has moved, comes or goes.
func (n *Node) SharedPath() evidence.Path {
	shared := n
	for at := n; at.Parent != nil; at = at.Parent {
		keepsIndex := at.walk.lead == Checked && !at.Displaced && at.Checked != nil && at.State() != nil
		if !at.Step.IsKey() && !keepsIndex {
			shared = at.Parent
		}
	}
	return shared.Path()
}

// StandsForAsset reports whether one of the compared values is an asset, and the other the file name or hash made from it.
func (n *Node) StandsForAsset() bool {
	return (n.Lead().Kind() == evidence.Asset) != (n.Base().Kind() == evidence.Asset)
}
