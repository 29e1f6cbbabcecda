package repro

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/samples"
)

// use is one place at which the example has a string, a number or a map's key.
type use struct {
	// path is the map's, for a key.
	path  evidence.Path
	value any
	isKey bool
}

// isSafe is true of what we made up, and of what says nothing.
func (m *maker) isSafe(value any) bool {
	switch value {
	case nil, true, false, "true", "false", "", 0.0, "0", plugin.UnknownStringValue:
		return true
	default:
		return m.safe[value]
	}
}

// nextGroup returns the uses that must get their stand-ins together, or none when all is safe. Those are the values of one
// property, whose relation may be the fault, and then every other use of any of them.
func (m *maker) nextGroup() (group []use) {
	var uses []use
	rewriter{m.Schema, func(path evidence.Path, value any, isKey bool) any {
		if !m.isSafe(value) {
			uses = append(uses, use{path, value, isKey})
		}
		return value
	}}.example(m.now)

	property := func(u use) string { return fmt.Sprint(m.placeOf(u.path), u.isKey) }
	properties, values := map[string]bool{}, map[any]bool{}
	for known := -1; known < len(group); {
		known = len(group)
		uses = slices.DeleteFunc(uses, func(u use) bool {
			belongs := len(group) == 0 || properties[property(u)] || values[u.value]
			if belongs {
				group, properties[property(u)], values[u.value] = append(group, u), true, true
			}
			return belongs
		})
	}
	return group
}

// valuesOf returns a group's distinct values, sorted, so that their stand-ins can keep their order.
func valuesOf(group []use) (values []any) {
	for _, u := range group {
		values = append(values, u.value)
	}
	slices.SortFunc(values, func(a, b any) int {
		x, _ := a.(float64)
		y, _ := b.(float64)
		return cmp.Or(cmp.Compare(x, y), strings.Compare(fmt.Sprintf("%T %[1]v", a), fmt.Sprintf("%T %[1]v", b)))
	})
	return slices.Compact(values)
}

// disguise returns an error that names the first property whose real value cannot be done without.
func (m *maker) disguise() error {
	for group := m.nextGroup(); group != nil && m.err == nil; group = m.nextGroup() {
		m.changing = []evidence.Path{group[0].path}
		if m.replace(group) || (m.setInProgram(group) && m.replace(group)) || m.replaceAnyAlone(group) {
			continue
		}
		var places []string
		for _, u := range group {
			places = append(places, m.placeOf(u.path).String())
		}
		switch {
		case m.hasSecret(group):
			return fmt.Errorf("the diff needs the real value of %s, which may be secret", places[0])
		case !m.AllowsValues:
			return fmt.Errorf("the diff needs the real value of %s. If that may be public, add --values", places[0])
		}
		m.markSafe(valuesOf(group))
		m.report.RealValues = slices.Compact(slices.Sorted(slices.Values(append(m.report.RealValues, places...))))
	}
	return nil
}

func (m *maker) hasSecret(group []use) bool {
	return slices.ContainsFunc(group, func(u use) bool { return m.IsSecret(u.path, u.value) })
}

// replaceAnyAlone is for a group in which only some values are needed. It reports whether it made one safe.
func (m *maker) replaceAnyAlone(group []use) bool {
	values := valuesOf(group)
	return len(values) > 1 && slices.ContainsFunc(values, func(value any) bool {
		return m.replace(slices.DeleteFunc(slices.Clone(group), func(u use) bool { return u.value != value }))
	})
}

func (m *maker) markSafe(values []any) {
	for _, value := range values {
		m.safe[value] = true
	}
}

// replace reports whether the group is safe afterwards. It prefers stand-ins that also leave the note's words as they are.
func (m *maker) replace(group []use) bool {
	values, isSecret := valuesOf(group), m.hasSecret(group)
	var rejections []string
	var fallback []any
	for standIns := range m.standIns.candidates(values, isSecret, &rejections) {
		candidate := m.substituted(values, standIns)
		a := m.ask(candidate)
		rejections = append(rejections, a.rejections...)
		if !m.isSame(a) {
			continue
		}
		if saysTheSame(m.find(a, m.target), m.find(m.answer, m.target)) {
			m.now, m.answer = candidate, a
			m.markSafe(standIns)
			return true
		}
		if fallback == nil {
			fallback = standIns
		}
	}
	switch {
	case !isSecret && m.areConstants(group, rejections):
		m.markSafe(values)
	case fallback != nil && m.try(m.substituted(values, fallback)):
		m.markSafe(fallback)
	default:
		return false
	}
	return true
}

func saysTheSame(a, b *finding.Finding) bool {
	return slices.EqualFunc(a.Remarks, b.Remarks, func(x, y finding.Remark) bool { return x.Format == y.Format })
}

func (m *maker) substituted(values, standIns []any) example {
	standInOf := map[any]any{}
	for i, value := range values {
		standInOf[value] = standIns[i]
	}
	return rewriter{m.Schema, func(_ evidence.Path, value any, _ bool) any { return cmp.Or(standInOf[value], value) }}.example(m.now)
}

// areConstants is true if the provider itself lists each of the group's values: in its schema, or as a choice in a
// validator's answer to a request that did not have them. A validator may also know the provider's settings.
func (m *maker) areConstants(group []use, rejections []string) bool {
	listed := slices.DeleteFunc(samples.ChoicesIn(strings.Join(rejections, "\n")), m.isInSettings)
	for _, u := range group {
		listed = append(listed, m.Provider.Constants(m.token(), u.path)...)
	}
	return !slices.ContainsFunc(group, func(u use) bool {
		return !slices.ContainsFunc(listed, func(word string) bool { return strings.EqualFold(word, fmt.Sprint(u.value)) })
	})
}

// setInProgram has the program give the values that it leaves to a default. Another value in state alone would be a diff.
func (m *maker) setInProgram(group []use) (isSet bool) {
	for _, u := range group {
		e, last := m.now, len(u.path)-1
		isOnlyInState := u.path.In(e.state) != nil && u.path.In(e.program) == nil
		if u.isKey || !u.path[last].IsKey() || !isOnlyInState || !m.Schema.At(u.path).Is().Settable() {
			continue
		}
		set := func(parent any) any {
			fields := maps.Clone(asBag(parent))
			if fields == nil {
				return parent
			}
			fields[u.path[last].Key] = u.value
			return fields
		}
		e.program, e.old = asBag(edited(e.program, u.path[:last], set)), asBag(edited(e.old, u.path[:last], set))
		isSet = (u.path.In(e.program) != nil && m.try(e)) || isSet
	}
	return isSet
}
