package evidence

import "strings"

// Aside is a fixed sentence that may follow a message's own. The command says some of them once for many notes, and
// takes back others that it can settle. A report has no field for them, and a provider's wrap may be of another release
// than the command, so their words are part of the report's format.
type Aside string

// The asides that the wrap writes too.
const (
	// MayBeNoEdit is said of what looks like an edit when no history tells, and MayBeEdit of a respelling in that case.
	MayBeNoEdit Aside = "If you made no edit, a refresh recorded drift or a permanent diff."
	MayBeEdit   Aside = "Or you have just edited it: a refresh overwrites the recorded inputs, so the two look alike."
	// NotInPlace is the usual reason for a replacement.
	NotInPlace Aside = "The provider cannot change it in place."
	// OptionMayReplace is said of a refresh's finding where the resource's options are not known.
	OptionMayReplace Aside = "If the resource's replaceOnChanges option covers this, `pulumi up` replaces the resource."
	// ValuesWouldTell is said of two documents that differ.
	ValuesWouldTell Aside = "`pulumi-diff-explain run --values` names the keys, unless the document is secret."
)

// The asides that only the command writes.
const (
	// MayTurnOutSame is said of a change that rests on an unknown value.
	MayTurnOutSame Aside = "If the value turns out the same, this will not happen."
	// TryTwice is said of a replacement whose only root is a plain edit.
	TryTwice Aside = "If you did not make the edit that replaces, `pulumi-diff-explain run --twice -- pulumi preview` finds values that change on every run."
	// TransformHasAHand is said of a value that a transform makes from the resource's own arguments.
	TransformHasAHand Aside = "A resource transform has a hand in this value."
	// WouldUpdateInPlace and WouldNotDiffer end a sentence that starts with the version that --against names.
	WouldUpdateInPlace Aside = "would update this in place."
	WouldNotDiffer     Aside = "does not have this diff."
)

// After returns the message with the aside at its end.
func (a Aside) After(message string) string { return message + " " + string(a) }

// In reports whether the message has the aside.
func (a Aside) In(message string) bool { return strings.Contains(message, " "+string(a)) }

// WithoutAsides returns the message with those asides taken out.
func WithoutAsides(message string, asides ...Aside) string {
	for _, a := range asides {
		message = strings.Replace(message, " "+string(a), "", 1)
	}
	return message
}
