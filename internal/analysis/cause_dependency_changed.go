package analysis

import (
	"cmp"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// longestChain is how many links a message spells out before it skips to the root.
const longestChain = 4

// chain is the way from a note to its root, perhaps in another resource.
type chain struct {
	rootURN, rootPath string
	// recurs is set if the root comes back.
	recurs explain.Recurs
	// links are clauses such as "subnet is replaced, because its parent is unknown"; the last names the root.
	links []string
}

func (c *chain) String() string { return strings.Join(c.links, ", because ") }

type linker struct {
	*Analysis
	origins map[*report.Line]origin
	// gravest and rootIn hold each passage's notes that change it: the one that does most, and a root for each property.
	gravest map[*passage]*report.Line
	rootIn  map[property]*report.Line
	chains  map[*report.Line]*chain
}

type property struct {
	*passage
	name string
}

// linkDependencies makes each input that changes because another resource does a knock-on of that one's root.
func (a *Analysis) linkDependencies(origins map[*report.Line]origin) {
	if len(origins) == 0 {
		return
	}
	l := linker{a, origins, map[*passage]*report.Line{}, map[property]*report.Line{}, map[*report.Line]*chain{}}
	for p, lines := range a.linesByPassage() {
		l.gravest[p] = gravestOf(lines)[p.urn]
		for _, line := range lines {
			at := (property{p, evidence.ParsePath(line.Path).Top()})
			if changesByItself(line) && (l.rootIn[at] == nil || line == l.gravest[p]) {
				l.rootIn[at] = line
			}
		}
	}
	// The chains are worded from the notes as they were, so none is rewritten before all are known.
	var rewrites []func()
	for _, line := range a.lines {
		if from, hasOrigin := origins[line]; hasOrigin && l.isLink(line, from) {
			upstream, own := l.chainFrom(from), l.inputClause(line)
			rewrites = append(rewrites, func() { follow(line, from, own, upstream) })
		} else if hasOrigin {
			line.Message = line.Message + " It comes from " + l.directory.Name(from.urn) + ", which is being created."
			line.CausedByURN = from.urn
		} else if cause := l.causeOf(line); cause != nil {
			upstream := l.chainOf(cause, l.gravest[l.passageAt(cause.URN, cause.Entry)])
			rewrites = append(rewrites, func() { followFurther(line, upstream) })
		}
	}
	for _, rewrite := range rewrites {
		rewrite()
	}
}

// isLink is false for a resource's reference to a new one, which is an edit.
func (l linker) isLink(line *report.Line, from origin) bool {
	return l.gravest[from.passage] != nil || from.isLookup || from.open().before != nil || urns.IsProvider(line.URN)
}

// causeOf returns the note of another resource that a knock-on follows from, if that one has an origin in turn.
func (l linker) causeOf(line *report.Line) *report.Line {
	if line.Role != explain.RoleKnockOn || line.CausedByURN == "" {
		return nil
	}
	p := l.passageAt(line.CausedByURN, line.Entry)
	cause := cmp.Or(l.rootIn[property{p, evidence.ParsePath(line.CausedBy).Top()}], l.gravest[p])
	if from, hasOrigin := l.origins[cause]; hasOrigin && l.isLink(cause, from) {
		return cause
	}
	return nil
}

func follow(line *report.Line, from origin, own string, upstream *chain) {
	verb := "Updated"
	if line.Effect == explain.EffectReplace {
		verb = "Replaced"
	}
	message := verb + " because " + own + ", because " + upstream.String() + "."
	if from.isUnknown {
		message = evidence.MayTurnOutSame.After(message)
	}
	if !from.isSure {
		line.Certainty = explain.Inferred
	}
	if line.Cause == explain.ReplaceOnChanges {
		message += " It is a replacement because of the replaceOnChanges option."
	} else {
		line.Cause = explain.DependencyChanged
		line.Detail = ""
		line.Fix = ""
	}
	line.Message = message
	line.Evidence = explain.EvidenceEngine
	line.Via = from.urn
	line.Recurs = cmp.Or(upstream.recurs, explain.RecursNo)
	line.Role = explain.RoleKnockOn
	line.CausedBy = upstream.rootPath
	line.CausedByURN = upstream.rootURN
}

// followFurther takes a knock-on of a provider's setting, or of a resource that an option names, on to the real root.
func followFurther(line *report.Line, upstream *chain) {
	if line.Cause == explain.ProviderConfigChanged {
		line.Cause = explain.DependencyChanged
		line.Evidence = explain.EvidenceEngine
	}
	line.Message += " In turn " + upstream.String() + "."
	line.Via = line.CausedByURN
	line.CausedBy = upstream.rootPath
	line.CausedByURN = upstream.rootURN
	line.Recurs = cmp.Or(upstream.recurs, line.Recurs)
}

// chainFrom explains why an output changes, down to the root.
func (l linker) chainFrom(from origin) *chain {
	gravest := l.gravest[from.passage]
	name := l.directory.Name(from.urn)
	if gravest != nil {
		return l.chainOf(cmp.Or(l.rootIn[property{from.passage, from.output.Top()}], gravest), gravest)
	}
	// The other stack's outputs are named as it exports them, but no key further down, which may be secret.
	c := &chain{rootURN: from.urn, rootPath: from.output.String()}
	what := "an output"
	if len(from.output) > 0 {
		what = "the output " + from.output[len(from.output)-1:].String()
	}
	switch {
	case urns.Type(from.urn) == stackReference:
		c.links = []string{what + " of the stack " + from.id + " changed, which the reference " + name + " reads"}
	case from.isLookup:
		c.links = []string{what + " of " + name + " changed, which your program looks up"}
	case from.open().before == nil:
		c.links = []string{name + " is being created"}
	default:
		c.links = []string{"the refresh found " + what + " of " + name + " changed"}
	}
	return c
}

// chainOf explains one of a resource's notes. gravest is the one that says what becomes of the resource.
func (l linker) chainOf(line, gravest *report.Line) *chain {
	if known := l.chains[line]; known != nil {
		return known
	}
	link := l.directory.Name(line.URN) + map[explain.Effect]string{
		explain.EffectUpdate: " is updated", explain.EffectReplace: " is replaced", explain.EffectDelete: " is made anew",
	}[gravest.Effect]
	// Stored before looking further, so that a log with a cycle in it ends.
	c := &chain{}
	l.chains[line] = c
	if line.Role == explain.RoleKnockOn && line.CausedByURN == "" {
		line = cmp.Or(l.rootIn[property{l.passageAt(line.URN, line.Entry), evidence.ParsePath(line.CausedBy).Top()}], line)
	}
	*c = chain{rootURN: line.URN, rootPath: line.Path, links: []string{link + ", because " + l.rootClause(line)}}
	if line.ComesBack() {
		c.recurs = explain.RecursLikely
	}
	if line.CausedByURN != "" && line.Role == explain.RoleKnockOn {
		c.rootURN, c.rootPath = line.CausedByURN, line.CausedBy
	}
	var upstream chain
	if from, hasOrigin := l.origins[line]; hasOrigin && l.isLink(line, from) {
		upstream = *l.chainFrom(from)
		link = link + ", because " + l.inputClause(line)
	} else if cause := l.causeOf(line); cause != nil {
		upstream = *l.chainOf(cause, l.gravest[l.passageAt(cause.URN, cause.Entry)])
	} else {
		return c
	}
	c.rootURN = upstream.rootURN
	c.rootPath = upstream.rootPath
	c.recurs = upstream.recurs
	c.links = append([]string{link}, upstream.links...)
	if len(c.links) > longestChain {
		c.links = append(c.links[:longestChain-2:longestChain-2], "of further such steps", c.links[len(c.links)-1])
	}
	return c
}

// providersCause is the cause as it was before replaceOnChanges.
func providersCause(line *report.Line) explain.Cause {
	if line.Cause == explain.ReplaceOnChanges {
		return explain.Cause(line.Detail)
	}
	return line.Cause
}

// inputClause names the top-level property alone, which keeps map keys out of other resources' notes.
func (l linker) inputClause(line *report.Line) string {
	if l.origins[line].isUnknown || providersCause(line) == explain.InputUnknown {
		return "its " + evidence.ParsePath(line.Path).Top() + " is unknown"
	}
	return "its " + evidence.ParsePath(line.Path).Top() + " changed"
}

func (l linker) rootClause(line *report.Line) string {
	cause := providersCause(line)
	switch {
	case cause == explain.Renamed:
		return "it is renamed"
	case line.CausedByURN != "" && line.Role == explain.RoleKnockOn:
		return l.directory.Name(line.CausedByURN) + " changes"
	case line.Path == "":
		return "of " + string(cause)
	case cause == explain.InputChanged || cause == explain.InputUnknown:
		return l.inputClause(line)
	default:
		return "of " + string(cause) + " in its " + evidence.ParsePath(line.Path).Top()
	}
}
