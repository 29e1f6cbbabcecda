package repro

import (
	"maps"
	"reflect"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// shrink removes all that the note does not need.
func (m *maker) shrink() {
	m.settleOthers()
	m.leaveOutSettings()
	for _, entry := range m.now.ignored {
		without := m.now
		without.ignored = slices.DeleteFunc(slices.Clone(m.now.ignored), func(other evidence.Path) bool { return slices.Equal(other, entry) })
		m.try(without)
	}
	// One property may be needed only as long as a later one is there.
	for range 2 {
		m.shrinkAt(nil)
	}
}

// settleOthers ends the resource's other diffs, so that a fix for this one makes the replay pass.
func (m *maker) settleOthers() {
	for _, f := range m.answer.roots {
		name := f.Path.Top()
		if name == evidence.ParsePath(m.target.place).Top() || m.now.state == nil {
			continue
		}
		settled := m.now
		settled.old, settled.state = maps.Clone(settled.old), maps.Clone(settled.state)
		settled.old[name], settled.state[name] = m.answer.checked[name], m.answer.checked[name]
		m.try(settled)
	}
}

// shrinkAt removes fields or elements of a collection, many at a time at first, and then goes into those that are left.
func (m *maker) shrinkAt(path evidence.Path) {
	for size := len(m.stepsAt(path)); size > 0 && m.err == nil; size /= 2 {
		// From the end, so that a removal moves no element that is still to be tried.
		for end := len(m.stepsAt(path)); end > 0; end -= size {
			steps := m.stepsAt(path)
			steps = steps[min(max(0, end-size), len(steps)):min(end, len(steps))]
			m.changing = nil
			for _, step := range steps {
				m.changing = append(m.changing, path.Append(step))
			}
			m.try(m.now.without(path, steps))
		}
	}
	for _, step := range m.stepsAt(path) {
		m.shrinkAt(path.Append(step))
	}
}

// stepsAt returns the keys or indexes that any version of the resource has at a path.
func (m *maker) stepsAt(path evidence.Path) (steps []evidence.Step) {
	var keys []string
	length := 0
	for _, b := range m.now.bags() {
		elements, _ := path.In(b).([]any)
		keys, length = slices.AppendSeq(keys, maps.Keys(asBag(path.In(b)))), max(length, len(elements))
	}
	slices.Sort(keys)
	for _, key := range slices.DeleteFunc(slices.Compact(keys), evidence.IsReserved) {
		steps = append(steps, evidence.Key(key))
	}
	for i := range length {
		steps = append(steps, evidence.Index(i))
	}
	return steps
}

// without takes some of a collection's fields or elements out of the program, the old inputs and state alike.
func (e example) without(path evidence.Path, steps []evidence.Step) example {
	return e.withEach(func(b bag) bag {
		return asBag(edited(b, path, func(collection any) any {
			if elements, isList := collection.([]any); isList {
				return withoutElements(elements, path.In(e.program), steps)
			}
			if fields := maps.Clone(asBag(collection)); fields != nil {
				maps.DeleteFunc(fields, func(key string, _ any) bool { return slices.Contains(steps, evidence.Key(key)) })
				return fields
			}
			return collection
		}))
	})
}

// withoutElements finds each of the program's elements by its value if it can, as state may have them in another order.
func withoutElements(elements []any, ofProgram any, steps []evidence.Step) []any {
	isGone := map[int]bool{}
	for _, step := range steps {
		wanted := evidence.Path{step}.In(ofProgram)
		index := step.Index
		if !reflect.DeepEqual((evidence.Path{step}).In(elements), wanted) {
			if moved := slices.IndexFunc(elements, func(element any) bool { return reflect.DeepEqual(element, wanted) }); moved >= 0 {
				index = moved
			}
		}
		isGone[index] = true
	}
	kept := []any{}
	for i, element := range elements {
		if !isGone[i] {
			kept = append(kept, element)
		}
	}
	return kept
}
