package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// DefaultApplied is a default that differs from state.
const DefaultApplied Cause = "default-applied"

var defaultApplied = unit{
	cause: DefaultApplied,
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
	return appliedDefault(n, today).inferredIf(mayBeFallback)
}

// defaultFromPlan finds a default that Terraform applies itself, as it does a zero one and all on the Plugin Framework.
func defaultFromPlan(s *subject, n *lineage.Node) *finding {
	if plansValue := !n.Planned.IsNull() && n.Planned.Kind() != evidence.Unknown; !n.Checked.IsNull() || !plansValue {
		return nil
	}
	today := s.todaysDefault(n.Traits())
	if isAnother := today.known && !evidence.Alike(today.value, n.Planned); !today.Terraform || isAnother {
		return nil
	}
	return appliedDefault(n, today).doubted(n.Blurs())
}

func appliedDefault(n *lineage.Node, source currentDefault) *finding {
	f := found(DefaultApplied, "Your program leaves this unset, so it gets "+source.describe(n.Traits())+".").refined(source.Source).orIgnore()
	if n.Prior.IsNull() {
		f.trial = byState
	}
	switch {
	case n.Prior.IsNull() && n.Old.IsNull():
		f.also("State has no value for it, so it seems to predate the property. Terraform would have refreshed first; Pulumi does not.")
		return f.recurring(RecursNo).withFix("Run `pulumi refresh` first, so that state gets the cloud's value.",
			"Add a state upgrader that fills in the default.")
	case n.Prior.IsNull():
		return f.also("The provider did not store it last time.").recurring(RecursLikely).
			withFix("", "Have Create, Update and Read store it.")
	case n.Edited():
		f.also("That differs from the value that the last up or refresh recorded.").recurring(RecursNo)
	default:
		f.also("State holds another value.")
	}
	return f.withFix("To keep the present value, set it in your program.", "")
}
