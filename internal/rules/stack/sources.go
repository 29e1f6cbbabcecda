package stack

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record"
)

// source is a resource that others may take values from.
type source struct {
	*record.Declaration
	changed []output
	// known has the strings and numbers of all its outputs that are not unknown now, old and new, and steady those of the ones that stay.
	known, steady []*evidence.Value
	// isNew is set when nothing is known of its old outputs.
	isNew bool
}

// output is one value of a resource that has changed, or may have. Each side has the strings and numbers in it.
type output struct {
	// path may be printed, and depth is the length of the whole.
	path          evidence.Path
	depth         int
	before, after []*evidence.Value
	// isUnknown is set when it is not known yet, and isUnseen when it is not known what it was.
	isUnknown, isUnseen bool
}

// A stack reference holds the other stack's outputs in one property.
const (
	stackReference   = "pulumi:pulumi:StackReference"
	referencedValues = "outputs"
)

// isCreated reports whether the program is known to have the resource, or to read it, for the first time.
func (s *source) isCreated() bool {
	isLookupWithoutStep := s.IsLookup && s.Op == ""
	return s.isNew && s.Op != apitype.OpReplace && !isLookupWithoutStep
}

// sourcesAmong returns the dependencies whose outputs may have changed. A component stands for all below it.
func (t *tracer) sourcesAmong(dependencies []string, of *record.Declaration) (sources []*source) {
	children := t.childrenIn(of.Operation)
	seen := map[string]bool{of.URN: true}
	for queue := slices.Clone(dependencies); len(queue) > 0; queue = queue[1:] {
		d := of.Operation.Declaration(queue[0])
		if d == nil || seen[d.URN] {
			continue
		}
		seen[d.URN] = true
		switch {
		case !d.Request.GetCustom() && len(children[d.URN]) > 0:
			queue = append(queue, children[d.URN]...)
		case !d.IsUnchanged() || d.HasDrifted() || urns.IsProvider(d.URN):
			if t.sources[d] == nil {
				t.sources[d] = newSource(d)
			}
			sources = append(sources, t.sources[d])
		}
	}
	return sources
}

func (t *tracer) childrenIn(o *record.Operation) map[string][]string {
	if t.children[o] == nil {
		t.children[o] = map[string][]string{}
		for _, d := range o.Declarations() {
			parent := d.Request.GetParent()
			t.children[o][parent] = append(t.children[o][parent], d.URN)
		}
	}
	return t.children[o]
}

func newSource(d *record.Declaration) *source {
	before, secrets := d.OldOutputs.ValueAndSecrets()
	after := d.Outputs.OrEmpty().Value()
	s := &source{Declaration: d, isNew: before == nil}
	s.findChanged(before, after, evidence.NewPathSet(secrets...))

	isUnknown := map[string]bool{}
	for _, o := range s.changed {
		isUnknown[o.path.Top()] = isUnknown[o.path.Top()] || o.isUnknown
	}
	for _, key := range evidence.Keys(before, after) {
		if !isUnknown[key] {
			s.known = slices.Concat(s.known, before.Field(key).Scalars(), after.Field(key).Scalars())
		}
		if evidence.Equal(before.Field(key), after.Field(key), nil) {
			s.steady = append(s.steady, after.Field(key).Scalars()...)
		}
	}
	s.addID()
	return s
}

// findChanged takes the paths at which the old outputs are masked.
func (s *source) findChanged(before, after *evidence.Value, masked *evidence.PathSet) {
	// Keys further down may be secret.
	printable := 1
	if urns.Type(s.URN) == stackReference {
		printable = 2
	}
	// A preview leaves out the outputs that it does not know.
	omitsUnknowns := !s.Operation.Deploys && !s.IsLookup && !s.IsUnchanged()
	add := func(path evidence.Path, was, is *evidence.Value) {
		_, isMasked := masked.Above(path.WithoutIndexes())
		isOmitted := omitsUnknowns && is.IsNull() && len(path) == 1
		s.changed = append(s.changed, output{
			path: path[:min(printable, len(path))], depth: len(path), before: was.Scalars(), after: is.Scalars(),
			isUnknown: isOmitted || is.ContainsUnknown(), isUnseen: s.isNew || isMasked,
		})
	}
	empty := evidence.NewObject(nil)
	lineage.Differences(after, cmp.Or(before, &empty), nil, func(n *lineage.Node) {
		path := n.Path()
		switch {
		case len(path) >= printable:
			add(path, n.Base(), n.Lead())
		case path.Top() == referencedValues:
			for _, key := range evidence.Keys(n.Lead()) {
				add(path.Append(evidence.Key(key)), nil, n.Lead().Field(key))
			}
		}
	})
	// Of two outputs with one value, a whole property is the likelier to be used.
	slices.SortStableFunc(s.changed, func(x, y output) int { return x.depth - y.depth })
}

// addID adds the one output that is not among the properties.
func (s *source) addID() {
	was, is := evidence.NewString(s.ID), evidence.NewString(s.NewID)
	if s.ID != s.NewID && !s.IsLookup {
		s.changed = append(s.changed, output{
			path: evidence.Path{evidence.Key("id")}, depth: 1, before: was.Scalars(), after: is.Scalars(), isUnknown: s.NewID == "",
		})
	}
	if s.NewID != "" {
		s.known = slices.Concat(s.known, was.Scalars(), is.Scalars())
	}
}
