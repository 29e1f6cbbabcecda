package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// DefaultApplied is a default that differs from state.
const DefaultApplied Cause = "default-applied"

var defaultApplied = unit{
	cause:   DefaultApplied,
	traits:  isHooksDoing,
	partsAt: lineage.InCheck,
	hook:    evidence.DefaultHook,
	phrases: phrases{
		ActionMatchState: "to keep the present value, write {paths} " + asInState,
		ActionRun:        "run `{command}` first, so that state gets the cloud's value",
	},
	rules: []rule{
		{on: valueChanges, at: atDefault, find: defaultFromCheck},
		{on: valueChanges, at: atPlannedDefault, find: defaultFromPlan},
	},
}

func defaultFromCheck(s *subject, n *lineage.Node) *finding {
	if !n.Defaulted() || n.Agrees() {
		return nil
	}
	today := s.todaysDefault(n.Traits())
	mayBeFallback := today.Source == evidence.FromEnv && !today.known && len(n.Traits().Defaults) > 1
	return s.appliedDefault(n, today).inferredIf(mayBeFallback)
}

// defaultFromPlan finds a default that Terraform applies itself, as it does a zero one and all on the Plugin Framework.
func defaultFromPlan(s *subject, n *lineage.Node) *finding {
	plansValue := !n.Planned.IsNull() && n.Planned.Kind() != evidence.Unknown
	if !n.Checked.IsNull() || !plansValue {
		return nil
	}
	today := s.todaysDefault(n.Traits())
	if !n.Traits().Live() && n.PlansDefault() && n.Old.IsNull() {
		today.Default = evidence.Default{Source: evidence.FromSchema, Terraform: true}
	}
	isAnother := today.known && !evidence.Alike(today.value, n.Planned)
	if !today.Terraform || isAnother {
		return nil
	}
	f := s.appliedDefault(n, today).doubted(n.Blurs())
	if f.cause == DefaultApplied {
		f.partsAt = lineage.InPlan
	}
	return f
}

func (s *subject) appliedDefault(n *lineage.Node, source currentDefault) *finding {
	if s.refreshedEarlier && n.JustRead() && !n.Edited() && !n.Prior.IsNull() && !n.Unrefreshed.IsNull() {
		f := found(StateDiffers, "State holds another value than the default, which your program leaves this at.")
		return s.broughtByRefresh(f.offering(ActionMatchState, ActionApply, ActionIgnoreChanges))
	}
	f := found(DefaultApplied, "Your program leaves this unset, so it gets "+source.describe(n.Traits())+".").refined(source.Source)
	if n.Prior.IsNull() {
		f.trial = byState
	}
	// Only Terraform's schema can give a whole block a default: the bridge's own are scalars.
	isBlock := n.Checked.IsDefault() && n.Checked.Len() > 0
	switch {
	case isBlock && n.Prior.IsEmpty():
		f.also(blockDefault).also("The provider does not store the block.").recurring(RecursLikely).blaming(dropBlockDefault)
	case n.Prior.IsNull() && n.Old.IsNull():
		f.also("State has no value for it, so it seems to predate the property.").offeringRefresh().
			blaming("Migrate old state so that it has the default.")
		if s.kind() != notBridged {
			f.also("Terraform would have refreshed first; Pulumi does not.")
		}
	case n.Prior.IsNull():
		f.also("The provider did not store it last time.").recurring(RecursLikely).blaming("Have Create, Update and Read store it.")
	case n.Edited():
		// Unless a refresh put the old value there, the user took it out of the program.
		f.asked = !n.Old.IsNull() && !n.Old.IsDefault() && s.kind() == sdkv2 && n.RecordedBy() != lineage.Import && s.operation == OperationUpdate
		f.also("That differs from the value that " + recorderOf(n) + ".").offering(ActionMatchState)
		if f.asked {
			unlessRefreshed(n, f)
		}
	default:
		f.also("State holds another value.").offering(ActionMatchState)
	}
	return f.offering(ActionIgnoreChanges)
}
