package lineage

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Fate is what the provider means to do at a path that changes.
type Fate uint8

// The fates. Only [Written] and [Overridden] are of a path that the inputs set.
const (
	// Unseen is a change of which nothing more is known.
	Unseen Fate = iota
	// Written puts the inputs' value in the place of state's.
	Written
	// Overridden plans something other than the inputs' value.
	Overridden
	// Recomputed leaves an output to be worked out again.
	Recomputed
	// Dropped removes what only state has.
	Dropped
	// Blurred swaps null and zero, as SDKv2 does in the rest of whatever changes anyway.
	Blurred
	// Nulled plans null for state's zero, in a provider that tells the two apart.
	Nulled
	// Filled plans a value of the provider's own.
	Filled
)

// Fate is read from the plan or, less surely, from the answer. The node must be one that [Node.Changes].
func (n *Node) Fate() Fate {
	hasPlan := n.Of().hasPlan
	switch {
	case n.Checked.Kind() == evidence.Asset:
		return Unseen
	case !n.Checked.IsNull() && hasPlan && n.overridden():
		return Overridden
	case !n.Checked.IsNull():
		return Written
	case hasPlan:
		return n.plannedFate()
	default:
		return n.answeredFate()
	}
}

func (n *Node) overridden() bool {
	if n.HasStateFunc() {
		return false
	}
	emptied := n.Planned.IsEmpty() && !n.Config.IsZero()
	replaced := n.Config.IsScalar() && !evidence.Survives(n.Config, n.Planned, n.Schema)
	return n.Agrees() || n.Planned.Kind() == evidence.Unknown || emptied || replaced
}

func (n *Node) plannedFate() Fate {
	blockOfZeros := n.Prior.IsZero() && n.Prior.Kind() == evidence.Object && n.Prior.Len() > 0
	switch {
	case n.Planned.Kind() == evidence.Unknown, n.Computed && n.Displaced:
		return Recomputed
	case blockOfZeros && n.Planned.IsZero() && !n.Computed:
		return Dropped
	case n.Blurs() && (n.Prior.IsNull() || n.Planned.IsNull()):
		return Blurred
	case n.Prior.IsZero() && n.Planned.IsNull():
		return Nulled
	case n.Planned.IsZero() && !n.Computed:
		return Dropped
	default:
		return Filled
	}
}

// answeredFate goes by the answer alone, which shows a removal but not what else is planned.
func (n *Node) answeredFate() Fate {
	answer, path := &n.Of().Answer, n.Path()
	_, removed := answer.removed.Above(path)
	isNamedWithoutSchema := n.Schema == nil && answer.All.Has(path)
	mayBeOutput := n.Computed || isNamedWithoutSchema
	zeroScalar := n.Prior.IsZero() && n.Prior.Kind() != evidence.Object
	switch {
	case !n.Of().HasOld():
		return Unseen
	case !removed && mayBeOutput:
		return Recomputed
	case n.Computed:
		return Unseen
	case zeroScalar || n.Prior.IsEmpty():
		return Blurred
	default:
		return Dropped
	}
}

// Blurs reports whether SDKv2 plans one kind of nothing for another.
func (n *Node) Blurs() bool {
	return n.Of().legacyPlan && n.Prior.IsZero() && n.Planned.IsZero()
}

// HasStateFunc goes by the live schema or by SDKv2's plan, in which nothing else can put a new string in the place of
// one that the program sets, unless the property is Computed.
func (n *Node) HasStateFunc() bool {
	if traits := n.Traits(); traits.Live() || !n.Of().legacyPlan || traits.Computed {
		return traits.StateFunc
	}
	strings := n.Config.Kind() == evidence.String && n.Planned.Kind() == evidence.String && !n.Planned.IsEmpty()
	return strings && !evidence.Equal(n.Planned, n.Config, nil) && !evidence.Equal(n.Planned, n.Prior, nil)
}

// PlansDefault reports whether SDKv2 plans a value that only a default can have given: CustomizeDiff may set none
// but Computed properties. A zero may be its mere word for null.
func (n *Node) PlansDefault() bool {
	planned := n.FreshValue()
	if n.Of().legacyPlan {
		planned = n.Planned
	}
	return n.IsField() && !n.Computed && n.Config.IsNull() && planned.IsScalar() && !planned.IsZero()
}

// Wanted is the value that a [Written] path is compared with state as: under a StateFunc, that function's result.
func (n *Node) Wanted() *evidence.Value {
	if n.Of().hasPlan && n.HasStateFunc() {
		return n.Planned
	}
	return n.Config
}

// IsBlock reports whether the wanted value is an object with fields, and not a map. Without a schema that is a guess.
func (n *Node) IsBlock() bool {
	wanted := n.Wanted()
	if wanted.Kind() != evidence.Object || n.Traits().Type == evidence.MapType {
		return false
	}
	return n.Schema != nil || wanted.Len() > 0 || wanted.ListsDefaults()
}
