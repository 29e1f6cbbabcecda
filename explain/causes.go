package explain

import "github.com/diffexplain/diffexplain/internal/note"

// Cause is a stable code for why a path changes or does not. Each has a page in the manual.
type Cause = note.Cause

// The causes.
const (
	// InputChanged is an input that differs from the recorded one.
	InputChanged Cause = "input-changed"
	// InputUnknown is an input that is not known until apply.
	InputUnknown Cause = "input-unknown"
	// InputVolatile is an input to which two runs of the program gave two values.
	InputVolatile Cause = "input-volatile"
	// Transformed is an input that a resource transform set, and not the resource's own arguments.
	Transformed Cause = "transformed"
	// Collision is a create and a delete that concern one object in the cloud.
	Collision Cause = "collision"
	// LookupChanged is an input whose new value comes from a function's result.
	LookupChanged Cause = "lookup-changed"
	// NotTargeted is an edit that --target or --exclude leaves out.
	NotTargeted Cause = "not-targeted"
	// DefaultApplied is a default that differs from state.
	DefaultApplied Cause = "default-applied"
	// DefaultKept is an old default that the SDKv2 bridge carries over in place of today's.
	DefaultKept Cause = "default-kept"
	// CheckRewrote is an input that the provider's Check changed.
	CheckRewrote Cause = "check-rewrote"
	// ConversionChanged is a value that the conversion to Terraform's types altered.
	ConversionChanged Cause = "conversion-changed"
	// ConversionFailed is a call that failed in converting a value to or from Terraform's types.
	ConversionFailed Cause = "conversion-failed"
	// StateNormalized is a value that state spells differently.
	StateNormalized Cause = "state-normalized"
	// StateOmitted is an input that the provider did not store.
	StateOmitted Cause = "state-omitted"
	// StateExtra is something that state holds and the program never set.
	StateExtra Cause = "state-extra"
	// StateDiffers is an unchanged input for which state holds another value.
	StateDiffers Cause = "state-differs"
	// NullVsEmpty is null told apart from empty or zero.
	NullVsEmpty Cause = "null-vs-empty"
	// StateUpgraded is a value that a migration of the stored state altered.
	StateUpgraded Cause = "state-upgraded"
	// StateFunc is a value that a StateFunc transformed before it was compared.
	StateFunc Cause = "state-func"
	// PlanModified is a change that the provider's own plan made.
	PlanModified Cause = "plan-modified"
	// ComputedUnknown is an output that became unknown.
	ComputedUnknown Cause = "computed-unknown"
	// ProviderConfigChanged is a change in the provider's configuration, or one that reached a resource from there.
	ProviderConfigChanged Cause = "provider-config-changed"
	// ProviderUpgraded is a diff that another version of the provider brings, and that no more specific cause fits.
	ProviderUpgraded Cause = "provider-upgraded"
	// DiffSuppressed is a difference from state for which the provider plans no change.
	DiffSuppressed Cause = "diff-suppressed"
	// ComputedKept is a removed input whose value the provider keeps.
	ComputedKept Cause = "computed-kept"
	// Ignored is a difference that ignoreChanges hides.
	Ignored Cause = "ignored"
	// IgnoreUnmatched is a diff that an ignoreChanges entry seems meant to hide, and cannot.
	IgnoreUnmatched Cause = "ignore-unmatched"
	// Drift is a value that a refresh read differently from what state had.
	Drift Cause = "drift"
	// ImportConflict is a pair of imported properties that cannot be set together.
	ImportConflict Cause = "import-conflict"
	// ImportInvalid is an imported value that fails the provider's own validation.
	ImportInvalid Cause = "import-invalid"
	// ImportMissing is a property, or a whole resource, that an import did not get from the cloud.
	ImportMissing Cause = "import-missing"
	// ApplyInconsistent is a Create or Update that stored something other than it planned.
	ApplyInconsistent Cause = "apply-inconsistent"
	// OptionChanged is a step that a resource option, or a decision of the engine, brings about.
	OptionChanged Cause = "option-changed"
	// ReplaceOnChanges is an update that the replaceOnChanges option makes a replacement.
	ReplaceOnChanges Cause = "replace-on-changes"
	// DependencyChanged is an input that changes because the resource that it comes from does.
	DependencyChanged Cause = "dependency-changed"
	// SharedOwnership is a property that another resource of the stack sets.
	SharedOwnership Cause = "shared-ownership"
	// Renamed is a delete and a create that look like one resource.
	Renamed Cause = "renamed"
	// Removed is a delete that is no rename.
	Removed Cause = "removed"
	// Unexplained is given in place of a guess, when no rule fits.
	Unexplained Cause = "unexplained"
)

// Causes returns every cause, in the order of the stages that a value passes through.
func Causes() []Cause {
	return []Cause{
		InputChanged,
		InputUnknown,
		InputVolatile,
		Transformed,
		LookupChanged,
		Collision,
		NotTargeted,
		DefaultApplied,
		DefaultKept,
		CheckRewrote,
		ConversionChanged,
		ConversionFailed,
		StateNormalized,
		StateOmitted,
		StateExtra,
		StateDiffers,
		NullVsEmpty,
		StateUpgraded,
		StateFunc,
		PlanModified,
		ComputedUnknown,
		ProviderConfigChanged,
		ProviderUpgraded,
		DiffSuppressed,
		ComputedKept,
		Ignored,
		IgnoreUnmatched,
		Drift,
		ImportConflict,
		ImportInvalid,
		ImportMissing,
		ApplyInconsistent,
		OptionChanged,
		ReplaceOnChanges,
		DependencyChanged,
		SharedOwnership,
		Renamed,
		Removed,
		Unexplained,
	}
}
