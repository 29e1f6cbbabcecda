package analysis

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// origin is the output of another resource that a changed input comes from.
type origin struct {
	*passage
	// output is nil where it is not known which.
	output evidence.Path
	// isUnknown is set for an input that is not known yet, and isSure unless the link is a guess.
	isUnknown, isSure bool
}

type dependency struct{ URNs []string }

// dependenciesOf is by top-level input, which is as much as Pulumi records.
func dependenciesOf(p *passage) (dependencies map[string]dependency) {
	_ = json.Unmarshal(p.dependencies, &dependencies) // Without them nothing is linked.
	if p.transform == nil {
		return dependencies
	} else if dependencies == nil {
		dependencies = map[string]dependency{}
	}
	// Those that a transform adds are inside the values that it returns.
	inputs, _ := grpclog.Split(p.bags().program)
	for name, value := range inputs {
		all := dependencies[name].URNs
		for _, match := range dependencyList.FindAllSubmatch(value, -1) {
			var listed []string
			_ = json.Unmarshal(match[1], &listed) // It may be a property of that name.
			all = append(all, listed...)
		}
		dependencies[name] = dependency{all}
	}
	return dependencies
}

var dependencyList = regexp.MustCompile(`"dependencies":(\[("([^"\\]|\\.)*",?)*\])`)

// output is one value of a resource that has changed, or may have. Each side has the strings and numbers in it.
type output struct {
	// path may be printed, and depth is the length of the whole.
	path          evidence.Path
	depth         int
	before, after []*evidence.Value
	// isUnknown is set when it is not known yet, and isUnseen when it is not known what it was.
	isUnknown, isUnseen bool
}

// source is a resource that others may take values from.
type source struct {
	*passage
	changed []output
	// known has the strings and numbers of all its outputs that are not unknown now, old and new, and steady those of the ones that stay.
	known, steady []*evidence.Value
	// isNew is set when nothing is known of its old outputs.
	isNew bool
}

// tracer finds the origins of one run's inputs.
type tracer struct {
	*Analysis
	sources map[*passage]*source
	// children holds the resources directly under each component, by run.
	children map[*run]map[string][]string
}

// A stack reference holds the other stack's outputs in one property.
const (
	stackReference   = "pulumi:pulumi:StackReference"
	referencedValues = "outputs"
)

func (t *tracer) sourceOf(p *passage) *source {
	if t.sources[p] != nil {
		return t.sources[p]
	}
	before, masked := t.decodeMasked(p.open().before)
	after := t.decode(firstBag(p.open().after, []byte("{}")))
	isPreview := !p.run.deploys && !p.isLookup && !p.isQuiet
	s, depth := &source{passage: p, isNew: before == nil}, 1
	t.sources[p] = s
	if urns.Type(p.urn) == stackReference {
		depth = 2
	}
	empty := evidence.NewObject(nil)
	unknown := &evidence.PathSet{}
	visit := func(path evidence.Path, was, is *evidence.Value) {
		_, isMasked := masked.Above(path.WithoutIndexes())
		// A preview leaves out the outputs that it does not know.
		o := output{path[:min(depth, len(path))], len(path), was.Scalars(), is.Scalars(), is.ContainsUnknown() || is.IsNull() && isPreview && len(path) == 1, s.isNew || isMasked}
		s.changed = append(s.changed, o)
		if o.isUnknown {
			unknown.Add(path[:1])
		}
	}
	lineage.Differences(after, cmp.Or(before, &empty), nil, func(n *lineage.Node) {
		if n.Parent == nil {
			return
		}
		if path := n.Path(); len(path) >= depth {
			visit(path, n.Base(), n.Lead())
		} else if path.Top() == referencedValues {
			for _, key := range evidence.Keys(n.Lead()) {
				visit(path.Append(evidence.Key(key)), nil, n.Lead().Field(key))
			}
		}
	})
	for _, key := range evidence.Keys(before, after) {
		if !unknown.Has(evidence.Path{evidence.Key(key)}) {
			s.known = slices.Concat(s.known, before.Field(key).Scalars(), after.Field(key).Scalars())
		}
		if evidence.Equal(before.Field(key), after.Field(key), nil) {
			s.steady = append(s.steady, after.Field(key).Scalars()...)
		}
	}
	// Of two outputs with one value, a whole property is the likelier to be used.
	slices.SortStableFunc(s.changed, func(x, y output) int { return x.depth - y.depth })
	s.addID()
	return s
}

// addID adds the one output that is not among the properties.
func (s *source) addID() {
	was := evidence.NewString(s.id)
	is := evidence.NewString(s.newID)
	if s.id != s.newID && !s.isLookup {
		s.changed = append(s.changed, output{evidence.Path{evidence.Key("id")}, 1, was.Scalars(), is.Scalars(), s.newID == "", false})
	}
	if s.newID != "" {
		s.known = slices.Concat(s.known, was.Scalars(), is.Scalars())
	}
}

// sourcesAmong returns the dependencies whose outputs may have changed. A component stands for all below it.
func (t *tracer) sourcesAmong(dependencies []string, of *passage) (sources []*source) {
	r := of.run
	if t.children[r] == nil {
		t.children[r] = map[string][]string{}
		for _, p := range r.inOrder() {
			t.children[r][p.parent] = append(t.children[r][p.parent], p.urn)
		}
	}
	seen := map[string]bool{of.urn: true}
	for queue := slices.Clone(dependencies); len(queue) > 0; queue = queue[1:] {
		p := r.passages[queue[0]]
		if p == nil || seen[p.urn] {
			continue
		}
		seen[p.urn] = true
		if !p.custom && len(t.children[r][p.urn]) > 0 {
			queue = append(queue, t.children[r][p.urn]...)
		} else if !p.isQuiet || p.open().after != nil || p.op == "replace" {
			sources = append(sources, t.sourceOf(p))
		}
	}
	return sources
}

// input is a top-level property whose origin is sought.
type input struct {
	old, now *evidence.Value
	sources  []*source
	// unknown is the origin of whatever is unknown in it, and untraced that of a change which shows no output.
	unknown, untraced func() origin
}

// findOrigins returns the origin of each edit that is another resource's doing.
func (a *Analysis) findOrigins(byPassage map[*passage][]*report.Line) map[*report.Line]origin {
	t := tracer{a, map[*passage]*source{}, map[*run]map[string][]string{}}
	origins := map[*report.Line]origin{}
	for p, lines := range byPassage {
		if !slices.ContainsFunc(lines, comesFromProgram) {
			continue
		}
		dependencies := dependenciesOf(p)
		inputs := map[string]*input{}
		bags := sync.OnceValues(func() (old, now *evidence.Value) {
			own := p.bags()
			return a.decode(own.recorded), a.decode(firstBag(own.checked, own.program))
		})
		for _, line := range lines {
			path := evidence.ParsePath(line.Path)
			if len(dependencies[path.Top()].URNs) == 0 || !comesFromProgram(line) {
				continue
			}
			old, now := bags()
			if inputs[path.Top()] == nil {
				inputs[path.Top()] = t.newInput(old.At(path[:1]), now.At(path[:1]), t.sourcesAmong(dependencies[path.Top()].URNs, p))
			}
			from := t.originOf(inputs[path.Top()], path[1:], line.Cause == explain.InputUnknown)
			if from.passage != nil {
				origins[line] = from
			}
		}
	}
	return origins
}

func comesFromProgram(line *report.Line) bool {
	isSetting := line.RPC == "DiffConfig" && line.Cause == explain.ProviderConfigChanged
	return changesByItself(line) && (isSetting || line.Cause == explain.InputUnknown || line.Cause == explain.InputChanged)
}

func (t *tracer) newInput(old, now *evidence.Value, sources []*source) *input {
	in := &input{old: old, now: now, sources: sources}
	in.unknown = sync.OnceValue(func() origin { return t.originOfUnknown(sources, old.Scalars()) })
	in.untraced = sync.OnceValue(func() origin {
		// A value that is worked out from an output, such as a hash, shows none. One that shows an output uses that.
		texts := slices.Concat(old.Scalars(), now.Scalars())
		for _, s := range sources {
			hasChanged := s.op == "replace" || slices.ContainsFunc(s.changed, func(o output) bool { return !o.isUnseen && !o.isUnknown })
			if hasChanged && !t.search.Mentions(texts, s.known) {
				return origin{passage: s.passage}
			}
		}
		return origin{}
	})
	return in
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
	was, is := old.Scalars(), now.Scalars()
	wasNear, isNear := was, is
	// An element may have had another index.
	if list, inList := path.OutermostList(); inList {
		wasNear = in.old.At(list).Scalars()
		isNear = in.now.At(list).Scalars()
	}
	for _, s := range in.sources {
		// Where an output that stays accounts for the dependency, a short word in common is more likely chance.
		mentions := t.search.Mentions
		if t.search.Mentions(is, s.steady) && t.search.Mentions(was, s.steady) {
			mentions = t.search.Quotes
		}
		for i := 0; i < len(s.changed) && !t.search.IsSpent(); i++ {
			o := &s.changed[i]
			switch {
			case mentions(is, o.after) && mentions(wasNear, o.before) && !mentions(was, o.after),
				mentions(was, o.before) && !mentions(is, o.before) && (mentions(isNear, o.after) || len(o.after)+len(is) == 0):
				return origin{s.passage, o.path, false, true}
			case len(o.before) == 0 && (o.isUnseen && !s.isCreated() || !o.isUnseen && old.IsEmpty()) && mentions(is, o.after) && !mentions(wasNear, o.after):
				return origin{passage: s.passage, output: o.path}
			}
		}
	}
	if old.IsNull() || now.IsNull() {
		return origin{}
	}
	return in.untraced()
}

// isCreated reports whether the program is known to have the resource, or to read it, for the first time.
func (s *source) isCreated() bool {
	return s.isNew && s.op != "replace" && (s.op != "" || !s.isLookup)
}

// originOfUnknown goes by which outputs the input used to hold.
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
			if o := s.changed[i]; o.isUnknown && t.search.Mentions(was, o.before) {
				return origin{s.passage, o.path, true, true}
			} else if o.isUnknown {
				rank = hasUnknowns
			}
		}
		switch {
		case s.isLookup && rank == changes:
			continue
		case s.isNew:
			rank = isAllUnknown
		case rank == hasUnknowns && t.search.Mentions(was, s.known):
			rank = hasUnknownsBesideAKnown
		}
		if rank == bestRank {
			best.isSure = false
		} else if rank > bestRank {
			best, bestRank = origin{s.passage, nil, true, true}, rank
		}
	}
	return best
}
