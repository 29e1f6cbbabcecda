package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// ProviderConfigChanged is a change in the provider's configuration, or one that reached a resource from there.
const ProviderConfigChanged Cause = "provider-config-changed"

var providerConfigChanged = unit{
	cause:  ProviderConfigChanged,
	traits: follows | derivedIfUnset,
	rules: []rule{
		{on: valueChanges, at: atDefault, find: checkedFromConfig},
		{on: valueChanges, at: atPlan, find: plannedFromConfig},
	},
}

func changedSetting(path evidence.Path, effect Effect) *finding {
	f := found(ProviderConfigChanged, "This provider setting differs from what the last up recorded.").on(path, effect).recurring(RecursNo)
	switch {
	case effect == EffectReplace:
		f.also("It replaces the provider, and with it every resource that uses the provider.")
	case path.Top() == "version":
		f.message = "The provider's version changes."
	}
	return f
}

func checkedFromConfig(s *subject, n *lineage.Node) *finding {
	if !n.Program.IsNull() || !n.Rewritten() || !n.Edited() || n.MayBeRefresh() {
		return nil
	}
	return s.reachedByConfig(n.Checked, n.Old)
}

func plannedFromConfig(s *subject, n *lineage.Node) *finding {
	if n.Fate() != lineage.Filled {
		return nil
	}
	return s.reachedByConfig(n.Planned, n.Prior)
}

// reachedByConfig explains a value that was copied from a provider setting that changed in this run. Any equal
// string or number passes for a copy.
func (s *subject) reachedByConfig(value, former *evidence.Value) *finding {
	if s.configChanges == nil {
		return nil
	}
	key, copied := s.configChanges.find(value, former)
	if !copied {
		return nil
	}
	return found(ProviderConfigChanged, "Your program does not set this. The provider seems to copy it from its setting "+key+", which changed.").
		inferredIf(true).recurring(RecursNo)
}
