package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// ProviderUpgraded is a diff that another version of the provider brings, and that no more specific cause fits.
const ProviderUpgraded Cause = "provider-upgraded"

var providerUpgraded = unit{
	cause:  ProviderUpgraded,
	traits: byPlan | follows | derived,
	phrases: phrases{
		ActionRun: "run `{command}` first, so that the new version stores its own value",
	},
	revise: broughtByUpgrade,
}

// upgrade returns the change of version that may have reached the resource, or nil.
func (s *subject) upgrade() *evidence.Upgrade {
	if s.recorder.Upgrade != nil {
		return s.recorder.Upgrade
	}
	for _, changes := range s.settingChanges() {
		if changes.upgrade != nil {
			return changes.upgrade
		}
	}
	return nil
}

// broughtByUpgrade names the versions on each root that neither the program nor the cloud accounts for. The old
// version is not there to ask, and may have had the same diff. That is unlikely only where state lacks the property.
func broughtByUpgrade(s *subject, f *finding) {
	if !f.changes() || f.root != nil || s.operation != OperationUpdate {
		return
	}
	upgrade := s.upgrade()
	if upgrade == nil || !upgrade.Trial && f.hasOtherOrigin() {
		return
	}
	isNew := f.at != nil && f.at.Stored.IsNull() && f.at.Checked.IsNull()
	if f.cause.has(saysNothing) || f.cause.has(derived) && (isNew || upgrade.Trial) {
		f.become(newInVersion(f, isNew).inferredIf(!upgrade.Trial))
	}
	switch {
	case upgrade.Trial && (upgrade.From == "" || upgrade.From == upgrade.To):
		f.also("That is what version " + upgrade.To + " would do, and the present version does not.")
	case upgrade.Trial:
		f.also("That is what version " + upgrade.To + " would do, and version " + upgrade.From + " does not.")
	case upgrade.From == upgrade.To:
		f.also("This run changes the provider's plugin or its parameters" + atVersion(upgrade.To) + ", which may be what brings this.")
	default:
		f.also("This run takes the provider from " + versionName(upgrade.From) + " to " + versionName(upgrade.To) + ", which may be what brings this.")
	}
}

func (f *finding) hasOtherOrigin() bool {
	if f.asked || f.cause.has(isEdit|fromOutside|fromElsewhere) {
		return true
	}
	return f.at != nil && (f.at.JustRead() || f.at.Checked.ContainsUnknown())
}

func newInVersion(vague *finding, isNew bool) *finding {
	if !isNew {
		return found(ProviderUpgraded, "The provider's other version changes this, for a reason that cannot be seen.").
			remarking("Look for this property in the provider's upgrade guide before you apply.")
	}
	f := found(ProviderUpgraded, "Neither your program nor state has this property, which seems to be new in the provider's other version.")
	f.blaming("Migrate old state so that it has the property.").offeringRefresh()
	if replaces(vague) {
		f.also("If a refresh does not end the replacement, stay on the earlier version.")
	}
	return f
}

func versionName(version string) string {
	if version == "" {
		return "an unnamed version"
	}
	return "version " + version
}

func atVersion(version string) string {
	if version == "" {
		return ""
	}
	return " (both are version " + version + ")"
}
