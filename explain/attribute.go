package explain

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// attribution turns the findings of single paths into one account of a Diff's answer.
type attribution struct {
	*subject
	*lineage.Resource
	findings []*finding
}

// attribute decides which findings count, which force the replacement, which follow from another, and what covers
// the paths that are left. The answer must have changes.
func attribute(s *subject, r *lineage.Resource, findings []*finding) []*finding {
	a := attribution{s, r, findings}
	a.dropSideEffects()
	admitOwnWord(a.findings)
	a.markReplacements()
	a.linkKnockOns()
	a.coverAnswer()
	return a.findings
}

func effectOf(answer *lineage.Answer, path evidence.Path) Effect {
	if answer.Forces(path) {
		return EffectReplace
	}
	return EffectUpdate
}

func replaces(f *finding) bool { return f.effect == EffectReplace }

// dropSideEffects removes the doubted findings that a surer one makes needless.
func (a *attribution) dropSideEffects() {
	leastDoubt := map[string]int{}
	var sure bool
	for _, f := range changing(a.findings) {
		if least, seen := leastDoubt[f.path.Top()]; !seen || f.doubt < least {
			leastDoubt[f.path.Top()] = f.doubt
		}
		sure = sure || f.doubt == 0
	}
	forcing := evidence.NewPathSet(a.Replaces...)
	a.findings = slices.DeleteFunc(a.findings, func(f *finding) bool {
		if f.doubt == 0 || !f.changes() || forcing.HasAtOrBelow(f.path) || a.vouchesFor(f) {
			return false
		}
		outsideAnswer := sure && !a.Answer.All.Overlaps(f.path)
		return f.doubt > leastDoubt[f.path.Top()] || outsideAnswer
	})
}

// vouchesFor reports whether the answer names a finding's very path. Inside a list that may be only a shifted
// index, unless the plan shows the change too.
func (a *attribution) vouchesFor(f *finding) bool {
	_, inList := f.path.OutermostList()
	plannedKnockOn := f.follows() && a.HasPlan()
	return f.doubt < lastResort && a.Answer.All.Has(f.path) && (!inList || plannedKnockOn)
}

// linkKnockOns gives each finding that follows from another its root: the first in its own property, or in one
// that it is named after, or else the first of all. With several roots that is a guess, which prove can correct.
func (a *attribution) linkKnockOns() {
	if !slices.ContainsFunc(a.findings, func(f *finding) bool { return f.follows() || f.cause.has(copies) }) {
		return
	}
	roots, edits := a.roots()
	// With nothing to follow from, an output that forces a replacement is the plan's doing, and the others follow it.
	if i := slices.IndexFunc(a.findings, replaces); len(roots) == 0 && i >= 0 {
		roots = []*finding{a.findings[i].become(a.findings[i].alone())}
	}
	nearest := map[string]*finding{}
	for _, root := range slices.Backward(roots) {
		nearest[root.path.Top()] = root
	}
	for _, f := range changing(a.findings) {
		switch {
		case f.follows() && len(roots) > 0:
			root := cmp.Or(nearest[f.path.Top()], namesake(f.path.Top(), nearest), roots[0])
			f.followFrom(root).inferredIf(len(roots) > 1)
			root.standing = false
		case f.follows():
			f.become(f.alone())
		case f.cause.has(copies) && f.at != nil && f.at.Program.IsNull():
			if root, copied := edits.find(cmp.Or(f.at.Checked, f.at.Planned), f.at.Prior); copied {
				f.followFrom(root).inferredIf(true)
			}
		}
	}
}

// namesake returns the root in the property with whose name an output's own begins, or nil.
func namesake(output string, rootIn map[string]*finding) *finding {
	for end := len(output) - 1; end > 0; end-- {
		if root := rootIn[output[:end]]; root != nil && unicode.IsUpper(rune(output[end])) {
			return root
		}
	}
	return nil
}

// roots returns what a knock-on may follow from, likeliest first, and the values of the edits among them.
func (a *attribution) roots() (roots []*finding, edits valueIndex[*finding]) {
	edits = valueIndex[*finding]{}
	for _, f := range a.findings {
		stirs := f.cause.has(stirsOutputs) && a.Schema.Is().Origin == evidence.Framework
		if changesByItself := f.changes() && !f.follows(); changesByItself || stirs {
			roots = append(roots, f)
		}
		if f.cause.has(isEdit) && f.changes() {
			edits.add(f.at.Checked, f)
			edits.add(f.at.Old, f)
		}
	}
	unlikely := func(f *finding) bool { return f.cause.has(byPlan) || !f.changes() }
	slices.SortStableFunc(roots, func(x, y *finding) int { return compareBools(unlikely(x), unlikely(y)) })
	return roots, edits
}

// coverAnswer keeps the promise that every path of the answer has a note.
func (a *attribution) coverAnswer() {
	covered, rootIn := &evidence.PathSet{}, map[string]*finding{}
	var firstRoot *finding
	deepest := 0
	for _, path := range a.Answer.Paths {
		deepest = max(deepest, len(path))
	}
	for _, f := range slices.Backward(changing(a.findings)) {
		// Steps below all of the answer's paths make no difference to what overlaps.
		covered.Add(f.path[:min(len(f.path), deepest)])
		if f.root != nil {
			continue
		}
		firstRoot = f
		if list, inList := f.path.OutermostList(); inList {
			rootIn[list.String()] = f
		}
	}
	forcerKnown := slices.ContainsFunc(a.findings, replaces)
	for _, path := range a.Answer.Paths {
		if covered.Overlaps(path) {
			continue
		}
		var f *finding
		if list, inList := path.OutermostList(); inList && rootIn[list.String()] != nil {
			f = neighbourOf(rootIn[list.String()])
		} else {
			f = a.unwalked(a.At(path), firstRoot)
		}
		// Where a root is known to force the replacement, the answer's marks on other paths add nothing.
		marksCount := !forcerKnown || !a.HasPlan() && !f.neighbour
		f.on(path, EffectUpdate)
		if marksCount {
			f.effect = effectOf(&a.Answer, path)
		}
		a.findings = append(a.findings, f)
	}
	wanted := effectOf(&a.Answer, nil)
	if !slices.ContainsFunc(a.findings, func(f *finding) bool { return f.effect == wanted || replaces(f) }) {
		a.findings = append(a.findings, noPropertyNamed(wanted))
	}
}

func neighbourOf(root *finding) *finding {
	f := found(root.cause, "Pulumi lists this only because another element, or another field of this one, changes.")
	f.neighbour, f.certainty = true, root.certainty
	return f.refined(root.detail).followFrom(root)
}

// unwalked explains a path of the answer that the walk did not come to, or found no change at. root may be nil.
func (a *attribution) unwalked(n *lineage.Node, root *finding) *finding {
	// An output that is null is in none of the values, unless a plan has it.
	nullOutput := !a.HasPlan() && n.Traits().Computed && n.Checked.IsNull()
	switch {
	case nullOutput && root != nil:
		return a.recomputed(n).followFrom(root).inferredIf(true)
	case nullOutput:
		f := a.recomputedAlone(n)
		f.at = n
		return f
	default:
		return noRuleFits(n)
	}
}
