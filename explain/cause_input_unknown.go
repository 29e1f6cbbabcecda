package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// InputUnknown is an input that is not known until apply.
const InputUnknown Cause = "input-unknown"

var inputUnknown = unit{
	cause:   InputUnknown,
	traits:  isEdit,
	partsAt: lineage.InProgram,
	rules: []rule{
		{on: valueChanges, at: atProgram, find: unknownInput},
	},
}

func unknownInput(_ *subject, n *lineage.Node) *finding {
	if n.Checked.Kind() != evidence.Unknown {
		return nil
	}
	return found(InputUnknown, "The value comes from something that is not known until it is applied. "+
		"If it turns out the same as now, this change will not happen.").recurring(RecursNo)
}
