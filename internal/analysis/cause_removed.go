package analysis

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// mostNamed is how many other resources a message names before it counts the rest.
const mostNamed = 5

// compareDeletes puts the notes on deletes last, in an order that does not depend on a map's.
func compareDeletes(x, y *report.Line) int {
	key := func(line *report.Line) string {
		if line.Effect == explain.EffectDelete {
			return line.URN
		}
		return ""
	}
	return cmp.Compare(key(x), key(y))
}

func (a *Analysis) explainRemovals(gone []*passing, twins map[*passing]bool) {
	dependents := map[string][]string{}
	for _, r := range a.runs.inOrder() {
		for urn, recorded := range r.state {
			for _, dependency := range recorded.Dependencies {
				dependents[dependency] = append(dependents[dependency], urn)
			}
		}
	}
	for _, p := range gone {
		line := a.engineNote(p.urn, explain.Removed, explain.EffectDelete, "Your program no longer declares this, so Pulumi "+a.fateOf(p.urn, "it")+".")
		line.Operation = explain.OperationDelete
		unknown := a.unknownBehind(p)
		switch {
		case p.run.passages[p.urn] != nil || !p.run.hasProgram && len(p.run.passages) == 0:
			line.Message = "This run deletes whatever the program says, as `pulumi destroy` does. It " + a.fateOf(p.urn, "the resource") + "."
		case a.resource(p.urn).deleted:
			line.Message = "Your program no longer declares this, so Pulumi has deleted it."
		case unknown != "":
			line.Certainty = explain.Inferred
			line.Message = "Your program does not declare this in the preview. If it does so inside an apply, that has not run because " +
				unknown + " has unknown outputs, and `pulumi up` will not delete it. Otherwise it is deleted with what it holds."
		case !a.isRetained(p.urn) && !p.isComponent:
			line.Fix = "To keep it in the cloud, unmanaged, put it back with the option retainOnDelete, run `pulumi up`, and then take it out."
		}
		if twins[p] && !a.resource(p.urn).deleted {
			line.Message += " It may be renamed, but cannot be told from others with the same inputs."
			line.Fix = "If it is renamed, give the new resource the option aliases, with the old name."
		}
		if names := a.namesOf(dependents[p.urn]); names != "" {
			line.Message += " What depended on it: " + names + "."
		}
		a.add(line)
	}
}

// explainLeftovers tells of the old copies that an earlier update replaced, and did not get to delete.
func (a *Analysis) explainLeftovers() {
	for _, urn := range slices.Sorted(maps.Keys(a.turnover.outdated)) {
		r := a.resource(urn)
		if a.turnover.outdated[urn] && (r.step == nil || !r.step.replaces()) && !r.created && !r.isReplacedByAnswer() {
			line := a.engineNote(urn, explain.Removed, explain.EffectDelete, "An earlier update replaced this and did not get to delete the old one, which goes now with what it holds.")
			line.Operation = explain.OperationDelete
			line.Detail = "pending"
			r.deletedFirst = false
			a.add(line)
		}
	}
}

func (r *resource) isReplacedByAnswer() bool {
	answer := readAnswer(r.answer)
	return answer != nil && answer.Replaces
}

// inCallback matches the files in which the SDKs run the function given to an apply.
var inCallback = regexp.MustCompile(`[/\\]pulumi[/\\].*(output\.(js|ts|py)|internal[/\\]types\.go)`)

// unknownBehind names a resource whose unknown outputs may have kept the program from declaring another, or returns "".
func (a *Analysis) unknownBehind(p *passing) string {
	declaration := p.run.state[p.urn]
	for _, dependency := range declaration.Dependencies {
		if a.unknownOutputs[dependency] {
			return a.directory.Name(dependency)
		}
	}
	for _, frame := range declaration.StackTrace {
		if len(a.unknownOutputs) > 0 && inCallback.MatchString(frame.SourcePosition) {
			return "another resource"
		}
	}
	return ""
}

func (a *Analysis) namesOf(resources []string) string {
	resources = slices.Compact(slices.Sorted(slices.Values(resources)))
	return plaintext.List(resources, mostNamed, a.directory.Name)
}
