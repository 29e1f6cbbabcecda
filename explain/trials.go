package explain

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// fixTrial is one action at one path, and the findings that would be offered it.
type fixTrial struct {
	path     evidence.Path
	findings []*finding
}

// tryFixes carries out each fix that is an edit of the program. It marks those that end their diff, and withdraws
// those that do not.
func (lab *laboratory) tryFixes() {
	for _, action := range []Action{ActionMatchState, ActionRemove, ActionIgnoreChanges} {
		if trials := lab.trialsOf(action); len(trials) > 0 {
			lab.tryTogether(action, trials)
		}
	}
}

// trialsOf goes by what the rules of advice would let through.
func (lab *laboratory) trialsOf(action Action) (trials []*fixTrial) {
	d, byPath := lab.diff, map[string]*fixTrial{}
	adviser := newAdviser(d.subject, d.findings)
	adviser.isChoosingTrials = true
	for _, f := range changing(d.findings) {
		if f.offerOf(action) == nil {
			continue
		}
		note := d.noteOf(f, "")
		offers := adviser.offersFor(f, &note)
		i := slices.IndexFunc(offers, func(o offer) bool { return o.action == action })
		if i < 0 || !lab.canTry(action, f) {
			continue
		}
		path := offers[i].path.String()
		if byPath[path] == nil {
			byPath[path] = &fixTrial{path: offers[i].path}
			trials = append(trials, byPath[path])
		}
		byPath[path].findings = append(byPath[path].findings, f)
	}
	return trials
}

// canTry is false where Check, if it cannot be called, might make something else of the edited program.
func (lab *laboratory) canTry(action Action, f *finding) bool {
	n := f.at
	switch {
	case n.Checked.Kind() == evidence.Asset || n.Stored.Kind() == evidence.Asset:
		return action == ActionIgnoreChanges && !n.Edited()
	case lab.diff.recorder.Recheck != nil:
		return true
	default:
		return !n.Rewritten() && (action != ActionRemove || lab.diff.schema.Is().Live())
	}
}

// tryTogether halves the trials until it is plain which of them fail.
func (lab *laboratory) tryTogether(action Action, trials []*fixTrial) {
	e := lab.carryOut(action, trials)
	result := lab.run(e)
	switch {
	case result == nil:
	case lab.cures(result, trials):
		for _, trial := range trials {
			for _, f := range trial.findings {
				f.offerOf(action).tried = true
			}
		}
	case len(trials) > 1:
		lab.tryTogether(action, trials[:len(trials)/2])
		lab.tryTogether(action, trials[len(trials)/2:])
	case lab.isToBlame(result, e, trials[0]):
		for _, f := range trials[0].findings {
			f.withdraw(action)
		}
	}
}

// carryOut is the experiment with the fixes made, and the differences that they are not for put right.
func (lab *laboratory) carryOut(action Action, trials []*fixTrial) experiment {
	d := lab.diff
	e := experiment{applied: lab.allBut(), fromProgram: true}
	covered := &evidence.PathSet{}
	for _, trial := range trials {
		edit := evidence.Edit{Path: trial.path}
		covered.Add(trial.path)
		switch action {
		case ActionMatchState:
			edit.Value = d.Root.Stored.At(trial.path)
		case ActionIgnoreChanges:
			// The engine puts the recorded input back before Check, and then passes the entry on.
			e.ignore = append(e.ignore, trial.path.String())
			edit.Value = lab.recorded().At(trial.path)
			if !d.HasOld() || evidence.Equal(edit.Value, d.Root.Checked.At(trial.path), nil) {
				continue
			}
		default:
		}
		e.changes = append(e.changes, change{Edit: edit})
	}
	for i, r := range lab.remedies {
		if _, isCovered := covered.Above(r.at.Path()); isCovered {
			e.applied[i] = 0
		}
	}
	return e
}

// recorded is the old inputs as the engine has them, whatever a refresh or the history has shown of earlier ones.
func (lab *laboratory) recorded() *evidence.Value {
	if lab.old == nil {
		lab.old = new(evidence.Decoder).Decode(lab.request.GetOldInputs())
	}
	return lab.old
}

// cures reports whether the trials' paths have no diff left, and nothing else has one that remedies would not leave.
func (lab *laboratory) cures(result *outcome, trials []*fixTrial) bool {
	if result.rejected || !result.changes {
		return !result.rejected
	}
	remedied := lab.try(lab.allBut())
	if remedied == nil || result.replaces && !remedied.replaces || slices.ContainsFunc(trials, result.leaves) {
		return false
	}
	return !slices.ContainsFunc(result.paths, func(path evidence.Path) bool { return !remedied.changed.Overlaps(path) })
}

func (o *outcome) leaves(trial *fixTrial) bool {
	return slices.ContainsFunc(trial.findings, func(f *finding) bool { return o.mayChange(f.path) })
}

// isToBlame reports whether a lone fix that did not cure has itself failed, and not what was put right beside it.
func (lab *laboratory) isToBlame(result *outcome, e experiment, trial *fixTrial) bool {
	if result.rejected {
		control := lab.run(experiment{applied: e.applied, fromProgram: true})
		return control != nil && !control.rejected
	}
	if remedied := lab.try(lab.allBut()); remedied != nil && !remedied.leaves(trial) {
		return true
	}
	// No remedy works here either, which may be for another finding in the same property.
	return result.leaves(trial) && !slices.ContainsFunc(changing(lab.diff.findings), func(f *finding) bool {
		return f.root == nil && f.path.Top() == trial.path.Top() && !slices.Contains(trial.findings, f)
	})
}
