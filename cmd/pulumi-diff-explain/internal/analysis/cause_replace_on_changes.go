package analysis

import (
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// applyReplaceOnChanges makes a replacement of each update that the option covers.
func (a *Analysis) applyReplaceOnChanges() {
	for i := range a.lines {
		line := &a.lines[i]
		updates := line.RPC == "Diff" && line.Operation == explain.OperationUpdate && line.Effect == explain.EffectUpdate
		entries := a.resource(line.URN).replaceOnChanges
		if !updates || line.Path == "" || !entries.HasAtOrBelow(nil) || !entries.Touches(evidence.ParsePath(line.Path)) {
			continue
		}
		line.Message += " The provider would update it in place, but the replaceOnChanges option makes that a replacement."
		line.Cause, line.Detail = explain.ReplaceOnChanges, string(line.Cause)
		line.Effect, line.Evidence = explain.EffectReplace, explain.EvidenceEngine
		// Fix is worded anew from Fixes, where there are any.
		if line.Fix = "To update it in place, take the property out of replaceOnChanges."; line.Fixes != nil {
			line.Message += " " + line.Fix
		}
	}
}
