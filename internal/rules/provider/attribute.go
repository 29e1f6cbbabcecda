package provider

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// attribution turns the findings of single paths into one account of a Diff's answer.
type attribution struct{ *diff }

// attribute decides which findings count, which force the replacement, which follow from another, and what covers
// the paths that are left. The answer must have changes.
func attribute(d *diff) {
	a := attribution{d}
	a.dropSideEffects()
	a.doubtSharedProperties()
	admitOwnWord(a.findings)
	a.markReplacements()
	a.linkKnockOns()
	a.coverAnswer()
}

func effectOf(answer *lineage.Answer, path evidence.Path) note.Effect {
	if answer.Forces(path) {
		return note.EffectReplace
	}
	return note.EffectUpdate
}

// dropSideEffects removes the doubted findings that a surer one makes needless.
func (a *attribution) dropSideEffects() {
	leastDoubt := map[string]int{}
	var sure bool
	for _, f := range changing(a.findings) {
		if least, seen := leastDoubt[f.Path.Top()]; !seen || f.doubt < least {
			leastDoubt[f.Path.Top()] = f.doubt
		}
		sure = sure || f.doubt == 0
	}
	forcing := evidence.NewPathSet(a.Replaces...)
	a.findings = slices.DeleteFunc(a.findings, func(f *draft) bool {
		if f.doubt == 0 || !f.Changes() || forcing.HasAtOrBelow(f.Path) || a.vouchesFor(f) {
			return false
		}
		outsideAnswer := sure && !a.Answer.All.Overlaps(f.Path)
		return f.doubt > leastDoubt[f.Path.Top()] || outsideAnswer
	})
}

// doubtSharedProperties marks as inferred what may only be listed because something else in its property changes. Without
// a plan the provider may be dropping one of two edits there. Even with one, it may not care about a list's order.
func (a *attribution) doubtSharedProperties() {
	count := map[string]int{}
	roots := slices.DeleteFunc(changing(a.findings), func(f *draft) bool { return f.at == nil || f.follows() })
	for _, f := range roots {
		count[f.Path.Top()]++
	}
	for _, f := range roots {
		mayBeDropped := !a.HasPlan() && !a.Answer.Replaces && !a.Answer.All.HasAtOrBelow(f.Path) && a.kind() != notBridged
		f.inferredIf(count[f.Path.Top()] > 1 && (mayBeDropped || f.at.Aspect == lineage.Order))
	}
}

// vouchesFor reports whether the answer names a finding's very path. Inside a list that may be only a shifted
// index, unless the plan shows the change too.
func (a *attribution) vouchesFor(f *draft) bool {
	_, inList := f.Path.OutermostList()
	plannedKnockOn := f.follows() && a.HasPlan()
	return f.doubt < lastResort && a.Answer.All.Has(f.Path) && (!inList || plannedKnockOn)
}

// linkKnockOns gives each finding that follows from another its root: the first in its own property, or in one
// that it is named after, or else the first of all. With several roots that is a guess, which prove can correct.
func (a *attribution) linkKnockOns() {
	if !slices.ContainsFunc(a.findings, func(f *draft) bool { return f.follows() || f.Is(finding.Copies) }) {
		return
	}
	roots, edits := a.roots()
	// With nothing to follow from, an output that forces a replacement is the plan's doing, and the others follow it.
	if i := slices.IndexFunc(a.findings, (*draft).Replaces); len(roots) == 0 && i >= 0 {
		roots = []*draft{a.findings[i].become(a.findings[i].alone())}
	}
	nearest := map[string]*draft{}
	for _, root := range slices.Backward(roots) {
		nearest[root.Path.Top()] = root
	}
	for _, f := range changing(a.findings) {
		switch {
		case f.follows() && len(roots) > 0:
			root := cmp.Or(nearest[f.Path.Top()], namesake(f.Path.Top(), nearest), roots[0])
			f.followFrom(root).inferredIf(len(roots) > 1)
			root.Standing = false
		case f.follows():
			f.become(f.alone())
		case a.isPlannedUnasked(f) && !a.isPlannedUnasked(roots[0]):
			f.followFrom(cmp.Or(namesake(f.Path.Top(), nearest), roots[0])).inferredIf(true)
		case f.Is(finding.Copies) && f.at != nil && f.at.Program.IsNull():
			if root, copied := edits.find(cmp.Or(f.at.Checked, f.at.Planned), f.at.Prior); copied {
				f.followFrom(root).inferredIf(true)
			}
		}
	}
}

// isPlannedUnasked reports whether only the preview's own plan shows a change, at a path that the program leaves unset.
// The Diff's answer does not name it, so no experiment can show what it follows from.
func (a *attribution) isPlannedUnasked(f *draft) bool {
	isFromPreview := a.HasPlan() && !a.HasOwnPlan()
	return isFromPreview && f.Is(finding.ByPlan) && f.at != nil && f.at.Checked.IsNull() && !a.Answer.All.HasAtOrBelow(f.Path)
}

// namesake returns the root in the property with whose name an output's own begins, or nil.
func namesake(output string, rootIn map[string]*draft) *draft {
	for end := len(output) - 1; end > 0; end-- {
		if root := rootIn[output[:end]]; root != nil && unicode.IsUpper(rune(output[end])) {
			return root
		}
	}
	return nil
}

// roots returns what a knock-on may follow from, likeliest first, and the values of the edits among them.
func (a *attribution) roots() (roots []*draft, edits valueIndex[*draft]) {
	edits = valueIndex[*draft]{}
	for _, f := range a.findings {
		stirs := f.Is(finding.StirsOutputs) && a.Schema.Is().Origin == evidence.Framework
		changesByItself := f.Changes() && !f.follows()
		if changesByItself || stirs {
			roots = append(roots, f)
		}
		if f.Is(finding.IsEdit) && f.Changes() {
			edits.add(f.at.Checked, f)
			edits.add(f.at.Old, f)
		}
	}
	unlikely := func(f *draft) bool { return f.Is(finding.ByPlan) || !f.Changes() }
	slices.SortStableFunc(roots, func(x, y *draft) int { return compareBools(unlikely(x), unlikely(y)) })
	return roots, edits
}

// coverAnswer keeps the promise that every path of the answer has a note.
func (a *attribution) coverAnswer() {
	covered, rootIn := &evidence.PathSet{}, map[string]*draft{}
	var firstRoot *draft
	deepest := 0
	for _, path := range a.Answer.Paths {
		deepest = max(deepest, len(path))
	}
	for _, f := range slices.Backward(changing(a.findings)) {
		// Steps below all of the answer's paths make no difference to what overlaps.
		covered.Add(f.Path[:min(len(f.Path), deepest)])
		if f.root != nil {
			continue
		}
		firstRoot = f
		if list, inList := f.Path.OutermostList(); inList {
			rootIn[list.String()] = f
		}
	}
	forcerKnown := slices.ContainsFunc(a.findings, (*draft).Replaces)
	for _, path := range a.Answer.Paths {
		if covered.Overlaps(path) {
			continue
		}
		var f *draft
		if list, inList := path.OutermostList(); inList && rootIn[list.String()] != nil {
			f = neighbourOf(rootIn[list.String()])
		} else {
			f = a.unwalked(a.At(path), firstRoot)
		}
		// Where a root is known to force the replacement, the answer's marks on other paths add nothing.
		isOnlyEvidence := !a.HasPlan() && !f.neighbour
		marksCount := !forcerKnown || isOnlyEvidence
		f.on(path, note.EffectUpdate)
		if marksCount {
			f.Effect = effectOf(&a.Answer, path)
		}
		a.findings = append(a.findings, f)
	}
	wanted := effectOf(&a.Answer, nil)
	if !slices.ContainsFunc(a.findings, func(f *draft) bool { return f.Effect == wanted || f.Replaces() }) {
		a.findings = append(a.findings, noPropertyNamed(wanted))
	}
}

func neighbourOf(root *draft) *draft {
	f := found(root.Cause, "Pulumi lists this only because another element or field changes.")
	f.neighbour, f.Certainty = true, root.Certainty
	return f.refined(root.Detail).followFrom(root)
}

// unwalked explains a path of the answer that the walk did not come to, or found no change at. root may be nil.
func (a *attribution) unwalked(n *lineage.Node, root *draft) *draft {
	// An output that is null is in none of the values, unless a plan has it.
	nullOutput := !a.HasPlan() && n.Traits().Computed && n.Checked.IsNull()
	switch {
	case nullOutput && root != nil:
		return recomputed(a.diff, n).followFrom(root).inferredIf(true)
	case nullOutput:
		f := recomputedAlone(a.diff, n)
		f.at = n
		return f
	default:
		return noRuleFits(n)
	}
}
