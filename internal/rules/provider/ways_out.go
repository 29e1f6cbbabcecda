package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// These experiments look for a way to have an edit applied that costs nothing.

// tryNewVersion sees whether another value of a write-only property's version brings an update, and only that.
func (exp *experimenter) tryNewVersion(offer *finding.Offer) {
	d := exp.diff
	version := d.Root.Checked.At(offer.Path).Another()
	if version == nil {
		return
	}
	result := exp.run(experiment{changes: []change{{Edit: evidence.Edit{Path: offer.Path, Value: version}}}, fromProgram: true})
	switch {
	case result == nil || result.rejected || !result.mayChange(offer.Path):
	case result.replaces && !d.Answer.Replaces:
		offer.Risk = note.RiskReplaces
	default:
		offer.Risk, offer.Tried = "", exp.checker != nil
	}
}

// avoidReplacement offers a way round a replacement, if it finds one.
func (exp *experimenter) avoidReplacement() {
	forcing := slices.DeleteFunc(slices.Clone(exp.diff.findings), func(f *draft) bool { return !f.Replaces() || f.root != nil || f.at == nil })
	if len(forcing) == 0 {
		return
	}
	if f := forcing[0]; f.successor != nil && exp.keepsDeprecated(f) {
		return
	}
	// Nothing overrules ForceNew in a schema, and an unknown value is another resource's doing.
	isSettled := func(f *draft) bool { return f.at.IsForceNew() || f.at.Checked.ContainsUnknown() }
	if !slices.ContainsFunc(forcing, isSettled) {
		exp.findSwitch(forcing)
	}
}

const turnOn = "to update it in place, set {paths} to true, after reading what that does in the resource's documentation"

// findSwitch turns on each top-level boolean that the program leaves off, until the same changes are made in place.
func (exp *experimenter) findSwitch(forcing []*draft) {
	d := exp.diff
	on := evidence.NewBool(true)
	for _, field := range d.Schema.Properties().All {
		given := d.Root.Checked.Field(field.Name)
		isOff := given.IsNull() || (given.IsZero() && given.IsDefault())
		if field.Type != evidence.BoolType || !field.Optional || field.ForceNew || field.Deprecated || !isOff {
			continue
		}
		path := evidence.Path{evidence.Key(field.Name)}
		result := exp.run(experiment{changes: []change{{Edit: evidence.Edit{Path: path, Value: &on}}}, fromProgram: true})
		if exp.isStopped {
			return
		}
		if result == nil || result.rejected || result.replaces {
			continue
		}
		// A switch that makes the provider pass over the change would only hide it.
		if !slices.ContainsFunc(forcing, func(f *draft) bool { return !result.mayChange(f.Path) }) {
			forcing[0].Withdraw(note.ActionSet)
			forcing[0].Offers = append(forcing[0].Offers, finding.Offer{Action: note.ActionSet, Path: path, Tried: exp.checker != nil, Phrase: turnOn})
			return
		}
	}
}

// keepsDeprecated offers to ignore a deprecated property that the program has moved on from, if the provider then
// accepts the two together and replaces nothing.
func (exp *experimenter) keepsDeprecated(f *draft) bool {
	e, isPossible := exp.carryOut(note.ActionIgnoreChanges, []*fixTrial{{path: f.Path}})
	// Only Check shows whether the two conflict.
	if !isPossible || exp.checker == nil {
		return false
	}
	// The rest of the user's edit stays as it is.
	e.applied = nil
	result := exp.run(e)
	if result == nil || result.rejected || result.replaces {
		return false
	}
	f.Offers = append(f.Offers, finding.Offer{Action: note.ActionIgnoreChanges, Path: f.Path, Tried: true, KeepsEdit: true})
	return true
}
