package analysis

import (
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/report"
)

// longestChain is how many links a message spells out before it skips to the root.
const longestChain = 4

// chain is the way from a note to its root, perhaps in another resource.
type chain struct {
	rootURN, rootPath string
	// links are clauses such as "subnet is replaced, because its parent is unknown"; the last names the root.
	links []string
}

type linker struct {
	*Analysis
	gravest map[string]*report.Line
	byPath  map[[2]string]*report.Line
	chains  map[string]*chain
	origins map[input]origin
}

// input is a top-level property of a resource, as far as the search for its origin goes.
type input struct {
	urn, property string
	unknown       bool
}

// origin is the resource that an input comes from: one that changes or, failing that, one that is created.
type origin struct{ changing, created string }

// linkDependencies makes each input that changes because another resource does a knock-on of that one's root.
func (a *Analysis) linkDependencies() {
	l := linker{Analysis: a, gravest: a.gravest(), byPath: map[[2]string]*report.Line{}, chains: map[string]*chain{}, origins: map[input]origin{}}
	for _, line := range a.lines {
		l.byPath[[2]string{line.URN, line.Path}] = line
	}
	found := map[*report.Line]*chain{}
	for _, line := range a.lines {
		if from := l.originOf(line); from.changing != "" {
			found[line], line.Via = l.chainOf(from.changing), from.changing
		} else if from.created != "" {
			line.Message += " It comes from " + l.directory.Name(from.created) + ", which is being created."
		}
	}
	for line, upstream := range found {
		verb := "Updated"
		if line.Effect == explain.EffectReplace {
			verb = "Replaced"
		}
		message := verb + " because " + inputClause(line) + ", because " + strings.Join(upstream.links, ", because ") + "."
		if isUnknown(line) {
			message += " " + evidence.MayTurnOutSame
		} else {
			// The program may have changed this input as well.
			line.Certainty = explain.Inferred
		}
		if line.Cause == explain.ReplaceOnChanges {
			message += " It is a replacement because of the replaceOnChanges option."
		} else {
			line.Cause = explain.DependencyChanged
		}
		line.Message, line.Evidence = message, explain.EvidenceEngine
		line.Role, line.CausedBy, line.CausedByURN = explain.RoleKnockOn, upstream.rootPath, upstream.rootURN
	}
}

// providersCause is the cause as the provider saw it, before replaceOnChanges.
func providersCause(line *report.Line) explain.Cause {
	if line.Cause == explain.ReplaceOnChanges {
		return explain.Cause(line.Detail)
	}
	return line.Cause
}

func isUnknown(line *report.Line) bool { return providersCause(line) == explain.InputUnknown }

// originOf searches each input's dependencies once, however many notes the input has.
func (l linker) originOf(line *report.Line) origin {
	dependencies := l.resource(line.URN).dependencies
	fromProgram := isUnknown(line) || providersCause(line) == explain.InputChanged
	if len(dependencies) == 0 || line.Role != explain.RoleRoot || !fromProgram {
		return origin{}
	}
	key := input{line.URN, evidence.ParsePath(line.Path).Top(), isUnknown(line)}
	if _, searched := l.origins[key]; !searched {
		l.origins[key] = l.search(key, dependencies[key.property].URNs)
	}
	return l.origins[key]
}

// search prefers a resource that is replaced. One that is only updated or created explains only an unknown.
func (l linker) search(key input, dependencies []string) (found origin) {
	for _, urn := range dependencies {
		upstream := l.gravest[urn]
		switch changes := upstream != nil && urn != key.urn; {
		case changes && (upstream.Effect == explain.EffectReplace || upstream.Cause == explain.Renamed):
			return origin{changing: urn}
		case changes && key.unknown:
			found.changing = urn
		case key.unknown && found.created == "" && l.resource(urn).created:
			found.created = urn
		}
	}
	return found
}

// chainOf explains why a resource changes, down to the root.
func (l linker) chainOf(urn string) *chain {
	if known := l.chains[urn]; known != nil {
		return known
	}
	line := l.gravest[urn]
	link := l.directory.Name(urn) + map[explain.Effect]string{
		explain.EffectUpdate: " is updated", explain.EffectReplace: " is replaced", explain.EffectDelete: " is made anew",
	}[line.Effect]
	if root := l.byPath[[2]string{urn, line.CausedBy}]; line.Role == explain.RoleKnockOn && line.CausedByURN == "" && root != nil {
		line = root
	}
	// Stored before looking further, so that a log with a cycle in it ends.
	c := &chain{rootURN: urn, rootPath: line.Path, links: []string{link + ", because " + l.rootClause(line)}}
	l.chains[urn] = c
	if line.CausedByURN != "" && line.Role == explain.RoleKnockOn {
		c.rootURN, c.rootPath = line.CausedByURN, line.CausedBy
	}
	if source := l.originOf(line).changing; source != "" {
		upstream := *l.chainOf(source)
		c.rootURN, c.rootPath = upstream.rootURN, upstream.rootPath
		c.links = append([]string{link + ", because " + inputClause(line)}, upstream.links...)
		if len(c.links) > longestChain {
			c.links = append(c.links[:longestChain-2:longestChain-2], "of further such steps", c.links[len(c.links)-1])
		}
	}
	return c
}

// inputClause names the top-level property alone, which keeps map keys out of other resources' notes.
func inputClause(line *report.Line) string {
	if isUnknown(line) {
		return "its " + evidence.ParsePath(line.Path).Top() + " is unknown"
	}
	return "its " + evidence.ParsePath(line.Path).Top() + " changed"
}

func (l linker) rootClause(line *report.Line) string {
	switch cause := providersCause(line); {
	case cause == explain.Renamed:
		return "it is renamed"
	case line.CausedByURN != "" && line.Role == explain.RoleKnockOn:
		return l.directory.Name(line.CausedByURN) + " changes"
	case line.Path == "":
		return "of " + string(cause)
	case cause == explain.InputChanged || cause == explain.InputUnknown:
		return inputClause(line)
	default:
		return "of " + string(cause) + " in its " + evidence.ParsePath(line.Path).Top()
	}
}
