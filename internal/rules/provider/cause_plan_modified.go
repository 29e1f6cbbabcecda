package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// PlanModified is a change that the provider's own plan made.
const PlanModified note.Cause = "plan-modified"

func init() {
	define(PlanModified, unit{
		Definition: finding.Definition{Traits: finding.ByPlan | finding.Copies | finding.Follows | finding.Derived | finding.IsHooksDoing},
		partsAt:    lineage.InPlan,
		hook:       evidence.PlanHook,
	})
	valueChanges.add(atState, modifiedByPlan)
}

func modifiedByPlan(d *diff, n *lineage.Node) *draft {
	switch n.Fate() {
	case lineage.Overridden:
		return found(PlanModified, "%s puts something else in place of your program's value.", d.planName()).
			offering(note.ActionIgnoreChanges).blaming("Leave a value that the program sets as it is in the plan.")
	case lineage.Filled:
		return plannedByProvider(d.call)
	default:
		return nil
	}
}

func plannedByProvider(c *call) *draft {
	return found(PlanModified, "Your program does not set this. %s changes it.", c.planName()).
		blaming("Change it in the plan only when something that it depends on changes.")
}

func replacedUnchanged(path evidence.Path) *draft {
	return found(PlanModified, "The provider's plan asks for a replacement here, although the value stays as it is.").on(path, note.EffectReplace)
}

// changedWithAnother is what an experiment shows of a path that no rule could explain.
func changedWithAnother() *draft {
	return found(PlanModified, "The provider changes this because of another property.")
}
