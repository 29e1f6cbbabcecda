package explain

import (
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/lineage"
)

// prove tests the findings by diffing again with some differences put right. The questions that matter
// most come first, in case the budget runs out.
func prove(d *diff, request *pulumirpc.DiffRequest) {
	lab := &laboratory{diff: d, request: request, outcomes: map[string]*outcome{}}
	dependents := lab.chooseRemedies()
	original := outcomeOf(d)
	lab.outcomes[string(lab.only())] = original

	if remedied := lab.try(lab.allBut()); remedied != nil {
		if original.replaces && !remedied.replaces {
			lab.findReplacement()
		}
		lasting := lab.lastingRoot(remedied)
		for _, f := range dependents {
			if lab.lookups <= maxLookups {
				lasting = lab.findRoot(f, remedied, lasting)
			}
		}
		lab.checkIgnores()
		for i, r := range lab.remedies {
			if f := r.finding; f != nil && f.changes() && f.certainty != Proved && lab.lookups <= maxLookups {
				lab.testRoot(i, original, remedied)
			}
		}
	}
	d.findings = slices.DeleteFunc(d.findings, func(f *finding) bool { return len(f.path) == 0 && f.root != nil })
	for _, f := range changing(d.findings) {
		if f.neighbour {
			f.cause, f.detail = f.root.cause, f.root.detail
		}
		if lab.exhausted && f.root == nil && f.certainty != Proved {
			f.also("This was not tested: the budget for extra plans ran out, or the run was cancelled.")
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
				f.effect, f.forcing = EffectReplace, "Another plan shows that this is what forces the replacement."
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

// checkIgnores tries the offered ignoreChanges entries, with the roots that they do not cover put right.
func (lab *laboratory) checkIgnores() {
	entries := lab.diff.offeredIgnores()
	if len(entries) == 0 {
		return
	}
	applied := lab.only()
	for i, r := range lab.remedies {
		if r.finding != nil && r.finding.changes() && r.finding.offerOf(ActionIgnoreChanges) == nil {
			applied[i] = 1
		}
	}
	result := lab.try(applied, entries...)
	if result == nil {
		return
	}
	for _, f := range changing(lab.diff.findings) {
		switch offered := f.offerOf(ActionIgnoreChanges); {
		case offered == nil:
		case !result.changes:
			offered.Tried = true
		case !f.at.Edited() && result.changed.Overlaps(f.path):
			// The engine resets an edited input itself, which an experiment inside the provider does not.
			f.withdraw(ActionIgnoreChanges)
		}
	}
}

// testRoot puts one root right. If that does not help, and nor does putting all right, its note is withdrawn.
func (lab *laboratory) testRoot(i int, original, remedied *outcome) {
	f := lab.remedies[i].finding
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
