package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// DefaultKept is an old default that the SDKv2 bridge carries over in place of today's.
const DefaultKept Cause = "default-kept"

var defaultKept = unit{
	cause: DefaultKept,
	phrases: phrases{
		ActionMatchState: "to keep the old value for good, write {paths} " + asInState,
		ActionSet:        "set {paths} to the value that you want, and run `pulumi up` without a refresh",
	},
	rules: []rule{
		{on: valueChanges, at: atOldDefault, find: keptDefault},
		{on: valueStays, at: atOldDefault, find: keptDefault},
		{on: planFails, at: atOldDefault, find: rejectedDefault},
	},
}

func keptDefault(s *subject, n *lineage.Node) *finding {
	traits := n.Traits()
	today, outdated := s.outdatedDefault(n.Checked, traits)
	if !outdated {
		return nil
	}
	f := found(DefaultKept, "Your program leaves this unset, and Pulumi keeps the value that it recorded earlier.").refined(today.Source)
	first := traits.Defaults[0]
	switch {
	case today.value.IsNull() && first.Source == evidence.FromEnv:
		f.also("Today there would be no default, as " + environmentVariables(traits) + " is not set.")
	case today.value.IsNull() && first.Source == evidence.FromConfig:
		f.also("Today there would be no default, as the provider's configuration key " + first.Name + " is not set.")
	case today.value.IsNull():
		f.also("Today there would be no default.")
	default:
		f.also("Today " + today.describe(traits) + " is another value, and Terraform would switch to it.")
	}
	if first.Source == evidence.FromEnv || today.value.IsNull() {
		f.detail = first.Source
	}
	return f.recurring(RecursLikely).offering(ActionMatchState, ActionSet)
}

// rejectedDefault suspects any old default in a plan that failed. The error's text cannot be relied on to say.
func rejectedDefault(s *subject, n *lineage.Node) *finding {
	f := keptDefault(s, n)
	if f == nil {
		return nil
	}
	f.withdraw(ActionMatchState)
	return f.also("The provider's plan failed, perhaps because it no longer accepts the old value.").with(EffectError).inferredIf(true)
}
