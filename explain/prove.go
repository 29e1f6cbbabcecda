package explain

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// findRoots diffs again with some differences put right, to learn what forces the replacement and what follows from
// what. These questions come first, in case the budget runs out.
func (lab *laboratory) findRoots() {
	if lab == nil {
		return
	}
	d, dependents := lab.diff, lab.chooseRemedies()
	if remedied := lab.remedyAll(); remedied != nil {
		if d.Answer.Replaces && !remedied.replaces {
			lab.findReplacement()
		}
		if !remedied.changes && !d.HasPlan() {
			lab.findHidden()
		}
		lasting := lab.lastingRoot(remedied)
		for _, f := range dependents {
			if lab.lookups <= maxLookups {
				lasting = lab.findRoot(f, remedied, lasting)
			}
		}
	}
	d.findings = slices.DeleteFunc(d.findings, func(f *finding) bool { return len(f.path) == 0 && f.root != nil })
}

// test tries the finished findings' fixes, then each root by itself, and then what their causes leave open.
func (lab *laboratory) test() {
	if lab == nil {
		return
	}
	d := lab.diff
	if d.Answer.Changes && lab.try(lab.allBut()) != nil {
		lab.tryFixes()
		for i, r := range lab.remedies {
			if f := r.finding; f != nil && f.changes() && f.certainty != Proved && lab.lookups <= maxLookups {
				lab.testRoot(i)
			}
		}
	}
	for _, f := range changing(d.findings) {
		if f.neighbour {
			f.cause, f.detail = f.root.cause, f.root.detail
		}
		if lab.exhausted && f.root == nil && f.certainty != Proved {
			f.also("This was not tested: the budget for extra plans ran out, or the run was cancelled.")
		}
	}
	for _, f := range d.findings {
		if probe := unitOf[f.cause].probe; probe != nil && f.at != nil && f.root == nil && !lab.exhausted {
			probe(lab, f)
		}
	}
}

// chooseRemedies finds a remedy for each root, and returns the findings that can only be caused by another.
func (lab *laboratory) chooseRemedies() (dependents []*finding) {
	d := lab.diff
	findingAt := map[*lineage.Node]*finding{}
	for _, f := range d.findings {
		findingAt[f.at] = f
		switch {
		case !f.changes() || f.neighbour:
		case f.isDependent():
			dependents = append(dependents, f)
		default:
			if r := remedyFor(f.at, f); r != nil {
				lab.remedies = append(lab.remedies, r)
			}
		}
	}
	if len(dependents) > 0 || !d.HasPlan() {
		for _, n := range d.suspects {
			if f := findingAt[n]; f != nil && f.changes() {
				continue
			}
			if r := remedyFor(n, findingAt[n]); r != nil {
				lab.remedies = append(lab.remedies, r)
			}
		}
	}
	return dependents
}

// isDependent reports whether only a change to some other path could make the finding go away.
func (f *finding) isDependent() bool {
	if f.at == nil || f.root != nil || f.cause.has(derived) {
		return true
	}
	return f.cause.has(derivedIfUnset) && f.at.Checked.IsNull()
}

func (lab *laboratory) everyRemedy() []int {
	indexes := make([]int, len(lab.remedies))
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// convict returns the finding for a difference that an experiment has shown to matter.
func (lab *laboratory) convict(i int) *finding {
	d, r := lab.diff, lab.remedies[i]
	switch {
	case r.finding == nil:
		r.finding = d.whyChanged(r.at)
		d.findings = append(d.findings, r.finding)
	case !r.finding.changes() && !d.HasPlan():
		r.finding.become(d.whyChanged(r.at)).effect = EffectUpdate
	}
	r.finding.standing = false
	return r.finding.confirmed()
}

func (f *finding) confirmed() *finding {
	if !f.ambiguous && !f.cause.has(saysNothing) {
		f.certainty = Proved
	}
	return f
}

// findReplacement gives the replacement to the roots that force it, and takes it from the others.
func (lab *laboratory) findReplacement() {
	replaces := func(result *outcome) bool { return result.replaces }
	var forcing []int
	for rest, more := lab.everyRemedy(), true; more; {
		culprits, ok := lab.smallestCause(rest, replaces)
		if !ok {
			return
		}
		for _, i := range culprits {
			if f := lab.convict(i); f.effect != EffectReplace {
				f.effect = EffectReplace
				f.forcing = "Another plan shows that this is what forces the replacement."
			}
		}
		forcing = append(forcing, culprits...)
		rest = slices.DeleteFunc(rest, func(i int) bool { return slices.Contains(culprits, i) })
		result := lab.try(lab.only(forcing...))
		if result == nil {
			return
		}
		more = result.replaces
	}
	for i, r := range lab.remedies {
		if r.finding != nil && r.finding.effect == EffectReplace && !slices.Contains(forcing, i) {
			r.finding.effect = EffectUpdate
		}
	}
}

// findHidden finds the differences that keep a diff when those with a note are put right. An answer that names only
// a top-level property does not show them.
func (lab *laboratory) findHidden() {
	changes := func(result *outcome) bool { return result.changes }
	suspects := slices.DeleteFunc(lab.everyRemedy(), func(i int) bool { return lab.remedies[i].finding != nil && lab.remedies[i].finding.changes() })
	for len(suspects) > 0 {
		if result := lab.try(lab.allBut(suspects...)); result == nil || !result.changes {
			return
		}
		culprits, ok := lab.smallestCause(suspects, changes)
		if !ok {
			return
		}
		for _, i := range culprits {
			lab.convict(i)
		}
		suspects = slices.DeleteFunc(suspects, func(i int) bool { return slices.Contains(culprits, i) })
	}
}

// findRoot attaches a finding to the difference that brings it about, or makes it a root if none does. lasting is
// a root that no remedy removes, if one is known, and it returns the same for the next finding.
func (lab *laboratory) findRoot(f *finding, remedied *outcome, lasting *finding) *finding {
	symptom := func(result *outcome) bool {
		if len(f.path) == 0 {
			return result.changes && (result.replaces || f.effect != EffectReplace)
		}
		return result.changed.Overlaps(f.path)
	}
	if symptom(remedied) {
		// Outputs also become unknown because of what the plan itself changes.
		if f.follows() && f.root != nil && !remedied.changed.Overlaps(f.root.path) {
			if lasting != nil {
				f.followFrom(lasting)
				return lasting
			}
			f.become(f.alone())
		}
		if f.cause.has(byPlan) && lab.diff.HasPlan() {
			f.root = nil
			f.confirmed()
		}
		if lasting == nil && f.root == nil && len(f.path) > 0 {
			return f
		}
		return lasting
	}
	if culprits, ok := lab.smallestCause(lab.everyRemedy(), symptom); ok {
		for _, i := range culprits {
			f.followFrom(lab.convict(i))
		}
		if guessed := !lab.diff.HasPlan() && f.schemaless(); guessed || f.cause.has(saysNothing) {
			f.become(changedWithAnother()).followFrom(lab.convict(culprits[0]))
		}
		f.confirmed()
	}
	return lasting
}

// schemaless reports whether nothing says that the finding's property is an output.
func (f *finding) schemaless() bool { return f.at == nil || f.at.Schema == nil }

// lastingRoot returns a root that is still there when every remedy is applied.
func (lab *laboratory) lastingRoot(remedied *outcome) *finding {
	for _, f := range changing(lab.diff.findings) {
		if f.root == nil && len(f.path) > 0 && remedied.changed.Overlaps(f.path) {
			return f
		}
	}
	return nil
}

// testRoot puts one root right. If that does not help, and nor does putting all right, its note is withdrawn.
func (lab *laboratory) testRoot(i int) {
	f := lab.remedies[i].finding
	original := lab.try(lab.only())
	remedied := lab.try(lab.allBut())
	if original == nil || remedied == nil || lab.testEnclosed(i, remedied) {
		return
	}
	_, inList := f.path.OutermostList()
	gone := func(result *outcome) bool {
		// Adding or removing an element shifts the others, so within a list only the count can be trusted.
		oneFewer := inList && result.countByProperty[f.path.Top()] < original.countByProperty[f.path.Top()]
		return oneFewer || !result.changed.Overlaps(f.path)
	}
	switch result := lab.try(lab.only(i)); {
	case result == nil:
	case gone(result):
		f.confirmed()
	case !gone(remedied):
		f.become(disproved(f))
	}
}

// testEnclosed deals with a difference that may change only because something else in its property does, and reports
// whether it did: the provider names no more than the property, or its plan rewrites a whole set. Putting such a
// difference right shows nothing, so it is left as the only one instead.
func (lab *laboratory) testEnclosed(i int, remedied *outcome) bool {
	d, f := lab.diff, lab.remedies[i].finding
	set, inSet := d.schema.OutermostSet(f.path)
	watched := f.path
	isEnclosed := !d.HasPlan() && !d.Answer.All.HasAtOrBelow(f.path)
	if d.HasPlan() && inSet && f.at.Step.IsKey() {
		watched, isEnclosed = set, true
	}
	if !isEnclosed || !slices.ContainsFunc(d.findings, func(other *finding) bool {
		return other != f && other.changes() && other.root == nil && other.path.Top() == f.path.Top()
	}) {
		return false
	}
	if remedied.mayChange(watched) {
		return !d.HasPlan()
	}
	alone := lab.try(lab.allBut(i))
	switch {
	case alone == nil:
	case alone.mayChange(watched):
		f.confirmed()
	default:
		f.become(cmp.Or(d.judge(valueStays, f.at), found(DiffSuppressed, sameToProvider).standingIf(true))).with(EffectNone)
		f.standingIf(f.standing || !f.at.Edited())
		lab.disown(f)
	}
	return true
}

// disown gives the knock-ons of a finding that has turned out to change nothing another root in its property.
func (lab *laboratory) disown(former *finding) {
	findings := changing(lab.diff.findings)
	root := findings[slices.IndexFunc(findings, func(f *finding) bool { return f.root == nil && f.path.Top() == former.path.Top() })]
	for _, f := range findings {
		if f.root == former {
			f.followFrom(root)
		}
	}
}
