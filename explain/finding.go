package explain

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// finding is a note in the making. Its sentences hold no path with a map key.
type finding struct {
	path evidence.Path
	// placed is set when the path is not that of the node which was judged.
	placed    bool
	at        *lineage.Node // nil for a finding that no lineage led to
	cause     Cause
	detail    string
	effect    Effect
	certainty Certainty
	recurs    Recurs

	message, providerFix string
	// forcing says why the change is a replacement, when it is one.
	forcing string
	// hook and partsAt, if set, take the place of the cause's own. The finding is then that hook's doing.
	hook    evidence.Hook
	partsAt lineage.Label

	offers []offer
	// remark is advice that no action expresses. It is given when no fix is.
	remark string
	// asked is set on a change that the user made, whatever its cause is called, and needless on a value that says
	// nothing although it is not empty.
	asked, needless bool
	// wouldReplace is set when writing the path replaces the resource, though the effect does not say so, and
	// cloudHasMore when the cloud's value holds more than the program's.
	wouldReplace, cloudHasMore bool

	// documents holds two JSON or YAML strings that differ, and inside the paths in them that experiments have singled out.
	documents [2]*evidence.Value
	inside    []evidence.Path

	standing bool
	// completesRead is set on a finding of a refresh's Diff that adds to what its Read reported.
	completesRead bool
	// mayBeDrift is set on a finding of a Read that is drift if the Diff which follows has a change there.
	mayBeDrift bool
	// twin is another path of which the same is to be said.
	twin evidence.Path

	root *finding
	// alone is set on a finding that is a knock-on whenever there is a root for it to follow from. It returns
	// what to say when there is none.
	alone func() *finding
	// neighbour is set on a path that is in the answer only because its root moved it. Its index means nothing in another plan.
	neighbour bool
	// doubt ranks findings that may be side effects of another. Zero is a finding in its own right.
	doubt int
	// ambiguous marks a cause that rests on history which no experiment can recover.
	ambiguous bool
	trial     trial
}

// trial is how an experiment can put a finding's difference right.
type trial uint8

const (
	// byInput edits the inputs to agree with state, and byState edits state to agree with the plan.
	byInput trial = iota
	byState
	noTrial
)

// lastResort is the doubt of a finding that any other in its property overrules.
const lastResort = 9

func found(cause Cause, message string) *finding {
	return &finding{cause: cause, message: message, effect: EffectUpdate, certainty: Observed, recurs: RecursUnknown}
}

func (f *finding) also(sentence string) *finding {
	f.message += " " + sentence
	return f
}

func (f *finding) remarking(advice string) *finding {
	f.remark = advice
	return f
}

func (f *finding) blaming(providerFix string) *finding {
	f.providerFix = providerFix
	return f
}

func (f *finding) inferredIf(unseen bool) *finding {
	if unseen {
		f.certainty = Inferred
	}
	return f
}

func (f *finding) recurring(recurs Recurs) *finding {
	f.recurs = recurs
	return f
}

func (f *finding) refined(detail string) *finding {
	f.detail = detail
	return f
}

func (f *finding) standingIf(healthy bool) *finding {
	f.standing = healthy
	return f
}

func (f *finding) with(effect Effect) *finding {
	f.effect = effect
	return f
}

func (f *finding) on(path evidence.Path, effect Effect) *finding {
	f.path, f.placed = path, true
	return f.with(effect)
}

// doubted marks a finding that counts only when nothing else in its property explains the diff.
func (f *finding) doubted(doubt bool) *finding {
	if doubt {
		f.doubt++
	}
	return f
}

func (f *finding) changes() bool { return f.effect == EffectUpdate || f.effect == EffectReplace }

func (f *finding) follows() bool { return f.alone != nil }

func (f *finding) followFrom(root *finding) *finding {
	f.root, f.recurs = root, root.recurs
	f.offers, f.remark = nil, ""
	if f.effect != EffectReplace {
		f.providerFix = ""
	}
	return f
}

// become gives the finding another's cause and wording, and keeps its place and effect.
func (f *finding) become(other *finding) *finding {
	other.path = f.path
	other.at = f.at
	other.effect = f.effect
	other.forcing = f.forcing
	*f = *other
	return f
}

// listOf returns a finding, which may be nil, and its twin.
func listOf(f *finding) []*finding {
	switch {
	case f == nil:
		return nil
	case f.twin == nil:
		return []*finding{f}
	}
	twin := *f
	// The fix is for the pair, so both notes name the same path.
	for i := range f.offers {
		if f.offers[i].path == nil {
			f.offers[i].path = f.path
		}
	}
	return []*finding{f, twin.on(f.twin, f.effect)}
}

// changing returns the findings that update or replace the resource.
func changing(findings []*finding) []*finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f *finding) bool { return !f.changes() })
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}
