package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// PlanModified is a change that the provider's own plan made.
const PlanModified Cause = "plan-modified"

var planModified = unit{
	cause:   PlanModified,
	traits:  byPlan | copies | follows | derived | isHooksDoing,
	partsAt: lineage.InPlan,
	hook:    evidence.PlanHook,
	rules: []rule{
		{on: valueChanges, at: atState, find: modifiedByPlan},
	},
}

func modifiedByPlan(s *subject, n *lineage.Node) *finding {
	switch n.Fate() {
	case lineage.Overridden:
		return found(PlanModified, s.plan()+" puts something else in place of your program's value.").
			offering(ActionIgnoreChanges).blaming("Leave a value that the program sets as it is in the plan.")
	case lineage.Filled:
		return s.plannedByProvider()
	default:
		return nil
	}
}

func (s *subject) plannedByProvider() *finding {
	return found(PlanModified, "Your program does not set this. "+s.plan()+" changes it.").
		blaming("Change it in the plan only when something that it depends on changes.")
}

func replacedUnchanged(path evidence.Path) *finding {
	return found(PlanModified, "The provider's plan asks for a replacement here, although the value stays as it is.").on(path, EffectReplace)
}

// changedWithAnother is what an experiment shows of a path that no rule could explain.
func changedWithAnother() *finding {
	return found(PlanModified, "The provider changes this because of another property.")
}
