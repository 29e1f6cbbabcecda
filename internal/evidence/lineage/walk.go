package lineage

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// walk goes down a resource, following the values of one stage and pairing every other stage's with them.
type walk struct {
	*Resource
	lead, base Stage
	reach      reach
	visit      func(*Node)
}

// reach is which paths a walk visits.
type reach uint8

const (
	// everyValue is the narrowest paths at which the stages of a Diff can be compared, equal or not.
	everyValue reach = iota
	// differences is the narrowest paths at which the lead and the base are not the same.
	differences
	// everyProperty is each attribute that a program may set in each object of the lead, whether or not it is set.
	everyProperty
)

// Walk visits the narrowest paths at which a Diff's new inputs can be held against state.
func (r *Resource) Walk(visit func(*Node)) {
	(&walk{Resource: r, lead: Checked, base: Prior, reach: everyValue, visit: visit}).start()
}

// Compare visits the narrowest paths at which two stages differ.
func (r *Resource) Compare(lead, base Stage, visit func(*Node)) {
	(&walk{Resource: r, lead: lead, base: base, reach: differences, visit: visit}).start()
}

// Properties visits each attribute that a program may set, in each object of one stage, before those inside it.
func (r *Resource) Properties(lead Stage, visit func(*Node)) {
	(&walk{Resource: r, lead: lead, base: lead, reach: everyProperty, visit: visit}).start()
}

// Differences is [Resource.Compare] for two values alone, which are each node's lead and base.
func Differences(a, b *evidence.Value, schema *evidence.Schema, visit func(*Node)) {
	(&Resource{Root: Stages{Checked: a, Old: b}, Schema: schema}).Compare(Checked, Old, visit)
}

func (w *walk) start() { w.descend(&Node{Stages: w.Root, Schema: w.Schema, walk: w}) }

func (w *walk) descend(n *Node) {
	if wasList := matchShapes(n); wasList && w.reach == everyValue && w.Answer.Changes {
		w.visit(n.as(Shape))
	}
	switch {
	case w.splitsObject(n):
		for _, key := range w.keys(n) {
			w.descendField(n, key)
		}
	case w.splitsList(n):
		w.descendElements(n)
	case w.reach == everyValue, w.reach == differences && !evidence.Same(n.Lead(), n.Base(), n.Schema):
		w.visit(n)
	}
}

func (w *walk) keys(n *Node) (keys []string) {
	switch w.reach {
	case everyValue:
		return evidence.Keys(n.Checked, n.Prior, n.Planned, n.Program, n.Old)
	case differences:
		return evidence.Keys(n.Lead(), n.Base())
	default:
		for _, field := range n.Schema.Properties().All {
			if field.Settable() {
				keys = append(keys, field.Name)
			}
		}
		return keys
	}
}

func (w *walk) descendField(n *Node, key string) {
	child, from := n.child(evidence.Key(key)), n.all()
	for i, stage := range child.all() {
		*stage = (*from[i]).Field(key)
	}
	if !w.HasProgram && child.Checked.IsDefault() {
		child.Program = nil
	}
	if w.reach == everyProperty {
		w.visit(child)
	}
	w.descend(child)
}

func (w *walk) splitsObject(n *Node) bool {
	// Told apart, the two spellings would be a lost entry and an extra one, whose fixes together leave both.
	mayBeMap := n.Parent != nil && n.Traits().Type != evidence.ObjectType
	if mayBeMap && w.reach != everyProperty && evidence.RespellsAKey(n.Lead(), n.Base()) {
		return false
	}
	if w.reach == everyValue && (n.Parent == nil || w.splitsUnset(n)) {
		return true
	}
	gainsKeys := n.Traits().Type == evidence.MapType && n.Lead().IsNull() && n.Base().Kind() == evidence.Object && n.Base().Len() > 0
	refreshAddsKeys := w.lead == Unrefreshed && gainsKeys
	return refreshAddsKeys || w.splits(n, evidence.Object)
}

func (w *walk) splitsList(n *Node) bool {
	if n.Lead().Len() == 0 || w.against(n).Len() == 0 || !w.splits(n, evidence.List) {
		return false
	}
	// Aligning is the costly part, and most lists are equal.
	return w.reach != differences || !evidence.Equal(n.Lead(), n.Base(), n.Schema)
}

func (w *walk) splits(n *Node, kind evidence.Kind) bool {
	switch {
	case n.Lead().Kind() != kind || w.against(n).Kind() != kind:
		return false
	case w.reach != everyValue || !w.hasPlan:
		return true
	case n.Planned.Kind() == evidence.Unknown:
		return n.Checked.ContainsUnknown()
	default:
		return n.Unplanned || n.Planned.Kind() == kind
	}
}

// against is the base or, for a provider that keeps no inputs in state and names paths inside them, the old inputs.
func (w *walk) against(n *Node) *evidence.Value {
	if w.reach != everyValue || w.hasPlan || !w.Answer.Changes || !n.Prior.IsNull() {
		return n.Base()
	}
	propertyIsAbsent := n.IsTop() || n.Parent.Prior.IsNull()
	if propertyIsAbsent && w.Answer.namesBelow(n.Path()) {
		return n.Old
	}
	return n.Prior
}

// splitsUnset reports whether to name the keys of an object that only state has.
func (w *walk) splitsUnset(n *Node) bool {
	onlyInState := n.Step.IsKey() && n.Checked.IsNull() && n.Old.IsNull() && n.Prior.Kind() == evidence.Object && n.Prior.Len() > 0
	if !w.Answer.Changes || !onlyInState {
		return false
	}
	removableMap := n.Traits().Type == evidence.MapType && !n.Computed
	if !w.hasPlan {
		return removableMap || w.Answer.namesBelow(n.Path())
	}
	removed := removableMap && n.Planned.IsNull()
	return (n.Planned.Kind() == evidence.Object || removed) && !evidence.Equal(n.Prior, n.Planned, n.Schema)
}

// matchShapes undoes the bridge's tolerance for a lone value in place of a list, and the reverse. It reports
// whether state had a list where the schema has a single value.
func matchShapes(n *Node) (storedList bool) {
	traits := n.Traits()
	isList := traits.Type == evidence.ListType || traits.Type == evidence.SetType
	isSingle := traits.Wrappers > 0 && !isList
	storedList = isSingle && n.Stored.Kind() == evidence.List
	for _, stage := range n.all() {
		v := *stage
		switch {
		case isSingle && v.Kind() == evidence.List && v.Len() <= 1:
			*stage = v.Index(0)
		case isList && (v.IsScalar() || v.Kind() == evidence.Object):
			*stage = v.InList()
		}
	}
	// The bridge turns an asset into a file name or a hash that no other stage can be compared with.
	if n.Checked.Kind() == evidence.Asset {
		n.Config = n.Checked
	}
	return storedList
}
