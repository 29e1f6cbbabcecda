package provider

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ProviderConfigChanged is a change in the provider's configuration, or one that reached a resource from there.
const ProviderConfigChanged note.Cause = "provider-config-changed"

func init() {
	define(ProviderConfigChanged, unit{
		Definition: finding.Definition{Traits: finding.Follows | finding.DerivedIfUnset | finding.FromElsewhere},
	})
	valueChanges.add(atSetting, checkedFromConfig)
	valueChanges.add(atPlannedSetting, heldFromConfig)
	valueChanges.add(atPlan, plannedFromConfig)
}

func changedSetting(path evidence.Path, effect note.Effect) *draft {
	f := found(ProviderConfigChanged, "This provider setting has changed since the last update.").on(path, effect).recurring(note.RecursNo)
	switch {
	case effect == note.EffectReplace:
		f.also("That replaces the provider and every resource that uses it.")
	case path.Top() == versionSetting:
		f.saying("The provider's version changes.")
	}
	return f
}

func checkedFromConfig(d *diff, n *lineage.Node) *draft {
	if !n.Program.IsNull() || !n.Rewritten() || !n.Edited() {
		return nil
	}
	return reachedByConfig(d.call, n.Checked, n.Old)
}

// heldFromConfig goes, without a plan, by what an output holds now. That must be a map: a lone value equals a setting
// by chance too often.
func heldFromConfig(d *diff, n *lineage.Node) *draft {
	if n.Of().HasPlan() || n.Fate() != lineage.Recomputed || n.Prior.Kind() != evidence.Object {
		return nil
	}
	return reachedByConfig(d.call, nil, n.Prior)
}

func plannedFromConfig(d *diff, n *lineage.Node) *draft {
	if n.Fate() != lineage.Filled {
		return nil
	}
	return reachedByConfig(d.call, n.Planned, n.Prior)
}

// reachedByConfig explains a value that was copied from a provider setting that changed in this run. Any equal
// string or number passes for a copy, and so does a map with all that a setting had before it grew.
func reachedByConfig(c *call, value, former *evidence.Value) *draft {
	for _, changes := range c.settingChanges() {
		key, copied := changes.values.find(value, former)
		for _, grown := range changes.keys {
			was := changes.former[grown]
			if !copied && was != nil && value.IsEmpty() && evidence.Survives(was, former, nil) {
				key, copied = grown, true
			}
		}
		if copied && key != versionSetting {
			return found(ProviderConfigChanged, "The provider seems to copy this from its %s setting, which changed.", key).
				inferredIf(true).recurring(note.RecursNo)
		}
	}
	return nil
}

// besideChangedSetting explains an output that changes for no reason that can be seen, in a run that changes the
// provider's settings. It returns nil in any other run.
func besideChangedSetting(c *call) *draft {
	for _, changes := range c.settingChanges() {
		if !changes.moved && !slices.Contains(changes.keys, versionSetting) {
			return found(ProviderConfigChanged, "Your program does not set this. "+
				"The change may come from the provider's %s setting, which changed, or from the provider itself.",
				strings.Join(changes.keys, " or ")).inferredIf(true)
		}
	}
	return nil
}

// IsChangedSetting reports whether a finding is about a setting of the provider itself.
func IsChangedSetting(f *finding.Finding) bool {
	return f.RPC == "DiffConfig" && f.Cause == ProviderConfigChanged
}

// LinkToSetting makes a path that a provider's setting has reached a knock-on of that provider. settings are the
// changed ones of each instance that the resource may belong to.
func LinkToSetting(f *finding.Finding, settings []*finding.Finding) {
	if f.RPC != "Diff" || f.Cause != ProviderConfigChanged || len(settings) == 0 {
		return
	}
	f.Root = &finding.Root{URN: settings[0].URN, Path: settings[0].Path}
	if slices.ContainsFunc(settings, func(other *finding.Finding) bool { return !slices.Equal(other.Path, f.Root.Path) }) {
		// The message names the one that it seems to be.
		f.Root.Path = nil
	}
}

// ReplacedWithProvider is the replacement of a resource whose provider is replaced. cause is the provider's finding.
func ReplacedWithProvider(cause *finding.Finding) *finding.Finding {
	remark := finding.Say("Its provider %s is replaced.", urns.Name(cause.URN))
	if len(cause.Path) > 0 {
		remark = finding.Say("Its provider %s is replaced, because the %s setting changed.", urns.Name(cause.URN), cause.Path[:1].String())
	}
	f := finding.New(ProviderConfigChanged, note.EffectReplace, remark)
	f.Root = &finding.Root{URN: cause.URN, Path: cause.Path}
	return f
}

// Unconfigured is the update that a preview shows when a setting of the resource's provider is unknown.
func Unconfigured(providerURN string, setting evidence.Path) *finding.Finding {
	f := finding.New(ProviderConfigChanged, note.EffectUpdate, finding.Say(
		"Pulumi shows an update because the provider %s has a setting, %s, that is not known yet. There may be no real change.",
		urns.Name(providerURN), setting.String()))
	f.Root = &finding.Root{URN: providerURN, Path: setting}
	return f
}

// ReplacedUnderVersion is a provider that another version of itself would replace.
func ReplacedUnderVersion(version string) *finding.Finding {
	return finding.New(ProviderConfigChanged, note.EffectReplace,
		finding.Say("Version %s would replace this provider and every resource that uses it.", version))
}
