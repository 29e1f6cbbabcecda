package provider

import (
	"slices"
	"strings"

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
		probe:      findInputsBehind,
	})
	valueChanges.add(atState, modifiedByPlan)
}

func modifiedByPlan(d *diff, n *lineage.Node) *draft {
	switch n.Fate() {
	case lineage.Overridden:
		return found(PlanModified, "%s overrides your value.", d.planName()).
			offering(note.ActionIgnoreChanges).blaming("Do not change a value that the program sets in the plan.")
	case lineage.Filled:
		return plannedByProvider(d.call)
	default:
		return nil
	}
}

// findInputsBehind names the inputs that make the plan do this. It takes each out of the inputs and state alike, so that
// it brings no diff of its own. An input that is required, or that the provider also keeps elsewhere, is not found.
func findInputsBehind(exp *experimenter, f *draft) {
	const mostInputs = 10
	d, remedied := exp.diff, exp.try(exp.allBut())
	if !f.Changes() || remedied == nil || !remedied.changes {
		return
	}
	var behind []string
	candidates := slices.DeleteFunc(evidence.Keys(d.Root.Checked), func(key string) bool {
		value := d.Root.Checked.Field(key)
		return !value.IsScalar() || value.IsZero() || d.Schema.Child(evidence.Key(key)).Is().Required
	})
	for _, key := range candidates[:min(len(candidates), mostInputs)] {
		without := evidence.Edit{Path: evidence.Path{evidence.Key(key)}}
		result := exp.run(experiment{applied: exp.allBut(), changes: []change{{Edit: without}, {Edit: without, inState: true}}})
		if result != nil && !result.mayChange(f.Path) && (!result.replaces || !f.Replaces()) {
			behind = append(behind, key)
		}
	}
	if len(behind) > 0 {
		f.also("This is caused by %s. Without it, the provider plans no such change.", strings.Join(behind, " or "))
	}
}

func plannedByProvider(c *call) *draft {
	return found(PlanModified, "Your program does not set this. %s changes it.", c.planName()).
		blaming("Change it in the plan only when something that it depends on changes.")
}

func replacedUnchanged(path evidence.Path) *draft {
	return found(PlanModified, "The provider asks for a replacement here, although the value does not change.").on(path, note.EffectReplace)
}

// changedWithAnother is what an experiment shows of a path that no rule could explain.
func changedWithAnother() *draft {
	return found(PlanModified, "The provider changes this because of another property.")
}
