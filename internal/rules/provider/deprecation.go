package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
)

func init() { addRevision(completing, linkToSuccessor) }

// linkToSuccessor makes one note of a value that the program moves from a deprecated property to another beside it. No
// schema says which that is. It is taken to be the one that is newly set to the same value, or to a part of it.
func linkToSuccessor(d *diff, f *draft) {
	n := f.at
	isEdit := func(f *draft) bool {
		return f.Cause == InputChanged && f.Changes() && f.root == nil && f.at != nil && f.at.Step.IsKey()
	}
	if !isEdit(f) || !n.Traits().Deprecated || !n.Checked.IsNull() {
		return
	}
	added := slices.DeleteFunc(slices.Clone(d.findings), func(other *draft) bool {
		return !isEdit(other) || other.at.Parent != n.Parent || !other.at.Old.IsNull() || !holdsSame(other.at.Checked, n.Old)
	})
	if len(added) != 1 {
		return
	}

	successor := added[0]
	if successor.Replaces() {
		f.Effect, f.forcing = successor.Effect, successor.forcing
	}
	f.saying("You moved this value to %s because this property is deprecated, but the provider treats that as a change.", attributeName(d.Schema, successor.Path))
	f.refined("deprecated").successor = successor
	if f.Replaces() {
		f.advising("To keep the resource, keep using the deprecated property, and ask the provider's author for a migration.")
	}
	f.blaming("Migrate state from the deprecated property to its successor, or plan the move as no change.")
	successor.followFrom(f).Remarks = []finding.Remark{finding.Say("This replaces the deprecated property.")}
}

func holdsSame(a, b *evidence.Value) bool {
	aBefore, aAfter := evidence.Extends(a, b)
	bBefore, bAfter := evidence.Extends(b, a)
	return evidence.Same(a, b, nil) || aBefore || aAfter || bBefore || bAfter
}
