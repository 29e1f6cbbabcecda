package finding

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Offer is a fix that a rule proposes. Whether it is given, in which place and at what risk is for the rules of advice to say.
type Offer struct {
	Action note.Action
	// Path is what the fix acts on. It is nil for an action that takes none.
	Path    evidence.Path
	Command string
	Alias   string
	// Risk is set by a rule that knows of one. The rules of advice add those that follow from the action.
	Risk  note.Risk
	Tried bool
	// Departs is set when the fix gives the cloud another value than it has.
	Departs bool
	// HoldsEdit is set when the user has edited something at or below its path.
	HoldsEdit bool
	// CoversMore is set when its path also covers a value that the program sets and that is not at fault.
	CoversMore bool
}

// Circumstances is what the rules of advice need to know beyond a finding's cause and effect.
type Circumstances struct {
	// Asked is set for a change that the user made although its cause is no edit, and MayBeAsked where that cannot be told.
	Asked, MayBeAsked bool
	// Meant is set when the program's value says something.
	Meant bool
	// MayReplace is set unless a change to the path is known to be made in place.
	MayReplace bool
	// Replaced is set when the same call replaces the resource, for this reason or another.
	Replaced bool
}

// Offer returns the finding's offer of an action, or nil. It may not be given in the end: see [Finding.Advises].
func (f *Finding) Offer(action note.Action) *Offer {
	for i := range f.Offers {
		if f.Offers[i].Action == action {
			return &f.Offers[i]
		}
	}
	return nil
}

// Withdraw takes back the offer of an action.
func (f *Finding) Withdraw(action note.Action) {
	f.Offers = slices.DeleteFunc(slices.Clone(f.Offers), func(o Offer) bool { return o.Action == action })
}

// RiskReplacing marks `pulumi up` as a fix that may replace a resource, if the finding offers it.
func (f *Finding) RiskReplacing() {
	if apply := f.Offer(note.ActionApply); apply != nil {
		apply.Risk = note.RiskReplaces
	}
}

// Advised returns the offers that the rules of advice allow as the finding stands now, best first. It changes nothing.
// [Publish] may give fewer, as it knows the resource's secrets and its other findings.
func (f *Finding) Advised() []Offer { return adviser{Finding: f}.advise(f.Offers) }

// Advises reports whether [Finding.Advised] has an action.
func (f *Finding) Advises(action note.Action) bool {
	return slices.ContainsFunc(f.Advised(), func(o Offer) bool { return o.Action == action })
}

// adviser holds one finding's offers to the rules of advice.
type adviser struct {
	*Finding
	// isReplacedAnyway is set when any finding of the resource replaces it.
	isReplacedAnyway bool
}

func (a adviser) isReplaced() bool { return a.isReplacedAnyway || a.Circumstances.Replaced }

// isPermanent reports whether applying would not end the diff.
func (a adviser) isPermanent() bool { return a.ComesBack() && a.Changes() }

// byCost has the risks that put a fix further down. What hides changes comes last, and before it what can destroy something.
var byCost = []note.Risk{note.RiskDeletes, note.RiskReplaces, note.RiskHidesChanges}

// advise returns the offers that may be given, best first, with their risks.
func (a adviser) advise(proposed []Offer) (offers []Offer) {
	for _, offer := range proposed {
		offer.Risk = a.riskOf(offer)
		if !a.forbids(offer) {
			offers = append(offers, offer)
		}
	}
	slices.SortStableFunc(offers, func(x, y Offer) int { return slices.Index(byCost, x.Risk) - slices.Index(byCost, y.Risk) })
	for len(offers) > 0 && a.mayNotLead(offers[0]) {
		secondMayLead := len(offers) > 1 && offers[1].Action != note.ActionIgnoreChanges && !a.mayNotLead(offers[1])
		if secondMayLead {
			offers[0], offers[1] = offers[1], offers[0]
		} else {
			offers = offers[1:]
		}
	}
	return offers
}

func (a adviser) riskOf(offer Offer) note.Risk {
	mayReplace := a.Circumstances.MayReplace || a.Replaces()
	switch {
	case offer.Risk != "":
		return offer.Risk
	case offer.Action == note.ActionIgnoreChanges:
		return note.RiskHidesChanges
	case offer.Departs && mayReplace:
		return note.RiskReplaces
	default:
		return ""
	}
}

func (a adviser) forbids(offer Offer) bool {
	takesBack := offer.Action == note.ActionMatchState || offer.Action == note.ActionRemove || offer.Action == note.ActionIgnoreChanges
	coversAnEdit := a.IsAsked() || offer.HoldsEdit
	switch {
	case takesBack && coversAnEdit:
		// An edit gets no fix that undoes it, not even one that is aimed at its neighbour.
		return true
	case offer.Risk == note.RiskReplaces && a.isReplaced():
		// A resource that is being replaced needs a way to avoid that, and not another way to get there.
		return true
	case offer.Action == note.ActionIgnoreChanges:
		return a.Circumstances.MayBeAsked || offer.CoversMore
	case offer.Action == note.ActionApply:
		return a.isReplaced() || a.isPermanent()
	default:
		return false
	}
}

// mayNotLead reports whether an offer is too costly, or too weak, to be the first fix.
func (a adviser) mayNotLead(offer Offer) bool {
	switch offer.Action {
	case note.ActionRemove:
		return a.Circumstances.Meant
	case note.ActionSet:
		return a.isPermanent()
	case note.ActionApply:
		return offer.Risk == note.RiskReplaces
	default:
		return false
	}
}

// fallback is the advice for a finding that is given no fix.
func (a adviser) fallback() string {
	apply := a.Offer(note.ActionApply)
	if apply != nil && apply.Risk == note.RiskReplaces && !a.isReplaced() {
		return "`pulumi up` may replace the resource to put your value back. Run `pulumi preview` first, or undo the change outside Pulumi."
	}
	return a.Advice
}
