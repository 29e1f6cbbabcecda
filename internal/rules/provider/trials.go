package provider

import (
	"fmt"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/fixing"
	"github.com/diffexplain/diffexplain/internal/note"
)

// fixTrial is one action at one path, and the findings that would be offered it.
type fixTrial struct {
	path     evidence.Path
	findings []*draft
}

// tryFixes carries out each fix that is an edit of the program. It marks those that end their diff, and withdraws
// those that do not. Like findings share one fix, so they are tried together.
func (exp *experimenter) tryFixes() {
	offers := newOfferer(exp.diff.call, exp, exp.diff.findings)
	groups := alikeAmong(changing(exp.diff.findings))
	for _, action := range []note.Action{note.ActionMatchState, note.ActionRemove, note.ActionIgnoreChanges} {
		for _, group := range groups {
			exp.tryFix(action, offers, group)
		}
	}
}

// alikeAmong groups the findings with offers that say the same. The group that replaces comes first, in case
// experiments run out.
func alikeAmong(findings []*draft) (groups [][]*draft) {
	indexOf := map[string]int{}
	for _, f := range findings {
		if len(f.Offers) == 0 {
			continue
		}
		key := fmt.Sprint(f.Cause, f.Detail, f.Effect, f.Remarks)
		if _, isKnown := indexOf[key]; !isKnown {
			indexOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], f)
	}
	slices.SortStableFunc(groups, func(x, y []*draft) int { return compareBools(y[0].Replaces(), x[0].Replaces()) })
	return groups
}

// tryFix tries an action for a group, at each of its paths in turn until one works. It leaves out what the rules of
// advice would not let through.
func (exp *experimenter) tryFix(action note.Action, offers *offerer, group []*draft) {
	scopesOf := map[*draft][]evidence.Path{}
	for _, f := range group {
		if f.Offer(action) != nil && exp.canTry(action, f) {
			scopesOf[f] = offers.allowedScopes(f, action)
		}
	}
	for {
		trials := trialsOf(group, scopesOf)
		if len(trials) == 0 {
			return
		}
		cured, failed := exp.tryTogether(action, trials)
		if cured {
			markTried(action, trials)
			return
		}
		if len(failed) == 0 {
			return
		}
		// The rest is tried again with what takes their place, as only the whole fix counts.
		for _, f := range failed {
			scopesOf[f] = scopesOf[f][1:]
			if len(scopesOf[f]) == 0 {
				f.Withdraw(action)
			}
		}
	}
}

// allowedScopes returns the paths at which an action may be advised for a finding, narrowest first.
func (a *offerer) allowedScopes(f *draft, action note.Action) []evidence.Path {
	offer := f.Offer(action)
	given := offer.Path
	scopes := []evidence.Path{given}
	if given == nil && action == note.ActionIgnoreChanges {
		scopes = a.ignoreScopes(f)
	} else if given == nil {
		scopes[0] = a.scope(f, action)
	}
	defer func() { offer.Path = given }()
	return slices.DeleteFunc(scopes, func(path evidence.Path) bool {
		offer.Path = path
		return !a.complete(f).Advises(action)
	})
}

// trialsOf takes the first of each finding's paths.
func trialsOf(group []*draft, scopesOf map[*draft][]evidence.Path) (trials []*fixTrial) {
	byPath := map[string]*fixTrial{}
	for _, f := range group {
		if len(scopesOf[f]) == 0 {
			continue
		}
		path := scopesOf[f][0]
		if byPath[path.String()] == nil {
			byPath[path.String()] = &fixTrial{path: path}
			trials = append(trials, byPath[path.String()])
		}
		byPath[path.String()].findings = append(byPath[path.String()].findings, f)
	}
	return trials
}

func markTried(action note.Action, trials []*fixTrial) {
	for _, trial := range trials {
		for _, f := range trial.findings {
			offer := f.Offer(action)
			offer.Path, offer.Tried = trial.path, true
		}
	}
}

// canTry is false where Check, if it cannot be called, might make something else of the edited program.
func (exp *experimenter) canTry(action note.Action, f *draft) bool {
	n := f.at
	switch {
	case n.Checked.Kind() == evidence.Asset || n.Stored.Kind() == evidence.Asset:
		return action == note.ActionIgnoreChanges && !n.Edited()
	case exp.checker != nil:
		return true
	default:
		return !n.Rewritten() && (action != note.ActionRemove || exp.diff.Schema.Is().Live())
	}
}

// tryTogether reports whether the trials cure as one edit. If not, it halves them to find the findings whose fix
// fails. Where each part works alone and the whole does not, all have failed.
func (exp *experimenter) tryTogether(action note.Action, trials []*fixTrial) (cured bool, failed []*draft) {
	e, isPossible := exp.carryOut(action, trials)
	result := &outcome{rejected: true}
	if isPossible {
		result = exp.run(e)
	}
	switch {
	case result == nil:
		return false, nil
	case exp.cures(result, trials):
		return true, nil
	case len(trials) == 1 && (!isPossible || exp.isToBlame(result, e, trials[0])):
		return false, trials[0].findings
	case len(trials) == 1:
		return false, nil
	}
	firstCures, failedInFirst := exp.tryTogether(action, trials[:len(trials)/2])
	secondCures, failedInSecond := exp.tryTogether(action, trials[len(trials)/2:])
	failed = slices.Concat(failedInFirst, failedInSecond)
	if firstCures && secondCures {
		for _, trial := range trials {
			failed = append(failed, trial.findings...)
		}
	}
	return false, failed
}

// carryOut is the experiment with the fixes made, and the differences that they are not for put right. It returns false
// for a fix that Pulumi itself would refuse.
func (exp *experimenter) carryOut(action note.Action, trials []*fixTrial) (e experiment, isPossible bool) {
	d := exp.diff
	covered := &evidence.PathSet{}
	var paths []evidence.Path
	for _, trial := range trials {
		covered.Add(trial.path)
		paths = append(paths, trial.path)
	}
	values := fixing.Values{Program: d.Root.Checked, State: d.Root.Stored, Recorded: d.Root.Checked}
	if d.HasOld() {
		values.Recorded = exp.recorded()
	}
	edit, isPossible := fixing.CarryOut(action, paths, values)

	e = experiment{applied: exp.allBut(), fromProgram: true, ignore: edit.IgnoreChanges}
	for _, input := range slices.Concat(edit.Inputs, edit.Restored) {
		e.changes = append(e.changes, change{Edit: input})
	}
	for i, r := range exp.remedies {
		if _, isCovered := covered.Above(r.at.Path()); isCovered {
			e.applied[i] = 0
		}
	}
	return e, isPossible
}

// recorded is the old inputs as the engine has them, whatever a refresh or the history has shown of earlier ones.
func (exp *experimenter) recorded() *evidence.Value {
	if exp.old == nil {
		exp.old = new(evidence.Decoder).Decode(exp.request.GetOldInputs())
	}
	return exp.old
}

// cures reports whether the trials' paths have no diff left, and nothing else has one that remedies would not leave.
func (exp *experimenter) cures(result *outcome, trials []*fixTrial) bool {
	if result.rejected || !result.changes {
		return !result.rejected
	}
	remedied := exp.try(exp.allBut())
	if remedied == nil {
		return false
	}
	bringsReplacement := result.replaces && !remedied.replaces
	if bringsReplacement || slices.ContainsFunc(trials, result.leaves) {
		return false
	}
	return !slices.ContainsFunc(result.paths, func(path evidence.Path) bool { return !remedied.changed.Overlaps(path) })
}

func (o *outcome) leaves(trial *fixTrial) bool {
	return slices.ContainsFunc(trial.findings, func(f *draft) bool { return o.mayChange(f.Path) })
}

// isToBlame reports whether a lone fix that did not cure has itself failed, and not what was put right beside it.
func (exp *experimenter) isToBlame(result *outcome, e experiment, trial *fixTrial) bool {
	if result.rejected {
		control := exp.run(experiment{applied: e.applied, fromProgram: true})
		return control != nil && !control.rejected
	}
	if remedied := exp.try(exp.allBut()); remedied != nil && !remedied.leaves(trial) {
		return true
	}
	// No remedy works here either, which may be for another finding in the same property.
	return result.leaves(trial) && !slices.ContainsFunc(changing(exp.diff.findings), func(f *draft) bool {
		return f.root == nil && f.Path.Top() == trial.path.Top() && !slices.Contains(trial.findings, f)
	})
}
