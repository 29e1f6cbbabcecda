package stack

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// share is how much of an addition another resource accounts for.
type share uint8

const (
	noShare share = iota
	// possibleShare is a likeness that may be chance. The change is still drift.
	possibleShare
	// wholeShare takes the change out of drift, so a gate no longer sees it. It must not be a guess.
	wholeShare
)

// shareOf says how far a resource's values account for an addition to another, its target.
func (s *sibling) shareOf(added addition, target *sibling) share {
	// A resource that has this many of an addition's values is worth naming, even if the rest differ.
	const manyValues = 3
	set := slices.DeleteFunc(slices.Clone(added.leaves), func(leaf string) bool { return s.sets[leaf] == nil })
	isHeld := !slices.ContainsFunc(added.leaves, func(leaf string) bool { return !s.holds[leaf] })

	if len(added.leaves) == 0 {
		return s.shareOfSwitches(added, target)
	}
	switch {
	case s.setsOnlyEntry(added, target):
		return wholeShare
	case !isHeld && s.hasRangeFor(added):
		return possibleShare
	case !isHeld && len(set) < manyValues, isHeld && !s.isMoreThanChance(added, set):
		return noShare
	case isHeld && s.agreesByName(added) && s.setsNothingElse(added, target):
		return wholeShare
	default:
		return possibleShare
	}
}

// setsOnlyEntry reports whether the resource is there to put this very entry in a map of its target. It has the entry in a
// map of the same name, and all else that it has says which object it is about.
func (s *sibling) setsOnlyEntry(added addition, target *sibling) bool {
	if len(added.path) < 2 || !added.isEntry || s.id == target.id {
		return false
	}
	entry := added.path[len(added.path)-2:]
	if !proto.Equal(valueAt(s.inputs, entry), added.value) {
		return false
	}
	for name, value := range s.inputs.GetStructValue().GetFields() {
		isAddress := !slices.ContainsFunc(leavesOf(value), func(leaf string) bool { return !strings.Contains(strings.ToLower(s.id), leaf) })
		if name != entry.Top() && !isAddress && !s.isDefault(name) && !evidence.IsReserved(name) {
			return false
		}
	}
	return true
}

// hasRangeFor reports whether a number lies between two of the resource's inputs that are named after it, as a count does
// between an autoscaler's limits.
func (s *sibling) hasRangeFor(added addition) bool {
	if len(added.leaves) != 1 {
		return false
	}
	number, err := strconv.ParseFloat(added.leaves[0], 64)
	var hasLower, hasHigher bool
	for leaf, names := range s.sets {
		if limit, notNumber := strconv.ParseFloat(leaf, 64); notNumber == nil && shareAWord(added.names[1:], names) {
			hasLower, hasHigher = hasLower || limit < number, hasHigher || limit > number
		}
	}
	return err == nil && hasLower && hasHigher
}

func (s *sibling) isDefault(name string) bool {
	return slices.Contains(leavesOf(s.inputs.GetStructValue().GetFields()[evidence.DefaultsKey]), strings.ToLower(name))
}

// isMoreThanChance asks for several values, a long one, or one under a name that shares a word with the property's.
func (s *sibling) isMoreThanChance(added addition, set []string) bool {
	const longValue = 16
	if len(set) == 1 && len(added.leaves) == 1 {
		return len(set[0]) >= longValue || shareAWord(added.names, s.sets[set[0]])
	}
	return len(set) > 1
}

// agreesByName compares the fields that the addition and the resource both have. That covers what a search for values
// cannot find: a zero, a boolean, and two values in each other's places.
func (s *sibling) agreesByName(added addition) bool {
	inputs := s.inputs.GetStructValue().GetFields()
	for name, value := range added.value.GetStructValue().GetFields() {
		own, isSet := inputs[name]
		switch {
		case value.GetBoolValue() && !s.turnsOn(name):
			return false
		case isSet && isNumber(own) && isNumber(value) && own.GetNumberValue() != value.GetNumberValue():
			return false
		case own.GetBoolValue() && !value.GetBoolValue():
			return false
		}
	}
	return true
}

func isNumber(v *structpb.Value) bool {
	_, is := v.GetKind().(*structpb.Value_NumberValue)
	return is
}

// setsNothingElse reports whether each of the resource's own plain inputs is in the addition, or says where that goes.
// One that has more, such as another port, describes something else. Maps and blocks are left out: they may be its own tags.
func (s *sibling) setsNothingElse(added addition, target *sibling) bool {
	inputs := s.inputs.GetStructValue().GetFields()
	for name, value := range inputs {
		if evidence.IsReserved(name) || s.isDefault(name) || hasObject(value) {
			continue
		}
		for _, leaf := range leavesOf(value) {
			namesProperty := strings.HasPrefix(strings.ToLower(added.names[0]), leaf)
			if !slices.Contains(added.leaves, leaf) && !namesProperty && !target.isDescribedBy(leaf) {
				return false
			}
		}
	}
	return true
}

func hasObject(v *structpb.Value) bool {
	return v.GetStructValue() != nil || slices.ContainsFunc(v.GetListValue().GetValues(), hasObject)
}

// isDescribedBy reports whether a text is one of the resource's handles or of its top-level strings, such as its region.
func (s *sibling) isDescribedBy(leaf string) bool {
	for _, value := range s.state.GetStructValue().GetFields() {
		if strings.EqualFold(value.GetStringValue(), leaf) {
			return true
		}
	}
	// An address may go on to a part of the resource.
	return slices.Contains(s.handles(), leaf) || strings.HasPrefix(leaf, strings.ToLower(s.id)+"/")
}

// shareOfSwitches is for an addition with nothing but booleans and zeros. A resource with an input that is named after
// the property may have set it. It did if it turns on each switch that is on.
func (s *sibling) shareOfSwitches(added addition, target *sibling) share {
	property := added.names[0]
	isUnset := valueAt(target.inputs, evidence.Path{evidence.Key(property)}) == nil
	if !isUnset || !s.configures(property) {
		return noShare
	}
	on := switchesOn(added.value, added.names[len(added.names)-1])
	if len(on) > 0 && !slices.ContainsFunc(on, func(name string) bool { return !s.turnsOn(name) }) {
		return wholeShare
	}
	return possibleShare
}

// switchesOn names the booleans in a value that are true.
func switchesOn(v *structpb.Value, name string) (names []string) {
	if v.GetBoolValue() {
		return []string{name}
	}
	for key, field := range v.GetStructValue().GetFields() {
		names = append(names, switchesOn(field, key)...)
	}
	for _, element := range v.GetListValue().GetValues() {
		names = append(names, switchesOn(element, name)...)
	}
	return names
}

// turnsOn reports whether the resource has a switch of that name on, or sets the name as a value, as in status: Enabled.
func (s *sibling) turnsOn(name string) bool {
	return slices.Contains(slices.Concat(switchesOn(s.inputs, ""), switchesOn(s.state, "")), name) || s.sets[strings.ToLower(name)] != nil
}

// configures reports whether an input's name is a property's name and more.
func (s *sibling) configures(property string) bool {
	wanted := wordsOf(property)
	for name := range s.inputs.GetStructValue().GetFields() {
		if words := wordsOf(name); len(words) > len(wanted) && slices.Equal(words[:len(wanted)], wanted) {
			return true
		}
	}
	return false
}

func shareAWord(ours, theirs []string) bool {
	var words []string
	for _, name := range ours {
		words = append(words, wordsOf(name)...)
	}
	return slices.ContainsFunc(theirs, func(name string) bool {
		return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(words, word) })
	})
}
