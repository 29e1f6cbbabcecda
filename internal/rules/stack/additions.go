package stack

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// addition is one thing that state holds, and neither the program nor the state before it: a value, an element or an entry.
type addition struct {
	// names has the property's top-level name and its own.
	names  []string
	leaves []string
	value  *structpb.Value
	path   evidence.Path
	// isEntry is set for an entry of a map.
	isEntry bool
}

// additionsAt leaves out the resource's own handles, which every resource that refers to it has.
func additionsAt(own *sibling, path evidence.Path, schema *evidence.Schema) (additions []addition) {
	handles := own.handles()
	var collect func(path evidence.Path)
	collect = func(path evidence.Path) {
		value, last := valueAt(own.state, path), path[len(path)-1]
		// Without a schema an object at the top is taken for a map, which asks for more evidence.
		isMap := func(path evidence.Path) bool {
			if schema == nil {
				return len(path) == 1
			}
			return schema.At(path).Is().Type == evidence.MapType
		}
		if isMap(path) && value.GetStructValue() != nil {
			for key := range value.GetStructValue().GetFields() {
				collect(path.Append(evidence.Key(key)))
			}
			return
		}
		if value.GetListValue() != nil {
			for i := range value.GetListValue().GetValues() {
				collect(path.Append(evidence.Index(i)))
			}
			return
		}
		if value == nil || hasAlready(own.inputs, path, value) || hasAlready(own.before, path, value) {
			return
		}
		added := addition{names: []string{path.Top(), last.Key}, leaves: leavesOf(value), value: value, path: path}
		added.isEntry = last.IsKey() && len(path) > 1 && isMap(path[:len(path)-1])
		if added.isEntry {
			added.leaves = append(added.leaves, leavesOf(structpb.NewStringValue(last.Key))...)
		}
		added.leaves = slices.DeleteFunc(added.leaves, func(leaf string) bool { return slices.Contains(handles, leaf) })
		additions = append(additions, added)
	}
	collect(path)
	return additions
}

func valueAt(v *structpb.Value, path evidence.Path) *structpb.Value {
	for _, step := range path {
		elements := v.GetListValue().GetValues()
		switch {
		case step.IsKey():
			v = v.GetStructValue().GetFields()[step.Key]
		case step.Index >= 0 && step.Index < len(elements):
			v = elements[step.Index]
		default:
			return nil
		}
	}
	return v
}

// hasAlready looks for an element anywhere in its list, as a set has no order.
func hasAlready(bag *structpb.Value, path evidence.Path, value *structpb.Value) bool {
	leaves, last := leavesOf(value), len(path)-1
	if path[last].IsKey() {
		other := valueAt(bag, path)
		return other != nil && slices.Equal(leavesOf(other), leaves) && other.GetBoolValue() == value.GetBoolValue()
	}
	return slices.ContainsFunc(valueAt(bag, path[:last]).GetListValue().GetValues(), func(other *structpb.Value) bool {
		return slices.Equal(leavesOf(other), leaves)
	})
}

// lacksAnInput reports whether a whole collection in state has lost something that the program puts in it.
func (s *sibling) lacksAnInput(path evidence.Path) bool {
	wanted := valueAt(s.inputs, path)
	stored := leavesOf(valueAt(s.state, path))
	_, inList := path.OutermostList()
	isCollection := wanted.GetListValue() != nil || wanted.GetStructValue() != nil
	return isCollection && !inList && slices.ContainsFunc(leavesOf(wanted), func(leaf string) bool { return !slices.Contains(stored, leaf) })
}

// othersLike counts the other elements that the program lacks and that have an addition's values: exactly those in its
// own list, and at least those in any other, where the cloud may have merged several into one. Each needs a resource
// of its own to set it. One that sets an outbound rule does not also account for an inbound one like it.
func (s *sibling) othersLike(added addition, schema *evidence.Schema) (count int) {
	if len(added.leaves) == 0 {
		return 0
	}
	wanted := leavesOf(added.value)
	for name, list := range s.state.GetStructValue().GetFields() {
		for i, element := range list.GetListValue().GetValues() {
			path := evidence.Path{evidence.Key(name), evidence.Index(i)}
			leaves := leavesOf(element)
			isItself := len(added.path) >= len(path) && slices.Equal(added.path[:len(path)], path)
			hasValues := !slices.ContainsFunc(wanted, func(leaf string) bool { return !slices.Contains(leaves, leaf) })
			isLike := hasValues && (name != added.path.Top() || len(leaves) == len(wanted))
			if isLike && !isItself && schema.At(path[:1]).Is().Settable() && !hasAlready(s.inputs, path, element) {
				count++
			}
		}
	}
	return count
}
