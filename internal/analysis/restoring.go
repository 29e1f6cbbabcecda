package analysis

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// A refresh's notes offer `pulumi up` before any plan is made, and no provider knows the resource's options or its
// dependents. This file gives that fix the risk that the rest of the run shows.

// restoresInPlace reports whether the provider has said that putting back the recorded inputs replaces nothing.
func (r *resource) restoresInPlace() bool {
	// The first answer is the refresh's own. A later one is for the program's inputs.
	first := readAnswer(r.firstAnswer)
	last := readAnswer(r.answer)
	return first != nil && !first.Replaces && (last == nil || !last.Replaces)
}

// replaceOnChangesOf returns the option as the program or else state has it, and whether either was seen.
func (a *Analysis) replaceOnChangesOf(line *report.Line) (entries *evidence.PathSet, isKnown bool) {
	if a.passageAt(line.URN, 0).entry > 0 {
		return a.resource(line.URN).replaceOnChanges, true
	}
	during := a.runs.of(line.URN, line.Entry)
	if during == nil {
		return nil, false
	}
	recorded, isKnown := during.state[line.URN]
	return evidence.ParsePatterns(recorded.ReplaceOnChanges), isKnown
}

// refreshRisk is what undoing one resource's refreshed changes would do.
type refreshRisk struct {
	// replaces is set when that is known, and mayReplace also when no answer rules it out.
	replaces, mayReplace bool
	optionsAreKnown      bool
}

// riskOfRestoring takes the notes of one resource's refresh.
func (a *Analysis) riskOfRestoring(found []*report.Line) refreshRisk {
	r := a.resource(found[0].URN)
	entries, isKnown := a.replaceOnChangesOf(found[0])
	byOption := entries.HasAtOrBelow(nil) && slices.ContainsFunc(found, func(line *report.Line) bool {
		return entries.Touches(evidence.ParsePath(line.Path))
	})
	answer := readAnswer(r.firstAnswer)
	byProvider := answer != nil && answer.Replaces
	return refreshRisk{replaces: byOption || byProvider, mayReplace: byOption || !r.restoresInPlace(), optionsAreKnown: isKnown}
}

// weighRestoring marks each `pulumi up` that may replace its resource, or another that takes a value from it.
func (a *Analysis) weighRestoring() {
	// An update is known to replace or delete the resources in lost. Restoring one in replacing may replace something.
	lost, replacing := map[string]bool{}, map[string]bool{}
	var refreshed []*report.Line
	for _, line := range a.lines {
		if line.Effect == explain.EffectReplace || line.Effect == explain.EffectDelete {
			lost[cmp.Or(a.resource(line.URN).formerURN, line.URN)] = true
		}
		if line.Effect == explain.EffectReplace && line.Role == explain.RoleKnockOn {
			replacing[line.CausedByURN] = true
		}
		if line.Operation == explain.OperationRefresh && !line.Standing {
			refreshed = append(refreshed, line)
		}
	}
	for urn, found := range linesByURN(refreshed) {
		risk := a.riskOfRestoring(found)
		if risk.replaces {
			lost[urn] = true
		}
		if risk.mayReplace {
			replacing[urn] = true
		}
		for _, line := range found {
			if !risk.optionsAreKnown && offers(line, explain.ActionApply) {
				line.Message = evidence.OptionMayReplace.After(line.Message)
			}
		}
	}
	a.warnOfOtherLosses(lost)

	var changed []*report.Line
	for _, line := range a.lines {
		if !replacing[line.URN] {
			continue
		}
		changed = append(changed, line)
		if offers(line, explain.ActionApply) {
			fixes := slices.Clone(*line.Fixes)
			fixes[slices.IndexFunc(fixes, isApply)].Risk = explain.RiskReplaces
			line.Fixes = &fixes
		}
	}
	a.revise(changed)
}

// warnOfOtherLosses is needed because a fix's risk is about its own resource, and `pulumi up` acts on the whole stack.
func (a *Analysis) warnOfOtherLosses(lost map[string]bool) {
	byStack := map[urns.Stack][]string{}
	for urn := range lost {
		byStack[urns.StackOf(urn)] = append(byStack[urns.StackOf(urn)], urn)
	}
	warnings := map[urns.Stack]string{}
	for stack, resources := range byStack {
		warnings[stack] = " `pulumi up` would also replace or delete " + a.namesOf(resources) + ". Use --target to update only this resource."
	}
	for _, line := range a.lines {
		if offers(line, explain.ActionApply) && !lost[line.URN] {
			line.Message += warnings[urns.StackOf(line.URN)]
		}
	}
}

func isApply(fix explain.Fix) bool { return fix.Action == explain.ActionApply }
