package stack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// DependencyChanged is an input that changes because the resource that it comes from does.
const DependencyChanged note.Cause = "dependency-changed"

func init() {
	finding.Define(DependencyChanged, finding.Definition{Traits: finding.Follows})
	addRule(linkDependencies, linkToRoots)
}

// longestChain is how many links a message spells out before it skips to the root.
const longestChain = 4

// chain is the way from a finding to its root, perhaps in another resource.
type chain struct {
	root finding.Root
	// recurs is set if the root comes back.
	recurs note.Recurs
	// links are clauses such as "subnet is replaced, because its parent is unknown". The last names the root.
	links []string
}

func (c *chain) String() string { return strings.Join(c.links, ", because ") }

func (c *chain) passRecursTo(f *finding.Finding) {
	if c.recurs != "" {
		f.MustRepeat(c.recurs)
	}
}

// rootVia is the chain's root, for a finding whose nearest link is the given resource.
func (c *chain) rootVia(urn string) *finding.Root {
	return &finding.Root{URN: c.root.URN, Path: c.root.Path, Via: urn}
}

type linker struct {
	*Stack
	// gravest and rootIn hold the findings that change a resource: the one that does most, and a root for each property.
	gravest map[*record.Declaration]*finding.Finding
	rootIn  map[property]*finding.Finding
	chains  map[*finding.Finding]*chain
}

// property is a top-level one.
type property struct {
	of   *record.Declaration
	name string
}

func newLinker(s *Stack) linker {
	l := linker{
		Stack: s, gravest: map[*record.Declaration]*finding.Finding{}, rootIn: map[property]*finding.Finding{}, chains: map[*finding.Finding]*chain{},
	}
	for d, findings := range s.byDeclaration(s.Findings) {
		l.gravest[d] = gravestOf(findings)[d.URN]
		for _, f := range findings {
			at := property{d, f.Path.Top()}
			isBest := l.rootIn[at] == nil || f == l.gravest[d]
			if changesByItself(f) && isBest {
				l.rootIn[at] = f
			}
		}
	}
	return l
}

// linkToRoots makes each input that changes because another resource does a knock-on of that one's root.
func linkToRoots(s *Stack) {
	l := newLinker(s)
	// The chains go by the findings as they were, so none is changed before all are known.
	var changes []func()
	for _, f := range s.Findings {
		from, hasOrigin := s.origins[f]
		switch {
		case l.isLinked(f):
			upstream, own := l.chainFrom(from), l.inputClause(f)
			changes = append(changes, func() { follow(f, from, own, upstream) })
		case hasOrigin:
			f.Add(finding.Say("It comes from %s, which is being created.", s.Names.Name(from.URN)).AsOptional())
			f.OtherURN = from.URN
		case l.linkedCauseOf(f) != nil:
			upstream := l.chainThrough(l.linkedCauseOf(f))
			changes = append(changes, func() { followFurther(f, upstream) })
		}
	}
	for _, change := range changes {
		change()
	}
}

// isLinked reports whether a finding is its origin's doing. A resource's reference to a new one is not: it is an edit.
func (l linker) isLinked(f *finding.Finding) bool {
	from, hasOrigin := l.origins[f]
	if !hasOrigin {
		return false
	}
	return l.gravest[from.Declaration] != nil || from.IsLookup || from.OldOutputs != "" || urns.IsProvider(f.URN)
}

// linkedCauseOf returns the finding of another resource that a knock-on follows from, if that one is linked in turn.
func (l linker) linkedCauseOf(f *finding.Finding) *finding.Finding {
	if f.RootURN() == "" {
		return nil
	}
	d := l.DeclarationAt(f.Root.URN, f.Entry)
	if cause := cmp.Or(l.rootIn[property{d, f.Root.Path.Top()}], l.gravest[d]); l.isLinked(cause) {
		return cause
	}
	return nil
}

func follow(f *finding.Finding, from origin, own string, upstream *chain) {
	verb := "Updated"
	if f.Replaces() {
		verb = "Replaced"
	}
	remarks := []finding.Remark{finding.Say("%s because %s, because %s.", verb, own, upstream.String())}
	if from.isUnknown {
		remarks = append(remarks, provider.MayTurnOutSame)
	}
	// The program asks for the new value as it would for an edit, so no fix for a neighbour may undo it.
	f.Circumstances.Asked = f.IsAsked()
	if f.Cause == ReplaceOnChanges {
		f.Remarks = remarks
		f.Add(finding.Say("The replaceOnChanges option turns that into a replacement."))
	} else {
		f.Reclassify(DependencyChanged, remarks...)
	}
	if !from.isSure {
		f.Certainty = note.Inferred
	}
	f.Evidence = note.EvidenceEngine
	f.Recurs = note.RecursNo
	upstream.passRecursTo(f)
	f.Root = upstream.rootVia(from.URN)
}

// followFurther takes a knock-on of a provider's setting, or of a resource that an option names, on to the real root.
func followFurther(f *finding.Finding, upstream *chain) {
	if f.Cause == provider.ProviderConfigChanged {
		f.Reclassify(DependencyChanged, f.Remarks...)
		f.Evidence = note.EvidenceEngine
	}
	f.Add(finding.Say("That is because %s.", upstream.String()))
	upstream.passRecursTo(f)
	f.Root = upstream.rootVia(f.Root.URN)
}

// chainFrom explains why an output changes, down to the root.
func (l linker) chainFrom(from origin) *chain {
	if gravest := l.gravest[from.Declaration]; gravest != nil {
		return l.chainThrough(cmp.Or(l.rootIn[property{from.Declaration, from.output.Top()}], gravest))
	}
	name, what := l.Names.Name(from.URN), "an output"
	if len(from.output) > 0 {
		what = "the output " + from.output[len(from.output)-1:].String()
	}
	var link string
	switch {
	case urns.Type(from.URN) == stackReference:
		link = what + " of the stack " + from.ID + " changed, which the reference " + name + " reads"
	case from.IsLookup:
		link = what + " of " + name + " changed, which your program looks up"
	case from.OldOutputs == "":
		link = name + " is being created"
	default:
		link = "the refresh found " + what + " of " + name + " changed"
	}
	return &chain{root: finding.Root{URN: from.URN, Path: from.output}, links: []string{link}}
}

var fates = map[note.Effect]string{note.EffectUpdate: "is updated", note.EffectReplace: "is replaced", note.EffectDelete: "is recreated"}

// chainThrough explains what becomes of a resource by one of its findings, down to the root.
func (l linker) chainThrough(f *finding.Finding) *chain {
	if known := l.chains[f]; known != nil {
		return known
	}
	// Stored before looking further, so that a log with a cycle in it ends.
	c := &chain{}
	l.chains[f] = c

	d := l.declarationOf(f)
	link := l.Names.Name(f.URN) + " " + fates[l.gravest[d].Effect]
	if f.Root != nil && f.Root.URN == "" {
		f = cmp.Or(l.rootIn[property{d, f.Root.Path.Top()}], f)
	}
	c.root = finding.Root{URN: f.URN, Path: f.Path}
	if f.RootURN() != "" {
		c.root = *f.Root
	}
	c.links = []string{link + ", because " + l.rootClause(f)}
	if f.ComesBack() {
		c.recurs = note.RecursLikely
	}

	if l.isLinked(f) {
		c.extend(link+", because "+l.inputClause(f), *l.chainFrom(l.origins[f]))
	} else if cause := l.linkedCauseOf(f); cause != nil {
		c.extend(link, *l.chainThrough(cause))
	}
	return c
}

// extend makes the chain one link in front of another.
func (c *chain) extend(link string, upstream chain) {
	c.root, c.recurs = upstream.root, upstream.recurs
	c.links = slices.Concat([]string{link}, upstream.links)
	if len(c.links) > longestChain {
		c.links = slices.Concat(c.links[:longestChain-2], []string{"of more such changes"}, c.links[len(c.links)-1:])
	}
}

// inputClause names the top-level property alone, which keeps map keys out of other resources' notes.
func (l linker) inputClause(f *finding.Finding) string {
	if l.origins[f].isUnknown || f.OwnCause() == provider.InputUnknown {
		return "its " + f.Path.Top() + " is unknown"
	}
	return "its " + f.Path.Top() + " changed"
}

func (l linker) rootClause(f *finding.Finding) string {
	cause := f.OwnCause()
	switch {
	case cause == Renamed:
		return "it is renamed"
	case f.RootURN() != "":
		return l.Names.Name(f.Root.URN) + " changes"
	case len(f.Path) == 0:
		return "of the cause " + string(cause)
	case cause == provider.InputChanged || cause == provider.InputUnknown:
		return l.inputClause(f)
	default:
		return "its " + f.Path.Top() + " has a diff (" + string(cause) + ")"
	}
}
