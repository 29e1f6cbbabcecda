package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ProviderUpgraded is a diff that another version of the provider brings, and that no more specific cause fits.
const ProviderUpgraded note.Cause = "provider-upgraded"

func init() {
	define(ProviderUpgraded, unit{
		Definition: finding.Definition{
			Traits: finding.ByPlan | finding.Follows | finding.Derived,
			Phrases: finding.Phrases{
				note.ActionRun: "run `{command}` first, so that the new version stores a value",
			},
		},
	})
	addRevision(forUpgrade, broughtByUpgrade)
}

// upgrade returns the change of version that may have reached the resource, or nil.
func (c *call) upgrade() *evidence.Upgrade {
	if c.Upgrade != nil {
		return c.Upgrade
	}
	for _, changes := range c.settingChanges() {
		if changes.upgrade != nil {
			return changes.upgrade
		}
	}
	return nil
}

// broughtByUpgrade names the versions on each root that neither the program nor the cloud accounts for. The old
// version is not there to ask, and may have had the same diff. That is unlikely only where state lacks the property.
func broughtByUpgrade(d *diff, f *draft) {
	if !f.Changes() || f.root != nil || d.operation != note.OperationUpdate {
		return
	}
	upgrade := d.upgrade()
	if upgrade == nil {
		return
	}
	if !upgrade.Trial && f.hasOtherOrigin() {
		return
	}
	isNew := f.at != nil && f.at.Stored.IsNull() && f.at.Checked.IsNull()
	isVersionsDoing := isNew || upgrade.Trial
	isNewOutput := isVersionsDoing && f.Is(finding.Derived)
	if f.Is(finding.SaysNothing) || isNewOutput {
		f.become(newInVersion(f, isNew).inferredIf(!upgrade.Trial))
	}
	switch {
	case upgrade.Trial && (upgrade.From == "" || upgrade.From == upgrade.To):
		f.also("Version %s would do this, but the current version does not.", upgrade.To)
	case upgrade.Trial:
		f.also("Version %s would do this, but version %s does not.", upgrade.To, upgrade.From)
	case upgrade.From == upgrade.To:
		f.also("This may be because the provider's plugin or its parameters change in this run%s.", atVersion(upgrade.To))
	default:
		f.also("This may be because the provider changes from %s to %s in this run.",
			versionName(upgrade.From), versionName(upgrade.To))
	}
}

func (f *draft) hasOtherOrigin() bool {
	if f.Circumstances.Asked || f.Is(finding.IsEdit|finding.FromOutside|finding.FromElsewhere) {
		return true
	}
	return f.at != nil && (f.at.JustRead() || f.at.Checked.ContainsUnknown())
}

func newInVersion(vague *draft, isNew bool) *draft {
	if !isNew {
		return found(ProviderUpgraded, "The new provider version changes this, and does not show why.").
			advising("Look for this property in the provider's upgrade guide before you apply.")
	}
	f := found(ProviderUpgraded, "Neither your program nor state has this property. It seems to be new in this provider version.")
	f.blaming("Migrate old state so that it has the property.").offeringRefresh()
	if vague.Replaces() {
		f.also("If a refresh does not stop the replacement, stay on the earlier version.")
	}
	return f
}

func versionName(version string) string {
	if version == "" {
		return "an unknown version"
	}
	return "version " + version
}

func atVersion(version string) string {
	if version == "" {
		return ""
	}
	return " (both are version " + version + ")"
}

// OtherwiseUnder is said of a change that another version of the provider makes in place, or does not make.
func OtherwiseUnder(version string, stillChanges bool) finding.Remark {
	if stillChanges {
		return finding.Say("Version %s would update this in place.", version)
	}
	return finding.Say("Version %s does not have this diff.", version)
}

// FailsUnder is said of an error that only another version of the provider gives.
func FailsUnder(version string) finding.Remark {
	return finding.Say("This happens only with version %s.", version)
}
