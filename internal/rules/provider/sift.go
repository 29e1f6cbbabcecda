package provider

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/note"
)

// A difference is proved to cause a diff when the diff goes with every difference put right, and stays with all but
// this one put right. One that leaves no diff by itself is no root, whatever the answer or the plan lists.

// sifting tests the roots of one Diff.
type sifting struct {
	*experimenter
	// remedied is the outcome with every difference put right.
	remedied *outcome
	// idle holds the remedies whose differences give no diff by themselves.
	idle []int
}

// sift proves the roots that cause the diff, and takes back the others.
func (exp *experimenter) sift(remedied *outcome) {
	s := &sifting{experimenter: exp, remedied: remedied}
	// Most guesses are wrong, so those in one property are tried together.
	guesses := map[string][]int{}
	var properties []string
	for i, r := range exp.remedies {
		f := r.draft
		switch {
		case f == nil || !f.Changes() || f.root != nil || exp.lookups > maxLookups:
		case !s.canTell(f):
			s.disprove(f)
		case f.doubt > 0 && !f.IsProved():
			properties = append(properties, f.Path.Top())
			guesses[f.Path.Top()] = append(guesses[f.Path.Top()], i)
		default:
			s.test([]int{i})
		}
	}
	slices.Sort(properties)
	for _, property := range slices.Compact(properties) {
		s.test(guesses[property])
	}
	s.takeBackIdle()
}

// watched is the path at which an experiment shows whether a finding's difference matters. A plan may rewrite a whole set.
func (s *sifting) watched(f *draft) evidence.Path {
	if !s.diff.HasOwnPlan() {
		return f.Path
	}
	set, _ := s.diff.Schema.OutermostSet(f.Path)
	return set
}

// canTell is false if something that no remedy ends changes the same part of the resource.
func (s *sifting) canTell(f *draft) bool { return !s.remedied.mayChange(s.watched(f)) }

// disprove withdraws a finding if the provider shows that its very path still changes with the difference put right.
func (s *sifting) disprove(f *draft) {
	isShownExactly := s.diff.HasOwnPlan() || s.remedied.shown.HasAtOrBelow(f.Path)
	// Adding or removing an element shifts the others, so within a list a path may be another element's.
	_, inList := f.Path.OutermostList()
	hasFewerChanges := inList && s.remedied.countByProperty[f.Path.Top()] < outcomeOf(s.diff).countByProperty[f.Path.Top()]
	if isShownExactly && !hasFewerChanges && s.remedied.changed.Overlaps(f.Path) {
		f.become(disproved(f))
	}
}

// test leaves only a group's differences, and halves the group until each one is known to give a diff or not.
func (s *sifting) test(group []int) {
	result := s.try(s.leaving(group))
	if result == nil {
		return
	}
	// With no diff to compare with, one anywhere is this group's doing.
	bringsDiff := result.changes && !s.remedied.changes
	keepsDiff := bringsDiff || slices.ContainsFunc(group, func(i int) bool { return result.mayChange(s.watched(s.remedies[i].draft)) })
	switch {
	case !keepsDiff:
		s.idle = append(s.idle, group...)
	case len(group) == 1:
		s.remedies[group[0]].draft.confirmed()
	default:
		s.test(group[:len(group)/2])
		s.test(group[len(group)/2:])
	}
}

// leaving is the choice that leaves a group's differences. The remedy for a list's order rewrites the whole list, so
// it cannot be applied around a difference inside.
func (s *sifting) leaving(group []int) choice {
	left := &evidence.PathSet{}
	for _, i := range group {
		left.Add(s.remedies[i].at.Path())
	}
	applied := s.allBut(group...)
	for i, r := range s.remedies {
		if r.at.Aspect == lineage.Order && left.HasAtOrBelow(r.at.Path()) {
			applied[i] = 0
		}
	}
	return applied
}

// takeBackIdle does nothing if no root would be left. The diff then needs several differences together.
func (s *sifting) takeBackIdle() {
	isIdle := map[*draft]bool{}
	for _, i := range s.idle {
		isIdle[s.remedies[i].draft] = true
	}
	roots := slices.DeleteFunc(changing(s.diff.findings), func(f *draft) bool { return f.root != nil || isIdle[f] })
	if len(roots) == 0 {
		return
	}
	rootIn := map[string]*draft{}
	for _, root := range slices.Backward(roots) {
		rootIn[root.Path.Top()] = root
	}
	for _, i := range s.idle {
		f := s.remedies[i].draft
		s.takeBack(f, rootIn[f.Path.Top()], roots[0])
	}
	for _, f := range s.diff.findings {
		if isIdle[f.root] && (f.root.root != nil || !f.root.Changes()) {
			f.followFrom(cmp.Or(rootIn[f.root.Path.Top()], roots[0]))
		}
	}
}

// takeBack deals with a difference that gives no diff by itself. neighbour is a root in the same property, or nil.
func (s *sifting) takeBack(f, neighbour, anyRoot *draft) {
	d, n := s.diff, f.at
	_, inSet := d.Schema.OutermostSet(f.Path)
	isSent := d.Answer.All.HasAtOrBelow(f.Path)
	if d.HasPlan() {
		isSent = !inSet || neighbour == nil
	}
	namedLength, isInAnswer := d.Answer.All.Above(f.Path)
	switch {
	case n.Aspect == lineage.Order:
		f.become(orderStays.judge(d, n)).with(note.EffectNone)
	case n.Edited() && (isSent || neighbour == nil):
		// The update carries the edit, although it would not be made for this alone.
	case isSent:
		f.become(changedWithAnother()).followFrom(cmp.Or(neighbour, anyRoot))
	case neighbour == nil && isInAnswer:
		// Something in this property changes, and nothing shows what.
		f.become(changedWithAnother()).on(f.Path[:namedLength], f.Effect).followFrom(anyRoot)
	default:
		f.become(cmp.Or(valueStays.judge(d, n), found(DiffSuppressed, sameToProvider).standingIf(true))).with(note.EffectNone)
		f.standingIf(f.Standing || !n.Edited())
	}
}
