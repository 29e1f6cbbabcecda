package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// draft is a finding with what is needed only while its call is explained. [finish] takes the finding out of it, and
// fills in its subject, its root and the paths of its offers.
type draft struct {
	finding.Finding

	// at is nil for a finding that no lineage led to.
	at *lineage.Node
	// placed is set when the path is not that of the node which was judged.
	placed bool
	// forcing says why the change is a replacement, when it is one.
	forcing finding.Remark
	// hook and partsAt, if set, take the place of the cause's own. The finding is then that hook's doing.
	hook    evidence.Hook
	partsAt lineage.Label

	// needless is set on a value that says nothing although it is not empty.
	needless bool
	// wouldReplace is set when writing the path replaces the resource, though the effect does not say so, and
	// cloudHasMore when the cloud's value holds more than the program's.
	wouldReplace, cloudHasMore bool

	// documents holds two JSON or YAML strings that differ, and inside the paths in them that experiments have singled out.
	documents [2]*evidence.Value
	inside    []evidence.Path

	// completesRead is set on a finding of a refresh's Diff that adds to what its Read reported.
	completesRead bool
	// mayBeDrift is set on a finding of a Read that is drift if the Diff which follows has a change there.
	mayBeDrift bool
	// isIgnoredDrift is set on drift that has got another cause, for an ignoreChanges entry that was meant to hide it.
	isIgnoredDrift bool
	// twin is another path of which the same is to be said.
	twin evidence.Path

	root *draft
	// successor is the finding on the property that takes the place of this deprecated one, or nil.
	successor *draft
	// alone is set on a finding that is a knock-on whenever there is a root for it to follow from. It returns
	// what to say when there is none.
	alone func() *draft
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

// found starts a finding. Its words are those of [finding.Say].
func found(cause note.Cause, format string, arguments ...any) *draft {
	return foundWith(cause, finding.Say(format, arguments...))
}

func foundWith(cause note.Cause, remarks ...finding.Remark) *draft {
	f := &draft{Finding: *finding.New(cause, note.EffectUpdate, remarks...)}
	return f.recurring(note.RecursUnknown)
}

// about ties a rule's finding to the node that was judged.
func (f *draft) about(n *lineage.Node) *draft {
	f.at = n
	if !f.placed {
		f.Path = n.Path()
	}
	return f
}

func (f *draft) also(format string, arguments ...any) *draft {
	return f.adding(finding.Say(format, arguments...))
}

// alsoOptional adds background, which the one line for a plain edit leaves out.
func (f *draft) alsoOptional(format string, arguments ...any) *draft {
	return f.adding(finding.Say(format, arguments...).AsOptional())
}

func (f *draft) adding(remarks ...finding.Remark) *draft {
	f.Add(remarks...)
	return f
}

// saying puts one remark in the place of all that the finding has.
func (f *draft) saying(format string, arguments ...any) *draft {
	f.Remarks = []finding.Remark{finding.Say(format, arguments...)}
	return f
}

// advising sets what to do if no fix is given.
func (f *draft) advising(advice string) *draft {
	f.Advice = advice
	return f
}

func (f *draft) blaming(providerFix string) *draft {
	f.ProviderFix = providerFix
	return f
}

func (f *draft) inferredIf(unseen bool) *draft {
	if unseen {
		f.Certainty = note.Inferred
	}
	return f
}

func (f *draft) recurring(recurs note.Recurs) *draft {
	f.Recurs = recurs
	return f
}

// repeating is for a difference that the provider must make again, whatever the history shows.
func (f *draft) repeating() *draft {
	f.MustRepeat(note.RecursLikely)
	return f
}

func (f *draft) refined(detail string) *draft {
	f.Detail = detail
	return f
}

func (f *draft) standingIf(healthy bool) *draft {
	f.Standing = healthy
	return f
}

func (f *draft) with(effect note.Effect) *draft {
	f.Effect = effect
	return f
}

func (f *draft) on(path evidence.Path, effect note.Effect) *draft {
	f.Path, f.placed = path, true
	return f.with(effect)
}

// doubted marks a finding that counts only when nothing else in its property explains the diff.
func (f *draft) doubted(doubt bool) *draft {
	if doubt {
		f.doubt++
	}
	return f
}

func (f *draft) follows() bool { return f.alone != nil }

func (f *draft) followFrom(root *draft) *draft {
	f.root, f.Recurs = root, root.Recurs
	f.Offers, f.Advice = nil, ""
	if f.Effect != note.EffectReplace {
		f.ProviderFix = ""
	}
	return f
}

// become gives the finding another's cause and wording, and keeps its place and effect.
func (f *draft) become(other *draft) *draft {
	other.Path = f.Path
	other.at = f.at
	other.Effect = f.Effect
	other.forcing = f.forcing
	*f = *other
	return f
}

// listOf returns a finding, which may be nil, and its twin.
func listOf(f *draft) []*draft {
	switch {
	case f == nil:
		return nil
	case f.twin == nil:
		return []*draft{f}
	}
	twin := *f
	// The fix is for the pair, so both notes name the same path.
	for i := range f.Offers {
		if f.Offers[i].Path == nil {
			f.Offers[i].Path = f.Path
		}
	}
	return []*draft{f, twin.on(f.twin, f.Effect)}
}

// changing returns the findings that update or replace the resource.
func changing(findings []*draft) []*draft {
	return slices.DeleteFunc(slices.Clone(findings), func(f *draft) bool { return !f.Changes() })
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
