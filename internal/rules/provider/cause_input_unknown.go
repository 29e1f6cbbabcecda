package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// InputUnknown is an input that is not known until apply.
const InputUnknown note.Cause = "input-unknown"

func init() {
	define(InputUnknown, unit{
		Definition: finding.Definition{Traits: finding.IsEdit},
		partsAt:    lineage.InProgram,
	})
	valueChanges.add(atProgram, unknownInput)
}

func unknownInput(_ *diff, n *lineage.Node) *draft {
	if n.Checked.Kind() != evidence.Unknown {
		return nil
	}
	return found(InputUnknown, "This value is not known until the update runs. If it turns out the same, nothing changes.").recurring(note.RecursNo)
}

// MayTurnOutSame is said of a change that rests on an unknown value.
var MayTurnOutSame = finding.Say("If the value turns out the same, nothing changes.").WithCode(finding.MayTurnOutSame)

// UnknownArgument is an unknown input of a component.
func UnknownArgument(effect note.Effect) *finding.Finding {
	return finding.New(InputUnknown, effect, finding.Say("This argument is not known until the update runs."), MayTurnOutSame)
}
