package finding

import (
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/internal/note"
)

// Definition is what code outside a cause's own file needs to know of it.
type Definition struct {
	Traits Trait
	// Phrases word the cause's fixes, where that differs from the usual.
	Phrases Phrases
	// Headline, if set, opens a warning whose first note has this cause.
	Headline string
	// WhenCut, if set, takes the place of an [Edit] remark whose path is cut short at a secret.
	WhenCut string
}

var definitions = map[note.Cause]Definition{}

// Define makes a cause known. The cause's own file calls it, from init.
func Define(cause note.Cause, definition Definition) { definitions[cause] = definition }

// Defined returns the causes of the rules that this program links, sorted.
func Defined() []note.Cause { return slices.Sorted(maps.Keys(definitions)) }

// DefinitionOf is empty for a cause that is not known, such as one of a later release.
func DefinitionOf(cause note.Cause) Definition { return definitions[cause] }

// Trait is what attribution, proof, advice and rendering need to know of a cause.
type Trait uint16

// The traits.
const (
	// IsEdit is a change that the program asks for. Other paths may be copies of it, and no fix may undo it.
	IsEdit Trait = 1 << iota
	// BlamesState is a diff that the program's standing still does not explain.
	BlamesState
	// ByPlan is the provider's own doing in its plan, so any other root is a likelier start for a knock-on.
	ByPlan
	// Copies marks a value that the provider may have copied from an edit.
	Copies
	// Follows marks a cause that a knock-on can have in its own right, and not only by standing next to its root.
	Follows
	// Derived is a change that no edit of its own path can put right, and DerivedIfUnset one where the program has no value.
	Derived
	DerivedIfUnset
	// StirsOutputs is an edit that the Plugin Framework takes back only after it has marked the outputs unknown.
	StirsOutputs
	// FromOutside is a change that was made in the cloud, and MayBeOutside one that might have been.
	FromOutside
	MayBeOutside
	// FromElsewhere is a change that another resource, or one of the provider's settings, brings.
	FromElsewhere
	// MeantToIgnore is a diff that the user has already tried to hide.
	MeantToIgnore
	// WrapsDetail makes a replacement of a change whose own cause is in the detail.
	WrapsDetail
	// IsHooksDoing is a cause whose hook is worth naming even where the provider is not at fault.
	IsHooksDoing
	// SaysNothing is no cause at all, so nothing can prove it.
	SaysNothing
)

// Is reports whether the cause has any of the traits.
func (d Definition) Is(traits Trait) bool { return d.Traits&traits != 0 }

// Is reports whether the finding's cause has any of the traits.
func (f *Finding) Is(traits Trait) bool { return definitions[f.Cause].Is(traits) }

// OwnCause is the cause of the change itself, also where an option has made a replacement of it.
func (f *Finding) OwnCause() note.Cause {
	if f.Is(WrapsDetail) {
		return note.Cause(f.Detail)
	}
	return f.Cause
}

// IsAsked reports whether the user asked for the change, whatever its cause is called.
func (f *Finding) IsAsked() bool {
	return f.Circumstances.Asked || definitions[f.OwnCause()].Is(IsEdit)
}
