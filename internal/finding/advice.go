package finding

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Offer is a fix that a rule proposes. Whether it is given, in which place and at what risk is for the rules of advice to say.
type Offer struct {
	Action note.Action
	// Path is what the fix acts on. It is nil for an action that takes none.
	Path evidence.Path
	// Command has Pulumi's arguments, without the stack. For [note.ActionApply] it has only the flags of `pulumi up`.
	Command    []string
	Alias      string
	AliasParts *note.AliasParts
	// Risk is set by a rule that knows of one. The rules of advice add those that follow from the action.
	Risk  note.Risk
	Tried bool
	// Phrase, if set, words it in place of the cause's [Phrases].
	Phrase string
	// Departs is set when the fix gives the cloud another value than it has.
	Departs bool
	// HoldsEdit is set when the user has edited something at or below its path.
	HoldsEdit bool
	// KeepsEdit is set when it acts on an edited path, and yet leaves in force what the edit was for.
	KeepsEdit bool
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
	// MayBeDrift is set when state's value may be a change from outside Pulumi, and IsDrift when that is the likely reading.
	MayBeDrift, IsDrift bool
	// IsRestoredByReplacing is set on a refresh's finding whose path replaces the resource in the update that follows.
	IsRestoredByReplacing bool
	// MayUndoAnother is set when restoring may undo what another resource of the stack sets.
	MayUndoAnother bool
	// IsUnsaved is set when state's value has just been read, and the stack's state may not hold it.
	IsUnsaved bool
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

// cost puts a fix further down. Among equals the rule's own order stands.
type cost uint8

const (
	free cost = iota
	keepsDrift
	deletesSomething
	replacesResource
	hidesChanges
	removesMeantValue
)

func (a adviser) costOf(offer Offer) cost {
	restoresDrift := offer.Action == note.ActionApply && a.Circumstances.IsDrift
	switch {
	case offer.Risk == note.RiskDiscardsValue && offer.Action == note.ActionRemove:
		return removesMeantValue
	case offer.Risk == note.RiskHidesChanges:
		return hidesChanges
	case offer.Risk == note.RiskReplaces:
		return replacesResource
	case restoresDrift && !a.Circumstances.MayUndoAnother:
		// What it deletes is what someone added outside Pulumi, such as an open port.
		return free
	case restoresDrift, offer.Risk == note.RiskDeletes:
		return deletesSomething
	case offer.Risk == note.RiskAdoptsDrift && a.Circumstances.IsDrift:
		return keepsDrift
	default:
		return free
	}
}

// advise returns the offers that may be given, best first, with their risks.
func (a adviser) advise(proposed []Offer) (offers []Offer) {
	for _, offer := range proposed {
		offer.Risk = a.riskOf(offer)
		if !a.forbids(offer) {
			offers = append(offers, offer)
		}
	}
	slices.SortStableFunc(offers, func(x, y Offer) int { return cmp.Compare(a.costOf(x), a.costOf(y)) })

	for len(offers) > 0 && a.mayNotLead(offers[0]) {
		secondMayLead := len(offers) > 1 && offers[1].Action != note.ActionIgnoreChanges && !a.mayNotLead(offers[1])
		if secondMayLead {
			offers[0], offers[1] = offers[1], offers[0]
		} else {
			offers = offers[1:]
		}
	}
	if onlyHidesDrift := a.Circumstances.IsDrift && len(offers) == 1 && offers[0].Action == note.ActionIgnoreChanges; onlyHidesDrift {
		return nil
	}
	return offers
}

func (a adviser) riskOf(offer Offer) note.Risk {
	mayReplace := a.Circumstances.MayReplace || a.Replaces()
	followsState := offer.Action == note.ActionMatchState || offer.Action == note.ActionRemove
	switch {
	case offer.Action == note.ActionApply && a.Replaces():
		return note.RiskReplaces
	case offer.Action == note.ActionRemove && offer.Risk == note.RiskDiscardsValue:
		return offer.Risk
	case followsState && a.Circumstances.MayBeDrift:
		return note.RiskAdoptsDrift
	case offer.Risk != "":
		return offer.Risk
	case offer.Action == note.ActionIgnoreChanges:
		return note.RiskHidesChanges
	case offer.Action == note.ActionRemove && a.Circumstances.Meant:
		return note.RiskDiscardsValue
	case offer.Departs && mayReplace:
		return note.RiskReplaces
	default:
		return ""
	}
}

// isReplacedByDrift reports whether undoing this very change is what replaces the resource. That is the user's to choose.
func (a adviser) isReplacedByDrift() bool {
	return a.Circumstances.IsDrift && (a.Replaces() || a.Circumstances.IsRestoredByReplacing)
}

func (a adviser) forbids(offer Offer) bool {
	takesBack := offer.Action == note.ActionMatchState || offer.Action == note.ActionRemove || offer.Action == note.ActionIgnoreChanges
	coversAnEdit := (a.IsAsked() || offer.HoldsEdit) && !offer.KeepsEdit
	switch {
	case takesBack && coversAnEdit:
		// An edit gets no fix that undoes it, not even one that is aimed at its neighbour.
		return true
	case offer.Action == note.ActionDeleteBeforeReplace:
		return false
	case offer.Action == note.ActionApply:
		isReplacedAnyway := a.isReplaced() && !a.isReplacedByDrift()
		return isReplacedAnyway || a.isPermanent()
	case offer.Risk == note.RiskReplaces && a.isReplaced():
		// A resource that is being replaced needs a way to avoid that, and not another way to get there.
		return true
	case offer.Action == note.ActionIgnoreChanges:
		return a.Circumstances.MayBeAsked || offer.CoversMore
	default:
		return false
	}
}

// mayNotLead reports whether an offer is too costly, or too weak, to be the first fix.
func (a adviser) mayNotLead(offer Offer) bool {
	switch offer.Action {
	case note.ActionRemove:
		return offer.Risk == note.RiskDiscardsValue
	case note.ActionSet:
		return a.isPermanent() && !offer.Tried
	case note.ActionApply:
		return offer.Risk == note.RiskReplaces && !a.IsAsked()
	default:
		return false
	}
}

// fallback is the advice for a finding that is given no fix.
func (a adviser) fallback() string {
	apply := a.Offer(note.ActionApply)
	mayReplace := apply != nil && apply.Risk == note.RiskReplaces && !a.isReplaced()
	if mayReplace || a.isReplacedByDrift() {
		return "Restoring your value may replace the resource. Run `pulumi preview` first, or undo the change outside Pulumi."
	}
	return a.Advice
}
