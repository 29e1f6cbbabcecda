package explain

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// ProviderConfigChanged is a change in the provider's configuration, or one that reached a resource from there.
const ProviderConfigChanged Cause = "provider-config-changed"

var providerConfigChanged = unit{
	cause:  ProviderConfigChanged,
	traits: follows | derivedIfUnset | fromElsewhere,
	rules: []rule{
		{on: valueChanges, at: atDefault, find: checkedFromConfig},
		{on: valueChanges, at: atPlannedDefault, find: heldFromConfig},
		{on: valueChanges, at: atPlan, find: plannedFromConfig},
	},
}

func changedSetting(path evidence.Path, effect Effect) *finding {
	f := found(ProviderConfigChanged, "This provider setting differs from what the last up recorded.").on(path, effect).recurring(RecursNo)
	switch {
	case effect == EffectReplace:
		f.also("It replaces the provider, and with it every resource that uses the provider.")
	case path.Top() == versionSetting:
		f.message = "The provider's version changes."
	}
	return f
}

func checkedFromConfig(s *subject, n *lineage.Node) *finding {
	if !n.Program.IsNull() || !n.Rewritten() || !n.Edited() {
		return nil
	}
	return s.reachedByConfig(n.Checked, n.Old)
}

// heldFromConfig goes, without a plan, by what an output holds now. That must be a map: a lone value equals a setting
// by chance too often.
func heldFromConfig(s *subject, n *lineage.Node) *finding {
	if n.Of().HasPlan() || n.Fate() != lineage.Recomputed || n.Prior.Kind() != evidence.Object {
		return nil
	}
	return s.reachedByConfig(nil, n.Prior)
}

func plannedFromConfig(s *subject, n *lineage.Node) *finding {
	if n.Fate() != lineage.Filled {
		return nil
	}
	return s.reachedByConfig(n.Planned, n.Prior)
}

// reachedByConfig explains a value that was copied from a provider setting that changed in this run. Any equal
// string or number passes for a copy, and so does a map with all that a setting had before it grew.
func (s *subject) reachedByConfig(value, former *evidence.Value) *finding {
	for _, changes := range s.settingChanges() {
		key, copied := changes.values.find(value, former)
		for _, grown := range changes.keys {
			was := changes.former[grown]
			if !copied && was != nil && value.IsEmpty() && evidence.Survives(was, former, nil) {
				key, copied = grown, true
			}
		}
		if copied && key != versionSetting {
			return found(ProviderConfigChanged, "Your program does not set this. The provider seems to copy it from its setting "+key+", which changed.").
				inferredIf(true).recurring(RecursNo)
		}
	}
	return nil
}

// besideChangedSetting explains an output that changes for no reason that can be seen, in a run that changes the
// provider's settings. It returns nil in any other run.
func (s *subject) besideChangedSetting() *finding {
	for _, changes := range s.settingChanges() {
		if !changes.moved && !slices.Contains(changes.keys, versionSetting) {
			return found(ProviderConfigChanged, "Your program does not set this, and nothing in the resource explains it. The provider's "+
				"setting "+strings.Join(changes.keys, " or ")+" changed in this run. Or its own plan would change this anyway.").inferredIf(true)
		}
	}
	return nil
}
