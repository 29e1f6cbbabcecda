package stack

import (
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// SharedOwnership is a property that another resource of the stack sets.
const SharedOwnership note.Cause = "shared-ownership"

func init() {
	finding.Define(SharedOwnership, finding.Definition{
		Traits:  finding.MayBeOutside,
		Phrases: finding.Phrases{note.ActionIgnoreChanges: "to leave it to the other resource, add ignoreChanges{paths}"},
	})
	addRule(findOwners, explainSharing)
}

func mayBeShared(f *finding.Finding) bool {
	blamesCloud := f.Cause == provider.Drift || f.Cause == provider.StateExtra || f.Cause == provider.StateDiffers
	return blamesCloud && f.Root == nil && len(f.Path) > 0 && f.Effect != note.EffectNone && f.Operation != note.OperationImport
}

// explainSharing finds the drift that another resource of the stack has set. That resource must refer to this one, and
// have the added values among its inputs: see additions.go and share.go.
func explainSharing(s *Stack) {
	suspects := slices.DeleteFunc(slices.Clone(s.Findings), func(f *finding.Finding) bool { return !mayBeShared(f) })
	if len(suspects) == 0 {
		return
	}
	neighbours := newNeighbourhood(s.Record)
	inConflict := map[string]bool{}
	for urn, findings := range finding.ByURN(suspects) {
		own := neighbours.sibling(urn)
		if own == nil {
			continue
		}
		others := neighbours.referring(own)
		for i := 0; i < len(findings) && len(others) > 0; i++ {
			f := findings[i]
			owners, setAll := ownersOf(f.Path, own, others, s.schemaOf(urn))
			if len(owners) == 0 {
				continue
			}
			conflicts := isUndoneByUpdate(s, f)
			if conflicts {
				inConflict[urn] = true
			}
			if setAll {
				tellOfOwners(s, f, owners, conflicts)
			} else {
				tellOfPossibleOwners(s, f, owners, conflicts)
			}
		}
	}
	guardAgainstUndoing(s, inConflict)
	s.drop(func(f *finding.Finding) bool {
		isHidden := f.Standing && !s.WantsStanding
		if isHidden {
			s.HiddenShared++
		}
		return isHidden
	})
}

// ownersOf returns the resources that may have set something at a path, and whether they set all of it.
func ownersOf(path evidence.Path, own *sibling, others []*sibling, schema *evidence.Schema) (owners []string, setAll bool) {
	additions := additionsAt(own, path, schema)
	setAll = len(additions) > 0 && !own.lacksAnInput(path)
	for _, added := range additions {
		best, owner, setters := noShare, "", 0
		for _, other := range others {
			share := other.shareOf(added, own)
			if share > best {
				best, owner = share, other.urn
			}
			if share == wholeShare {
				setters++
			}
		}
		setAll = setAll && setters > own.othersLike(added, schema)
		if best != noShare {
			owners = append(owners, owner)
		}
	}
	slices.Sort(owners)
	return owners, setAll
}

// isUndoneByUpdate goes by the provider's answer or, without one, by whether the finding expects an up to undo it.
func isUndoneByUpdate(s *Stack, f *finding.Finding) bool {
	if answer := s.Resource(f.URN).LastAnswer(); answer != nil {
		return !answer.Leaves(f.Path)
	}
	return f.Advises(note.ActionApply)
}

// tellOfOwners offers no copy of state's value: after a preview's refresh, state does not have it.
func tellOfOwners(s *Stack, f *finding.Finding, owners []string, conflicts bool) {
	// Only a Diff's finding has this fix, and only where it works and covers nothing else of the program.
	ignoring := slices.DeleteFunc(f.Advised(), func(offer finding.Offer) bool { return offer.Action != note.ActionIgnoreChanges })
	f.Reclassify(SharedOwnership, finding.Say("This seems to be set by another resource in this stack, %s.", s.namesOf(owners)))
	f.OtherURN = owners[0]
	f.Circumstances.IsDrift, f.Circumstances.MayBeDrift = false, false
	f.Evidence, f.Certainty = note.EvidenceEngine, note.Inferred
	if !conflicts {
		f.Add(finding.Say("Updating this resource does not undo it."))
		f.Effect, f.Recurs, f.Standing = note.EffectNone, note.RecursUnknown, true
		return
	}
	f.Add(finding.Say("Each update of this resource removes what that one has set, until a refresh and another update bring it back."))
	if s.wasUpdated(f.URN) {
		f.Add(finding.Say("This update has just removed it. To get it back, make the fix and run `pulumi up --refresh`."))
	}
	f.MustRepeat(note.RecursLikely)
	f.Offers, f.Advice = ignoring, "Set it in only one place: either all in this resource, or all in separate resources."
}

// tellOfPossibleOwners leaves the finding as it is, but for fixes that would start a conflict with them.
func tellOfPossibleOwners(s *Stack, f *finding.Finding, owners []string, conflicts bool) {
	f.Add(finding.Say("Some or all of it may have been set by %s in this stack.", s.namesOf(owners)))
	f.Circumstances.MayUndoAnother = true
	if !conflicts && f.Cause == provider.Drift {
		f.Offers = nil
		f.Advice = "Check what changed. If it is all expected, run `pulumi refresh` to record it. Otherwise undo it outside Pulumi."
	}
}

// guardAgainstUndoing takes `pulumi up` out of the fixes of a resource in a conflict. For any other it may be the only way
// to undo real drift, so it stays, limited to that resource.
func guardAgainstUndoing(s *Stack, inConflict map[string]bool) {
	format := "`pulumi up` without --target removes what other resources have set on %s."
	if slices.ContainsFunc(slices.Collect(maps.Keys(inConflict)), s.wasUpdated) {
		format = "This update has probably removed what other resources had set on %s."
	}
	warnings := s.remarksByStack(inConflict, format)
	for _, f := range s.Findings {
		warning, hasConflict := warnings[urns.StackOf(f.URN)]
		if !hasConflict || !f.Advises(note.ActionApply) {
			continue
		}
		f.Add(warning)
		if inConflict[f.URN] {
			f.Withdraw(note.ActionApply)
		} else {
			restoreAlone(f)
		}
	}
}
