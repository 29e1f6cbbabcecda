package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// findRoots diffs again with some differences put right, to learn what forces the replacement and what follows from
// what. These questions come first, in case the budget runs out.
func (exp *experimenter) findRoots() {
	if exp == nil {
		return
	}
	d, dependents := exp.diff, exp.chooseRemedies()
	if remedied := exp.remedyAll(); remedied != nil {
		if d.Answer.Replaces && !remedied.replaces {
			exp.findReplacement()
		}
		if !remedied.changes && !d.HasPlan() {
			exp.findHidden()
		}
		lasting := exp.lastingRoot(remedied)
		for _, f := range dependents {
			// Without a plan of its own, an experiment shows only what its answer names.
			canBeSeen := d.HasOwnPlan() || !d.HasPlan() || len(f.Path) == 0 || d.Answer.All.HasAtOrBelow(f.Path)
			if canBeSeen && exp.lookups <= maxLookups {
				lasting = exp.findRoot(f, remedied, lasting)
			}
		}
	}
	d.findings = slices.DeleteFunc(d.findings, func(f *draft) bool { return len(f.Path) == 0 && f.root != nil })
}

// test tries each root by itself, then the fixes, then other ways round a replacement, and then what the causes leave open.
func (exp *experimenter) test() {
	if exp == nil {
		return
	}
	d := exp.diff
	var remedied *outcome
	if d.Answer.Changes {
		remedied = exp.try(exp.allBut())
	}
	if remedied != nil {
		exp.sift(remedied)
	}
	exp.spendTheRest()
	if remedied != nil {
		exp.tryFixes()
	}
	for _, f := range changing(d.findings) {
		if f.neighbour {
			f.Cause, f.Detail = f.root.Cause, f.root.Detail
		}
	}
	if d.Answer.Replaces {
		exp.avoidReplacement()
	}
	for _, f := range changing(d.findings) {
		hasUntriedFix := len(f.Offers) > 0 && !f.Offers[0].Tried
		if exp.shortage != "" && f.root == nil && (!f.isTested() || hasUntriedFix || f.Replaces()) {
			f.also("This was not fully tested, because %s.", string(exp.shortage))
		}
	}
	for _, f := range d.findings {
		if probe := units[f.Cause].probe; probe != nil && f.at != nil && f.root == nil && !exp.isStopped {
			probe(exp, f)
		}
	}
}

// chooseRemedies finds a remedy for each root, and returns the findings that can only be caused by another.
func (exp *experimenter) chooseRemedies() (dependents []*draft) {
	d := exp.diff
	findingAt := map[*lineage.Node]*draft{}
	for _, f := range d.findings {
		findingAt[f.at] = f
		switch {
		case !f.Changes() || f.neighbour:
		case f.isDependent():
			dependents = append(dependents, f)
		default:
			if r := remedyFor(f.at, f); r != nil {
				exp.remedies = append(exp.remedies, r)
			}
		}
	}
	if len(dependents) > 0 || !d.HasPlan() {
		for _, n := range d.suspects {
			if f := findingAt[n]; f != nil && f.Changes() {
				continue
			}
			if r := remedyFor(n, findingAt[n]); r != nil {
				exp.remedies = append(exp.remedies, r)
			}
		}
	}
	return dependents
}

// isDependent reports whether only a change to some other path could make the finding go away.
func (f *draft) isDependent() bool {
	if f.at == nil || f.root != nil || f.Is(finding.Derived) {
		return true
	}
	return f.Is(finding.DerivedIfUnset) && f.at.Checked.IsNull()
}

func (exp *experimenter) everyRemedy() []int {
	indexes := make([]int, len(exp.remedies))
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// convict returns the finding for a difference that an experiment has shown to matter.
func (exp *experimenter) convict(i int) *draft {
	d, r := exp.diff, exp.remedies[i]
	switch {
	case r.draft == nil:
		r.draft = whyChanged(d, r.at)
		d.findings = append(d.findings, r.draft)
	case !r.draft.Changes() && !d.HasPlan():
		r.draft.become(whyChanged(d, r.at)).Effect = note.EffectUpdate
	}
	r.draft.Standing = false
	return r.draft.confirmed()
}

func (f *draft) confirmed() *draft {
	// A respelling that may be drift has another cause if it is.
	mayHaveOtherCause := f.ambiguous || (f.Has(finding.MayBeDrift) && !f.Is(finding.MayBeOutside))
	if !mayHaveOtherCause && !f.Is(finding.SaysNothing) {
		f.Prove()
	}
	return f
}

// isTested is also true of a finding that stays unproved because its history is open.
func (f *draft) isTested() bool { return f.Support.Proves != "" }

// findReplacement gives the replacement to the roots that force it, and takes it from the others.
func (exp *experimenter) findReplacement() {
	replaces := func(result *outcome) bool { return result.replaces }
	var forcing []int
	for rest, more := exp.everyRemedy(), true; more; {
		culprits, ok := exp.smallestCause(rest, replaces)
		if !ok {
			return
		}
		for _, i := range culprits {
			if f := exp.convict(i); f.Effect != note.EffectReplace {
				f.Effect = note.EffectReplace
				f.forcing = finding.Say("A test shows that this is what forces the replacement.")
			}
		}
		forcing = append(forcing, culprits...)
		rest = slices.DeleteFunc(rest, func(i int) bool { return slices.Contains(culprits, i) })
		result := exp.try(exp.only(forcing...))
		if result == nil {
			return
		}
		more = result.replaces
	}
	for i, r := range exp.remedies {
		if r.draft != nil && r.draft.Effect == note.EffectReplace && !slices.Contains(forcing, i) {
			r.draft.Effect = note.EffectUpdate
		}
	}
}

// findHidden finds the differences that keep a diff when those with a note are put right. An answer that names only
// a top-level property does not show them.
func (exp *experimenter) findHidden() {
	changes := func(result *outcome) bool { return result.changes }
	suspects := slices.DeleteFunc(exp.everyRemedy(), func(i int) bool { return exp.remedies[i].draft != nil && exp.remedies[i].draft.Changes() })
	for len(suspects) > 0 {
		if result := exp.try(exp.allBut(suspects...)); result == nil || !result.changes {
			return
		}
		culprits, ok := exp.smallestCause(suspects, changes)
		if !ok {
			return
		}
		for _, i := range culprits {
			exp.convict(i)
		}
		suspects = slices.DeleteFunc(suspects, func(i int) bool { return slices.Contains(culprits, i) })
	}
}

// findRoot attaches a finding to the difference that brings it about, or makes it a root if none does. lasting is
// a root that no remedy removes, if one is known, and it returns the same for the next finding.
func (exp *experimenter) findRoot(f *draft, remedied *outcome, lasting *draft) *draft {
	symptom := func(result *outcome) bool {
		if len(f.Path) == 0 {
			return result.changes && (result.replaces || f.Effect != note.EffectReplace)
		}
		return result.changed.Overlaps(f.Path)
	}
	if symptom(remedied) {
		// Outputs also become unknown because of what the plan itself changes.
		if f.follows() && f.root != nil && !remedied.changed.Overlaps(f.root.Path) {
			if lasting != nil {
				f.followFrom(lasting)
				return lasting
			}
			f.become(f.alone())
		}
		if f.Is(finding.ByPlan) && exp.diff.HasPlan() {
			f.root = nil
			f.confirmed()
		}
		if lasting == nil && f.root == nil && len(f.Path) > 0 {
			return f
		}
		return lasting
	}
	if culprits, ok := exp.smallestCause(exp.everyRemedy(), symptom); ok {
		for _, i := range culprits {
			f.followFrom(exp.convict(i))
		}
		guessed := !exp.diff.HasPlan() && f.schemaless()
		if guessed || f.Is(finding.SaysNothing) {
			f.become(changedWithAnother()).followFrom(exp.convict(culprits[0]))
		}
		f.confirmed()
	}
	return lasting
}

// schemaless reports whether nothing says that the finding's property is an output.
func (f *draft) schemaless() bool { return f.at == nil || f.at.Schema == nil }

// lastingRoot returns a root that is still there when every remedy is applied.
func (exp *experimenter) lastingRoot(remedied *outcome) *draft {
	for _, f := range changing(exp.diff.findings) {
		if f.root == nil && len(f.Path) > 0 && remedied.changed.Overlaps(f.Path) {
			return f
		}
	}
	return nil
}
