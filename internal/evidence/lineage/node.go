package lineage

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Aspect is what about a path a [Node] stands for.
type Aspect uint8

// The aspects.
const (
	// Content is a value that the walk does not split further.
	Content Aspect = iota
	// Order is a list whose elements stand in another order in the two stages that are compared.
	Order
	// Shape is a list in state where the schema now has a single value.
	Shape
)

// Node is the lineage of one path.
type Node struct {
	Stages
	Aspect Aspect
	Parent *Node
	Schema *evidence.Schema
	// Step leads here in the walk's leading stage, and stateStep in the stored state. They differ for a moved element.
	Step, stateStep evidence.Step

	// Computed is set at and below a property that the provider may fill in.
	Computed bool
	// Displaced is set inside a set or a moved list element, whose outputs the plan does not carry over.
	Displaced bool
	// Unplanned is set below a collection that the plan left unknown because part of its input is.
	Unplanned bool
	// Duplicate is set for a set's element that equals an earlier one.
	Duplicate bool
	// OrderEdited is set on an [Order] node whose old inputs have another order than the new.
	OrderEdited bool
	// Leftover is set for an element that the leading stage lacks. Its index is state's, or with Former the one that it
	// had in the old inputs.
	Leftover, Former bool
	// unrecorded is set inside an element that state has and the old inputs lack.
	unrecorded bool

	walk *walk
	// path is set once it has been asked for.
	path evidence.Path
}

// Of returns the resource that the node is part of.
func (n *Node) Of() *Resource { return n.walk.Resource }

// Traits returns what the schema says of the path.
func (n *Node) Traits() *evidence.Traits { return n.Schema.Is() }

// Lead returns the value of the stage that the walk follows.
func (n *Node) Lead() *evidence.Value { return n.at(n.walk.lead) }

// Base returns the value of the stage that the walk holds the lead against.
func (n *Node) Base() *evidence.Value { return n.at(n.walk.base) }

// Promise returns the value of the stage that is [Resource.Promised], or what a new resource would get in place of none.
func (n *Node) Promise() *evidence.Value { return cmp.Or(n.FreshValue(), n.at(n.Of().Promised())) }

// Path has the indexes of the leading stage, except for a [Node.Leftover]. It is shared, and must not be changed.
func (n *Node) Path() evidence.Path {
	if n.path == nil {
		n.path = n.pathBy(func(n *Node) evidence.Step { return n.Step })
	}
	return n.path
}

// StatePath has the indexes of the stored state, and -1 for an element that is not there.
func (n *Node) StatePath() evidence.Path {
	return n.pathBy(func(n *Node) evidence.Step { return n.stateStep })
}

func (n *Node) pathBy(step func(*Node) evidence.Step) evidence.Path {
	depth := 0
	for above := n.Parent; above != nil; above = above.Parent {
		depth++
	}
	path := make(evidence.Path, depth)
	for i := range slices.Backward(path) {
		path[i], n = step(n), n.Parent
	}
	return path
}

// Place is a fingerprint of the path without its indexes.
func (n *Node) Place() (place uint64) {
	for ; n.Parent != nil; n = n.Parent {
		place = n.Step.MixKey(place)
	}
	return place
}

// IsTop reports whether the path is a top-level property.
func (n *Node) IsTop() bool { return n.Parent.Parent == nil }

// Top returns the node of the top-level property that the path is in.
func (n *Node) Top() *Node {
	for !n.IsTop() {
		n = n.Parent
	}
	return n
}

// IsField reports whether the path ends in an object's attribute, as far as is known.
func (n *Node) IsField() bool { return n.Parent.Traits().Type == evidence.ObjectType }

func (n *Node) child(step evidence.Step) *Node {
	child := &Node{
		Parent: n, Schema: n.Schema.Child(step), Step: step, stateStep: step, walk: n.walk,
		Displaced: n.Displaced, Unplanned: n.Unplanned || n.Planned.Kind() == evidence.Unknown, unrecorded: n.unrecorded,
	}
	insideUnsetOutput := n.Computed && n.Checked.IsNull()
	child.Computed = child.Traits().Computed || insideUnsetOutput
	return child
}

func (n *Node) as(aspect Aspect) *Node {
	other := *n
	other.Aspect = aspect
	return &other
}
