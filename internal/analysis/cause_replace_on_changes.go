package analysis

import (
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// applyReplaceOnChanges makes a replacement of each update that the option covers.
func (a *Analysis) applyReplaceOnChanges() {
	forcing := map[string]func(evidence.Path) bool{}
	for _, line := range slices.Concat(a.lines, a.trials) {
		updates := line.RPC == "Diff" && line.Operation == explain.OperationUpdate && line.Effect == explain.EffectUpdate
		r := a.resource(line.URN)
		if !updates || line.Path == "" || !r.replaceOnChanges.HasAtOrBelow(nil) {
			continue
		}
		if forcing[line.URN] == nil {
			forcing[line.URN] = r.forcedByOption()
		}
		// Another version's answer is not kept, so its paths stand for it.
		path := evidence.ParsePath(line.Path)
		_, isCovered := r.replaceOnChanges.Covering(path)
		if !forcing[line.URN](path) && (line.Against == "" || !isCovered) {
			continue
		}
		line.Message += " The provider would update it in place, but the replaceOnChanges option makes that a replacement."
		line.Cause, line.Detail = explain.ReplaceOnChanges, string(line.Cause)
		line.Effect = explain.EffectReplace
		line.Evidence = explain.EvidenceEngine
		// Fix is worded anew from Fixes, where there are any.
		line.Fix = "To update it in place, take the property out of replaceOnChanges."
		if line.Fixes != nil {
			line.Message += " " + line.Fix
		}
	}
}

// forcedByOption returns the test for a path that replaceOnChanges makes a replacement. The engine holds the entries
// against the paths of the provider's answer, so tags.env does nothing where the answer says only tags. For an answer
// without paths it takes the top-level properties whose inputs changed.
func (r *resource) forcedByOption() func(evidence.Path) bool {
	answer := readAnswer(r.answer)
	isCovered := func(path evidence.Path) bool {
		_, covered := r.replaceOnChanges.Covering(path)
		return covered
	}
	if answer == nil {
		return func(path evidence.Path) bool { return isCovered(path[:min(1, len(path))]) }
	}
	forcing := &evidence.PathSet{}
	for _, path := range answer.Paths {
		if isCovered(path) {
			forcing.Add(path)
		}
	}
	return forcing.Overlaps
}
