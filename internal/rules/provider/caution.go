package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// OptionMayReplace is said of a refresh's finding where the resource's options are not known.
var OptionMayReplace = finding.Say("If the resource has this in replaceOnChanges, `pulumi up` replaces it.")

// WithCautions returns copies of one call's findings, with what the wrap cannot rule out about undoing a change. It does
// not see the stack's other resources, nor any resource's options. The command sees those, and gets the findings as they are.
func WithCautions(findings []*finding.Finding, schema *evidence.Schema) []*finding.Finding {
	cautious := make([]*finding.Finding, len(findings))
	for i, f := range findings {
		cautious[i] = f.Clone()
		addCautions(cautious[i], schema)
	}
	return cautious
}

func addCautions(f *finding.Finding, schema *evidence.Schema) {
	isAboutTheCloud := slices.Contains([]note.Cause{Drift, StateExtra, StateDiffers, StateOmitted}, f.Cause)
	advisesRestoring := isAboutTheCloud && f.Advises(note.ActionApply)
	isDrift := f.Cause == Drift && len(f.Path) > 0 && f.Root == nil && !f.Standing
	if isDrift || advisesRestoring {
		f.Add(finding.Say("Another resource in the stack may have set this. If so, do not change it here."))
	}
	if !advisesRestoring {
		return
	}
	if f.Operation == note.OperationRefresh {
		f.Add(OptionMayReplace)
	}
	// The plan that would tell comes only after Read has answered.
	if f.RPC == "Read" && schema.Is().CustomizesDiff {
		f.RiskReplacing()
	}
	if f.Offer(note.ActionApply).Risk == note.RiskDeletes {
		f.Circumstances.MayUndoAnother = true
	}
	if advised := f.Advised(); len(advised) > 0 && advised[0].Risk == note.RiskDeletes {
		f.Offers, f.Advice = nil, "`pulumi up` removes this. Before you run it, check that no other resource sets it."
	}
}
