package stack

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// A refresh's findings offer `pulumi up` before any plan is made, and no provider knows the resource's options or its
// dependents. This file gives that fix the risk that the rest of the run shows.

func init() { addRule(weighRestoring, warnOfRestoring) }

func warnOfRestoring(s *Stack) {
	// An update is known to replace or delete the resources in lost. Restoring one in risky may replace something.
	lost, risky, isReplaced := map[string]bool{}, map[string]bool{}, map[string]bool{}
	var refreshed []*finding.Finding
	for _, f := range s.Findings {
		if f.Destroys() {
			lost[destroyedURN(f)] = true
		}
		if f.Replaces() {
			isReplaced[f.URN] = true
			risky[f.RootURN()] = true
		}
		if f.Operation == note.OperationRefresh && !f.Standing {
			refreshed = append(refreshed, f)
		}
	}
	advisesUp := func(f *finding.Finding) bool {
		return !isReplaced[f.URN] && f.Advises(note.ActionApply)
	}

	for urn, found := range finding.ByURN(refreshed) {
		risk := riskOfRestoring(s, found)
		if risk.replaces {
			lost[urn] = true
		}
		if risk.mayReplace {
			risky[urn] = true
		}
		for _, f := range found {
			if !risk.optionsAreKnown && advisesUp(f) {
				f.Add(provider.OptionMayReplace)
			}
		}
	}

	// A fix's risk is about its own resource, and `pulumi up` acts on the whole stack.
	otherLosses := s.remarksByStack(lost, "Without --target, `pulumi up` also replaces or deletes %s.")
	for _, f := range s.Findings {
		warning, hasLosses := otherLosses[urns.StackOf(f.URN)]
		if hasLosses && !lost[f.URN] && advisesUp(f) {
			f.Add(warning)
			restoreAlone(f)
		}
		if risky[f.URN] && advisesUp(f) {
			f.RiskReplacing()
		}
	}
}

// refreshRisk is what undoing one resource's refreshed changes would do.
type refreshRisk struct {
	// replaces is set when that is known, and mayReplace also when no answer rules it out.
	replaces, mayReplace bool
	optionsAreKnown      bool
}

// riskOfRestoring takes the findings of one resource's refresh.
func riskOfRestoring(s *Stack, found []*finding.Finding) refreshRisk {
	resource, entry := s.Resource(found[0].URN), found[0].Entry
	entries, isKnown := replaceOnChangesOf(s, found[0])
	byOption := slices.ContainsFunc(found, func(f *finding.Finding) bool { return entries.Touches(f.Path) })
	answer := resource.AnswerFrom(entry)
	byProvider := answer != nil && answer.Replaces
	return refreshRisk{replaces: byOption || byProvider, mayReplace: byOption || !resource.RestoresInPlace(entry), optionsAreKnown: isKnown}
}

// replaceOnChangesOf returns the option as the program or else state has it, and whether either was seen.
func replaceOnChangesOf(s *Stack, f *finding.Finding) (entries *evidence.PathSet, isKnown bool) {
	if d := s.LastDeclaration(f.URN); d.IsRegistered() {
		return evidence.ParsePatterns(d.Request.GetReplaceOnChanges()), true
	}
	recorded, isKnown := s.OperationAt(f.URN, f.Entry).State()[f.URN]
	return evidence.ParsePatterns(recorded.ReplaceOnChanges), isKnown
}

// restoreAlone limits a finding's `pulumi up`, which it must offer, to its own resource.
func restoreAlone(f *finding.Finding) {
	f.Offer(note.ActionApply).Command = []string{"--target", f.URN}
}
