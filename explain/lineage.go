package explain

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// stages holds one path's value at each stage:
//
//	old ┄┄ program ──Check──▶ checked ──▶ config ──┐
//	                                               ├─▶ planned
//	unrefreshed ──Read──▶ stored ──upgrade──▶ prior ┘
//
// A stage that was not observed repeats the one before it, except for planned, which stays nil.
type stages struct {
	old, program, checked, config, unrefreshed, stored, prior, planned *evidence.Value
}

const stageCount = 8

func (s *stages) all() [stageCount]**evidence.Value {
	return [...]**evidence.Value{&s.old, &s.program, &s.checked, &s.config, &s.unrefreshed, &s.stored, &s.prior, &s.planned}
}

// lineage is the history of one path.
type lineage struct {
	stages
	parent *lineage
	schema *evidence.Schema
	// step leads here in the new inputs and stateStep in the stored state. They differ for a moved element.
	step, stateStep evidence.Step

	// computed is set at and below a property that the provider may fill in.
	computed bool
	// displaced is set inside a set or a moved list element, whose outputs the plan does not carry over.
	displaced bool
	// unplanned is set below a collection that the plan left unknown because part of its input is.
	unplanned bool
	// unrecorded is set inside an element that state has and the old inputs lack.
	unrecorded bool
	// refreshed is set where a refresh in another process seems to have overwritten the old inputs.
	refreshed bool
	// duplicate is set for a set's element that equals an earlier one.
	duplicate bool
}

func (l *lineage) traits() *evidence.Traits { return l.schema.Is() }

func (l *lineage) pathBy(step func(*lineage) evidence.Step) evidence.Path {
	path := make(evidence.Path, 0, 4)
	for ; l.parent != nil; l = l.parent {
		path = append(path, step(l))
	}
	slices.Reverse(path)
	return path
}

func (l *lineage) path() evidence.Path {
	return l.pathBy(func(l *lineage) evidence.Step { return l.step })
}

func (l *lineage) statePath() evidence.Path {
	return l.pathBy(func(l *lineage) evidence.Step { return l.stateStep })
}

// agrees reports whether state already holds what the program asks for.
func (l *lineage) agrees() bool { return evidence.Same(l.config, l.prior, l.schema) }

// isField reports whether the path ends in an object's attribute, as far as is known.
func (l *lineage) isField() bool { return l.parent.traits().Type == evidence.ObjectType }

func (l *lineage) child(step evidence.Step) *lineage {
	child := &lineage{
		parent: l, schema: l.schema.Child(step), step: step, stateStep: step,
		displaced: l.displaced, unplanned: l.unplanned || l.planned.Kind() == evidence.Unknown, unrecorded: l.unrecorded,
		refreshed: l.refreshed,
	}
	child.computed = child.traits().Computed || l.computed && l.checked.IsNull()
	return child
}

// walk follows a lineage down to the narrowest paths at which its stages can be compared, and judges those.
func (d *diff) walk(l *lineage) {
	d.matchShapes(l)
	l.refreshed = l.refreshed || !d.sawRead && l.showsRefresh()
	switch {
	case l.parent == nil || d.splits(l, evidence.Object) || d.splitsUnset(l):
		for _, key := range evidence.Keys(l.checked, l.prior, l.planned, l.program, l.old) {
			child := l.child(evidence.Key(key))
			from := l.all()
			for i, stage := range child.all() {
				*stage = (*from[i]).Field(key)
			}
			if !d.hasProgram && child.checked.IsDefault() {
				child.program = nil
			}
			d.walk(child)
		}
	case l.checked.Len() > 0 && d.base(l).Len() > 0 && d.splits(l, evidence.List):
		d.walkElements(l)
	default:
		d.judge(l)
	}
}

// showsRefresh looks for the signs that an SDKv2 refresh leaves in the old inputs. It removes an object's
// __defaults once that is empty, and it writes nulls, which Check does not.
func (l *lineage) showsRefresh() bool {
	lostDefaults := func(old, checked *evidence.Value) bool {
		return old.Kind() == evidence.Object && !old.ListsDefaults() && checked.ListsDefaults()
	}
	return lostDefaults(l.old, l.checked) || lostDefaults(l.old.Index(0), l.checked.Index(0)) ||
		l.old != nil && l.old.IsNull() && l.parent.checked.ListsDefaults()
}

// base is what the new inputs are compared with: state or, for a provider that keeps no inputs in state, the old inputs.
func (d *diff) base(l *lineage) *evidence.Value {
	if d.plan == nil && l.prior.IsNull() && (l.parent.parent == nil || l.parent.prior.IsNull()) && d.answer.changes && d.answer.namesBelow(l.path()) {
		return l.old
	}
	return l.prior
}

func (d *diff) splits(l *lineage, kind evidence.Kind) bool {
	if l.checked.Kind() != kind || d.base(l).Kind() != kind {
		return false
	}
	if l.planned.Kind() == evidence.Unknown {
		return l.checked.ContainsUnknown()
	}
	return d.plan == nil || l.unplanned || l.planned.Kind() == kind
}

// splitsUnset reports whether to name the keys of an object that the program never set.
func (d *diff) splitsUnset(l *lineage) bool {
	if !d.answer.changes || !l.step.IsKey() || !l.checked.IsNull() || !l.old.IsNull() || l.prior.Kind() != evidence.Object || l.prior.Len() == 0 {
		return false
	}
	removableMap := l.traits().Type == evidence.MapType && !l.computed
	if d.plan == nil {
		return removableMap || d.answer.namesBelow(l.path())
	}
	return !evidence.Equal(l.prior, l.planned, l.schema) &&
		(l.planned.Kind() == evidence.Object || removableMap && l.planned.IsNull())
}

// matchShapes undoes the bridge's tolerance for a lone value in place of a list, and the reverse.
func (d *diff) matchShapes(l *lineage) {
	traits := l.traits()
	isList := traits.Type == evidence.ListType || traits.Type == evidence.SetType
	if traits.Wrappers > 0 && !isList && l.stored.Kind() == evidence.List && d.answer.changes {
		d.add(l, reshapedState())
	}
	for _, stage := range l.all() {
		switch v := *stage; {
		case traits.Wrappers > 0 && !isList && v.Kind() == evidence.List && v.Len() <= 1:
			*stage = v.Index(0)
		case isList && (v.IsScalar() || v.Kind() == evidence.Object):
			*stage = v.InList()
		}
	}
	// The bridge turns an asset into a file name or a hash that no other stage can be compared with.
	if l.checked.Kind() == evidence.Asset {
		l.config = l.checked
	}
}
