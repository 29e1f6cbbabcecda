package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// fixTrial is one action at one path, and the findings that would be offered it.
type fixTrial struct {
	path     evidence.Path
	findings []*draft
}

// tryFixes carries out each fix that is an edit of the program. It marks those that end their diff, and withdraws
// those that do not.
func (exp *experimenter) tryFixes() {
	for _, action := range []note.Action{note.ActionMatchState, note.ActionRemove, note.ActionIgnoreChanges} {
		if trials := exp.trialsOf(action); len(trials) > 0 {
			exp.tryTogether(action, trials)
		}
	}
}

// trialsOf goes by what the rules of advice would let through.
func (exp *experimenter) trialsOf(action note.Action) (trials []*fixTrial) {
	d, byPath := exp.diff, map[string]*fixTrial{}
	offerer := newOfferer(d.call, exp, d.findings)
	offerer.isChoosingTrials = true
	for _, f := range changing(d.findings) {
		if f.Offer(action) == nil {
			continue
		}
		offers := offerer.complete(f).Advised()
		i := slices.IndexFunc(offers, func(o finding.Offer) bool { return o.Action == action })
		if i < 0 || !exp.canTry(action, f) {
			continue
		}
		path := offers[i].Path.String()
		if byPath[path] == nil {
			byPath[path] = &fixTrial{path: offers[i].Path}
			trials = append(trials, byPath[path])
		}
		byPath[path].findings = append(byPath[path].findings, f)
	}
	return trials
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

// tryTogether halves the trials until it is plain which of them fail.
func (exp *experimenter) tryTogether(action note.Action, trials []*fixTrial) {
	e := exp.carryOut(action, trials)
	result := exp.run(e)
	switch {
	case result == nil:
	case exp.cures(result, trials):
		for _, trial := range trials {
			for _, f := range trial.findings {
				f.Offer(action).Tried = true
			}
		}
	case len(trials) > 1:
		exp.tryTogether(action, trials[:len(trials)/2])
		exp.tryTogether(action, trials[len(trials)/2:])
	case exp.isToBlame(result, e, trials[0]):
		for _, f := range trials[0].findings {
			f.Withdraw(action)
		}
	}
}

// carryOut is the experiment with the fixes made, and the differences that they are not for put right.
func (exp *experimenter) carryOut(action note.Action, trials []*fixTrial) experiment {
	d := exp.diff
	e := experiment{applied: exp.allBut(), fromProgram: true}
	covered := &evidence.PathSet{}
	for _, trial := range trials {
		edit := evidence.Edit{Path: trial.path}
		covered.Add(trial.path)
		switch action {
		case note.ActionMatchState:
			edit.Value = d.Root.Stored.At(trial.path)
		case note.ActionIgnoreChanges:
			// The engine puts the recorded input back before Check, and then passes the entry on.
			e.ignore = append(e.ignore, trial.path.String())
			edit.Value = exp.recorded().At(trial.path)
			if !d.HasOld() || evidence.Equal(edit.Value, d.Root.Checked.At(trial.path), nil) {
				continue
			}
		default:
		}
		e.changes = append(e.changes, change{Edit: edit})
	}
	for i, r := range exp.remedies {
		if _, isCovered := covered.Above(r.at.Path()); isCovered {
			e.applied[i] = 0
		}
	}
	return e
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
