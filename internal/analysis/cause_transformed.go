package analysis

import (
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// transformation is what transforms did to one resource.
type transformation struct {
	options []string
	// set holds the paths whose value is a transform's own doing, and reworked those at which it passes an edit on.
	set, reworked *evidence.PathSet
	// overwritten holds the paths at which the arguments have a value that is lost.
	overwritten []evidence.Path
}

func (t *transformation) overwrites() bool { return t != nil && t.overwritten != nil }

// applyTransforms makes a registration what the engine went by.
func (a *Analysis) applyTransforms(p *passage, entry *grpclog.Entry, calls earlierCalls) {
	arguments := entry.Fields()["object"]
	options, ran := a.transforms.apply(entry.Fields())
	if !ran {
		// A remote component is registered twice, and what its provider gave the first time are not its arguments.
		p.transform = nil
		return
	}
	t := &transformation{options: options}
	p.transform = t
	a.instances.register(entry)
	a.markSecrets(p.urn, arguments)
	given := a.decode(firstBag(arguments, []byte("{}")))
	result := a.decode(entry.Fields()["object"])
	if given == nil || result == nil {
		return
	}
	var recorded *evidence.Value
	if calls.diff != nil {
		recorded = a.decode(calls.diff.Fields()["oldInputs"])
	}
	t.set, t.reworked = &evidence.PathSet{}, &evidence.PathSet{}
	lineage.Differences(result, given, nil, func(n *lineage.Node) {
		own := n.Base().Scalars()
		if n.Aspect != lineage.Content || n.Lead().Kind() == evidence.Asset && n.Base().Kind() == evidence.Asset {
			return
		}
		isKept := n.Base().ContainsUnknown() && n.Lead().ContainsUnknown() || a.search.Mentions(n.Lead().Scalars(), own)
		if isKept && !a.search.Mentions(recorded.At(n.Path()).Scalars(), own) {
			t.reworked.Add(n.Path())
			return
		}
		t.set.Add(n.Path())
		if !isKept && !n.Base().IsEmpty() && calls.diff != nil {
			t.overwritten = append(t.overwritten, n.Path())
		}
	})
}

// explainTransformed renames the edits that are a transform's, and tells of the arguments that it overwrites.
func (a *Analysis) explainTransformed(p *passage, lines []*report.Line, origins map[*report.Line]origin) {
	t := p.transform
	if t == nil {
		return
	}
	told := &evidence.PathSet{}
	overwritten := evidence.NewPathSet(t.overwritten...)
	for _, line := range lines {
		path := evidence.ParsePath(line.Path)
		if !changesByItself(line) || len(path) == 0 {
			continue
		}
		_, isSet := t.set.Above(path)
		_, hasOrigin := origins[line]
		isEdit := line.Cause == explain.InputChanged && line.Detail == "" || line.Cause == explain.InputUnknown
		switch {
		case isSet && isEdit && !hasOrigin:
			line.Cause = explain.Transformed
			line.Evidence = explain.EvidenceEngine
			line.Fix = ""
			line.Message = "A resource transform sets this, not the resource's own arguments, and its value differs from the recorded one."
			told.Add(path)
			if overwritten.Overlaps(path) {
				line.Message += " It overwrites what they say."
			}
		case !hasOrigin && (t.set.Overlaps(path) || t.reworked.Overlaps(path)):
			line.Message = evidence.TransformHasAHand.After(line.Message)
		}
	}
	for _, path := range t.overwritten {
		if !told.Overlaps(path) && a.runs.updateAfter(p.run) == nil {
			line := a.pathNote(p, path, explain.Transformed, explain.EffectNone, "A resource transform overwrites what the resource's own arguments say here, so editing them changes nothing.")
			line.Fix = "Change the value in the transform, or have it leave this resource alone."
			line.Recurs = explain.RecursUnknown
			a.add(line)
		}
	}
}

// creditOptions says, on a note that is about a resource option, that a transform has changed that option.
func (a *Analysis) creditOptions() {
	for _, line := range a.lines {
		option := ""
		switch line.Cause {
		case explain.Ignored, explain.IgnoreUnmatched:
			option = "ignoreChanges"
		case explain.ReplaceOnChanges:
			option = "replaceOnChanges"
		case explain.OptionChanged:
			option = line.Detail
		default:
			continue
		}
		if t := a.passageAt(line.URN, line.Entry).transform; t != nil && slices.Contains(t.options, option) {
			line.Message += " A resource transform sets this resource's " + option + ", so look for it there."
		}
	}
}
