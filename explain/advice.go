package explain

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// offer is a fix that a rule proposes. Whether it is given, in which place and at what risk is for [advise] to say.
type offer struct {
	action  Action
	command string
	// risk is set by a rule that knows better than [advise].
	risk  Risk
	tried bool
	// path is what the fix acts on, if that is not the finding's own.
	path evidence.Path
	// departs is set when the fix gives the cloud another value than it has.
	departs bool
	// holdsEdit is set when the user has edited something at or below its path.
	holdsEdit bool
	// coversMore is set when its path also covers a value that the program sets and that is not at fault.
	coversMore bool
	// given is the fix of a note that is advised on again.
	given *Fix
}

// circumstances is what the rules of advice ask about a note.
type circumstances struct {
	// asked is set for a change that the user made, and mayBeAsked where that cannot be told.
	asked, mayBeAsked bool
	// replaced is set when anything replaces the resource, and permanent when applying would not end this diff.
	replaced, permanent bool
	// meant is set when the program's value says something.
	meant bool
	// mayReplace is set unless a change to the path is known to be made in place.
	mayReplace bool
	// applying is the risk of `pulumi up` for the whole resource.
	applying Risk
	// futile holds the actions that cannot work here.
	futile []Action
}

// advise enforces the rules of advice. It returns the offers that may be given, best first, with their risks.
// It works in the slice that it is given. Given its own result, it changes nothing.
func advise(offers []offer, c circumstances) []offer {
	offers = slices.DeleteFunc(offers, c.forbids)
	for i := range offers {
		offers[i].risk = cmp.Or(offers[i].risk, c.riskOf(offers[i]))
	}
	// What hides changes comes last, and before it what can destroy something.
	risks := []Risk{RiskDeletes, RiskReplaces, RiskHidesChanges}
	slices.SortStableFunc(offers, func(a, b offer) int { return slices.Index(risks, a.risk) - slices.Index(risks, b.risk) })

	// A resource that is being replaced needs a way to avoid that, and not another way to get there.
	if c.replaced {
		offers = slices.DeleteFunc(offers, func(o offer) bool { return o.risk == RiskReplaces })
	}
	for len(offers) > 0 && c.mayNotLead(offers[0]) {
		hasSecond := len(offers) > 1 && offers[1].action != ActionIgnoreChanges && !c.mayNotLead(offers[1])
		if hasSecond {
			offers[0], offers[1] = offers[1], offers[0]
		} else {
			offers = offers[1:]
		}
	}
	return offers
}

func (c circumstances) forbids(o offer) bool {
	takesBack := o.action == ActionMatchState || o.action == ActionRemove || o.action == ActionIgnoreChanges
	switch {
	case slices.Contains(c.futile, o.action):
		return true
	case o.action == ActionReplace:
		// If the resource has a fixed name, the create fails or the delete removes the new object.
		return true
	case takesBack && (c.asked || o.holdsEdit):
		// An edit gets no fix that undoes it, not even one that is aimed at its neighbour.
		return true
	case o.action == ActionIgnoreChanges:
		return c.mayBeAsked || o.coversMore
	case o.action == ActionApply:
		return c.replaced || c.permanent
	default:
		return false
	}
}

func (c circumstances) riskOf(o offer) Risk {
	switch {
	case o.action == ActionIgnoreChanges:
		return RiskHidesChanges
	case o.departs && c.mayReplace:
		return RiskReplaces
	case o.action == ActionApply:
		return c.applying
	default:
		return ""
	}
}

// mayNotLead reports whether an offer is too costly, or too weak, to be the first fix.
func (c circumstances) mayNotLead(o offer) bool {
	switch o.action {
	case ActionRemove:
		return c.meant
	case ActionSet:
		return c.permanent
	case ActionApply:
		return o.risk == RiskReplaces
	default:
		return false
	}
}

// restoringMayReplace is the advice when the only fix that is left would be an update that may replace the resource.
const restoringMayReplace = "`pulumi up` may replace the resource to put your value back. Run `pulumi preview` first, or undo the change outside Pulumi."

// circumstancesOf is what a note itself tells. replaced says whether anything replaces its resource.
func circumstancesOf(note *Note, replaced bool) circumstances {
	comesBack := note.Recurs == RecursLikely || note.Recurs == RecursYes
	isDiff := note.Effect == EffectUpdate || note.Effect == EffectReplace
	return circumstances{asked: note.ownCause().has(isEdit), replaced: replaced, permanent: comesBack && isDiff, mayReplace: note.Effect == EffectReplace}
}

// ownCause is the cause of the change itself, also where an option has made a replacement of it.
func (n *Note) ownCause() Cause {
	if n.Cause.has(wrapsDetail) {
		return Cause(n.Detail)
	}
	return n.Cause
}
