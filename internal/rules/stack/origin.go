package stack

import (
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// Pulumi records only which resources a top-level input depends on. This file finds which output of theirs a changed
// input holds, by looking for the output's old and new text in the input's. A value that is worked out from an output,
// such as a hash, shows none, and its link is then a guess.

func init() { addRule(traceOrigins, findOrigins) }

// origin is the output of another resource that a changed input comes from.
type origin struct {
	*record.Declaration
	// output is nil where it is not known which.
	output evidence.Path
	// isUnknown is set for an input that is not known yet, and isSure unless the link is a guess.
	isUnknown, isSure bool
}

// dependenciesOf is by top-level input.
func dependenciesOf(d *record.Declaration) map[string][]string {
	dependencies := map[string][]string{}
	for name, listed := range d.Request.GetPropertyDependencies() {
		dependencies[name] = listed.GetUrns()
	}
	if d.Transform != nil {
		// Those that a transform adds are inside the values that it returns.
		for name, value := range d.Program.Struct().GetFields() {
			dependencies[name] = slices.Concat(dependencies[name], dependenciesIn(value))
		}
	}
	return dependencies
}

func dependenciesIn(v *structpb.Value) (dependencies []string) {
	fields := v.GetStructValue().GetFields()
	if fields[pulumi.SigKey].GetStringValue() == pulumi.OutputValueSig {
		for _, urn := range fields["dependencies"].GetListValue().GetValues() {
			dependencies = append(dependencies, urn.GetStringValue())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		dependencies = append(dependencies, dependenciesIn(fields[key])...)
	}
	for _, element := range v.GetListValue().GetValues() {
		dependencies = append(dependencies, dependenciesIn(element)...)
	}
	return dependencies
}

// tracer finds the origins of inputs.
type tracer struct {
	search  *evidence.Search
	sources map[*record.Declaration]*source
	// children holds the resources directly under each component, by operation.
	children map[*record.Operation]map[string][]string
}

// input is a top-level property whose origin is sought.
type input struct {
	old, now *evidence.Value
	sources  []*source
	// unknown is the origin of whatever is unknown in it, and untraced that of a change which shows no output.
	unknown, untraced func() origin
}

func findOrigins(s *Stack) {
	s.origins = map[*finding.Finding]origin{}
	t := tracer{search: &s.search, sources: map[*record.Declaration]*source{}, children: map[*record.Operation]map[string][]string{}}
	for d, findings := range s.byDeclaration(s.Findings) {
		dependencies := dependenciesOf(d)
		old, now := sync.OnceValue(d.Recorded.Value), sync.OnceValue(d.Checked().Value)
		inputs := map[string]*input{}
		for _, f := range findings {
			name := f.Path.Top()
			if len(dependencies[name]) == 0 || !comesFromProgram(f) {
				continue
			}
			if inputs[name] == nil {
				inputs[name] = t.newInput(old().Field(name), now().Field(name), t.sourcesAmong(dependencies[name], d))
			}
			if from := t.originOf(inputs[name], f.Path[1:], f.Cause == provider.InputUnknown); from.Declaration != nil {
				s.origins[f] = from
			}
		}
	}
}

func comesFromProgram(f *finding.Finding) bool {
	isInput := provider.IsChangedSetting(f) || f.Cause == provider.InputUnknown || f.Cause == provider.InputChanged
	return isInput && changesByItself(f) && len(f.Path) > 0
}

func (t *tracer) newInput(old, now *evidence.Value, sources []*source) *input {
	in := &input{old: old, now: now, sources: sources}
	in.unknown = sync.OnceValue(func() origin { return t.originOfUnknown(sources, old.Scalars()) })
	in.untraced = sync.OnceValue(func() origin {
		// An input that shows any output of a resource uses that one, and so is not worked out from another.
		texts := slices.Concat(old.Scalars(), now.Scalars())
		for _, s := range sources {
			hasChanged := s.Op == apitype.OpReplace || slices.ContainsFunc(s.changed, func(o output) bool { return !o.isUnseen && !o.isUnknown })
			if hasChanged && !t.search.Mentions(texts, s.known) {
				return origin{Declaration: s.Declaration}
			}
		}
		return origin{}
	})
	return in
}

// changedTexts has the strings and numbers of a part of an input, before and after. The near ones are those of its whole
// list, as an element may have had another index.
type changedTexts struct {
	was, is, wasNear, isNear []*evidence.Value
	wasEmpty                 bool
	mentions                 func(texts, wanted []*evidence.Value) bool
}

// follows reports whether the input is seen to have gone from an output's old value to its new one.
func (c changedTexts) follows(o *output) bool {
	tookNew := c.mentions(c.is, o.after) && c.mentions(c.wasNear, o.before) && !c.mentions(c.was, o.after)
	if tookNew {
		return true
	}
	lostOld := c.mentions(c.was, o.before) && !c.mentions(c.is, o.before)
	bothGone := len(o.after)+len(c.is) == 0
	return lostOld && (bothGone || c.mentions(c.isNear, o.after))
}

// mayFollow is for an output that had no value, or none that is known. That the input now has it may also be an edit.
func (c changedTexts) mayFollow(o *output, of *source) bool {
	mayHaveHadIt := c.wasEmpty
	if o.isUnseen {
		mayHaveHadIt = !of.isCreated()
	}
	return len(o.before) == 0 && mayHaveHadIt && c.mentions(c.is, o.after) && !c.mentions(c.wasNear, o.after)
}

// originOf takes a path inside the input.
func (t *tracer) originOf(in *input, path evidence.Path, isUnknown bool) origin {
	old, now := in.old.At(path), in.now.At(path)
	if isUnknown || now.ContainsUnknown() {
		if len(path) == 0 || len(in.sources) == 1 || t.search.IsSpent() {
			return in.unknown()
		}
		return t.originOfUnknown(in.sources, old.Scalars())
	}
	texts := changedTexts{was: old.Scalars(), is: now.Scalars(), wasEmpty: old.IsEmpty()}
	texts.wasNear, texts.isNear = texts.was, texts.is
	if list, inList := path.OutermostList(); inList {
		texts.wasNear, texts.isNear = in.old.At(list).Scalars(), in.now.At(list).Scalars()
	}
	for _, s := range in.sources {
		// Where an output that stays accounts for the dependency, a short word in common is more likely chance.
		texts.mentions = t.search.Mentions
		if t.search.Mentions(texts.is, s.steady) && t.search.Mentions(texts.was, s.steady) {
			texts.mentions = t.search.Quotes
		}
		for i := 0; i < len(s.changed) && !t.search.IsSpent(); i++ {
			o := &s.changed[i]
			if texts.follows(o) {
				return origin{Declaration: s.Declaration, output: o.path, isSure: true}
			}
			if texts.mayFollow(o, s) {
				return origin{Declaration: s.Declaration, output: o.path}
			}
		}
	}
	if old.IsNull() || now.IsNull() {
		return origin{}
	}
	return in.untraced()
}

// originOfUnknown goes by which outputs the input used to hold. Failing that it takes the likeliest source, and is sure
// only if no other is as likely.
func (t *tracer) originOfUnknown(sources []*source, was []*evidence.Value) (best origin) {
	const (
		changes = iota
		hasUnknownsBesideAKnown
		hasUnknowns
		isAllUnknown
	)
	bestRank := -1
	for _, s := range sources {
		rank := changes
		for i := 0; i < len(s.changed) && !t.search.IsSpent(); i++ {
			o := &s.changed[i]
			if !o.isUnknown {
				continue
			}
			if t.search.Mentions(was, o.before) {
				return origin{Declaration: s.Declaration, output: o.path, isUnknown: true, isSure: true}
			}
			rank = hasUnknowns
		}
		switch {
		case s.IsLookup && rank == changes:
			continue
		case s.isNew:
			rank = isAllUnknown
		case rank == hasUnknowns && t.search.Mentions(was, s.known):
			rank = hasUnknownsBesideAKnown
		}
		if rank == bestRank {
			best.isSure = false
		} else if rank > bestRank {
			best, bestRank = origin{Declaration: s.Declaration, isUnknown: true, isSure: true}, rank
		}
	}
	return best
}
