package analysis

import (
	"cmp"
	"slices"
	"sync"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// explainIgnored finds the edits that the engine took back before Check: where the program and Check's request part.
func (a *Analysis) explainIgnored(urn string, program, checked *evidence.Value, read *grpclog.Entry, entries *evidence.PathSet) {
	schema := a.schemaOf(urn)
	unrefreshed := sync.OnceValue(func() *evidence.Value { return a.unrefreshedInputs(urn, read) })
	lineage.Differences(program, checked, schema, func(n *lineage.Node) {
		path, wanted := n.Path(), n.Lead()
		if wanted.Kind() == evidence.Unknown || wanted.Kind() == evidence.Asset || !entries.Touches(path) {
			return
		}
		line := a.engineNote(urn, explain.Ignored, explain.EffectNone,
			"Your program's value differs from the recorded one, and ignoreChanges tells Pulumi to keep the recorded one.")
		line.Path = path.String()
		line.TFPath = schema.TerraformPath(path)
		line.Recurs = explain.RecursUnknown
		line.Fix = "To apply your program's value, take the property out of ignoreChanges for one `pulumi up`. Preview it first, as it may replace the resource."
		// What the program leaves unset is more likely a default or an imported value than an edit.
		line.Standing = wanted.IsNull() && n.Parent.Traits().Type != evidence.MapType
		if !line.Standing && unrefreshed() != nil && evidence.Equal(unrefreshed().At(path), wanted, n.Schema) {
			line.Message = "A refresh recorded another value than your program's, and ignoreChanges tells Pulumi to keep that."
			line.Standing = true
		}
		a.add(line)
	})
}

// unrefreshedInputs returns the inputs as they were before a refresh overwrote them, or nil if none is known to have.
func (a *Analysis) unrefreshedInputs(urn string, read *grpclog.Entry) *evidence.Value {
	var decoder evidence.Decoder
	if history := a.historyOf(urn); history != nil && history.Inputs != nil {
		return decoder.Decode(history.Inputs)
	} else if read != nil {
		return decoder.Decode(a.bags.Decode(read.Fields()["inputs"]))
	}
	return nil
}

// settleIgnoredDrift folds what a refresh's Diff said of ignoreChanges into the notes of its Read, which could not know.
func (a *Analysis) settleIgnoredDrift() {
	type ignoredDrift struct {
		paths   evidence.PathSet
		verdict explain.Note
	}
	byURN := map[string]*ignoredDrift{}
	a.lines = slices.DeleteFunc(a.lines, func(line *report.Line) bool {
		completesRead := line.Cause == explain.Ignored && line.Operation == explain.OperationRefresh && !line.Standing
		if completesRead {
			byURN[line.URN] = cmp.Or(byURN[line.URN], &ignoredDrift{verdict: line.Note})
			byURN[line.URN].paths.Add(evidence.ParsePath(line.Path).WithoutIndexes())
		}
		return completesRead
	})
	for _, line := range a.lines {
		ignored := byURN[line.URN]
		if ignored == nil || line.Cause != explain.Drift {
			continue
		}
		isIgnored := func(path string) bool { return ignored.paths.Overlaps(evidence.ParsePath(path).WithoutIndexes()) }
		if isIgnored(line.Path) {
			line.Message = line.Message + " " + ignored.verdict.Message
			line.Fix = ignored.verdict.Fix
			line.Fixes = nil
		} else if line.Fixes != nil {
			// Like notes share their paths, and the ignored one is no longer like this.
			fixes := slices.Clone(*line.Fixes)
			for i := range fixes {
				fixes[i].Paths = slices.DeleteFunc(slices.Clone(fixes[i].Paths), isIgnored)
			}
			line.Fixes = &fixes
		}
	}
}

// settleIgnoredEdits corrects the ignored edits of a resource that is replaced. The engine makes the new one from the
// program's own inputs.
func (a *Analysis) settleIgnoredEdits() {
	gravest := gravestOf(a.lines)
	for _, line := range a.lines {
		worst := gravest[line.URN]
		if line.Cause == explain.Ignored && line.Evidence == explain.EvidenceEngine && worst != nil && worst.Effect == explain.EffectReplace {
			line.Message = "ignoreChanges covers your program's value, but the resource is replaced anyway, and the new one gets that value."
			line.Fix, line.Recurs = "", explain.RecursNo
		}
	}
}
