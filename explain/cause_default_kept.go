package explain

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

// DefaultKept is an old default that the SDKv2 bridge carries over in place of today's.
const DefaultKept Cause = "default-kept"

var defaultKept = unit{
	cause:   DefaultKept,
	traits:  isHooksDoing,
	partsAt: lineage.InCheck,
	hook:    evidence.DefaultHook,
	phrases: phrases{
		ActionMatchState: "to keep the old value for good, write {paths} " + asInState,
		ActionSet:        "set {paths} to the value that you want, and run `pulumi up` without a refresh",
	},
	rules: []rule{
		{on: valueChanges, at: atOldDefault, find: keptDefault},
		{on: valueStays, at: atOldDefault, find: keptDefault},
		{on: valueStays, at: atDefault, find: keptName},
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

// keptName finds a name that the program no longer gives. The bridge makes one up only for a new resource. On the
// Plugin Framework the old inputs do not say whether the name was the program's, so there it is a guess on every run.
func keptName(s *subject, n *lineage.Node) *finding {
	autoNamed := slices.ContainsFunc(n.Traits().Defaults, func(source evidence.Default) bool { return source.Source == evidence.FromAutoName })
	if !autoNamed || !n.Defaulted() || n.Old.IsDefault() || n.Edited() || !n.Of().HasOld() {
		return nil
	}
	madeFrom := evidence.NewString(urns.Name(s.urn))
	if !n.Checked.IsDefault() && evidence.Derives(n.Checked, &madeFrom) {
		return nil
	}
	f := found(DefaultKept, "Your program does not set this name, and the resource keeps the one that it has. It gets an automatic name only when it is replaced.")
	return f.refined(evidence.FromAutoName).recurring(RecursNo).standingIf(!n.Checked.IsDefault() || n.RecordedBy() == lineage.Import)
}
