package provider

import (
	"cmp"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// DefaultApplied is a default that differs from state.
const DefaultApplied note.Cause = "default-applied"

func init() {
	define(DefaultApplied, unit{
		Definition: finding.Definition{
			Traits: finding.IsHooksDoing,
			Phrases: finding.Phrases{
				note.ActionMatchState: "to keep the current value, set {values}",
				note.ActionRun:        "run `{command}` first, to read the value from the cloud",
			},
		},
		partsAt: lineage.InCheck,
		hook:    evidence.DefaultHook,
	})
	valueChanges.add(atDefault, defaultFromCheck)
	valueChanges.add(atPlannedDefault, defaultFromPlan)
}

func defaultFromCheck(d *diff, n *lineage.Node) *draft {
	if !n.Defaulted() || n.Agrees() {
		return nil
	}
	today := todaysDefault(d.call, n.Traits())
	mayBeFallback := today.Source == evidence.FromEnv && !today.known && len(n.Traits().Defaults) > 1
	return appliedDefault(d, n, today).inferredIf(mayBeFallback)
}

// defaultFromPlan finds a default that Terraform applies itself, as it does a zero one and all on the Plugin Framework.
func defaultFromPlan(d *diff, n *lineage.Node) *draft {
	planned := cmp.Or(n.Planned, n.FreshValue())
	plansValue := !planned.IsNull() && planned.Kind() != evidence.Unknown
	if !n.Checked.IsNull() || !plansValue {
		return nil
	}
	today := todaysDefault(d.call, n.Traits())
	// The Plugin Framework marks a property with a default as Computed. A plan modifier that sets it would look the same.
	isNewToState := n.Prior.IsNull() && planned.IsScalar() && d.upgrade() == nil
	seemsFrameworkDefault := !n.Traits().Live() && !d.servesSDKv2() && n.Traits().Optional && n.Traits().Computed && isNewToState
	if !n.Traits().Live() && n.Old.IsNull() && (n.PlansDefault() || seemsFrameworkDefault) {
		today.Default = evidence.Default{Source: evidence.FromSchema, Terraform: true}
	}
	isAnother := today.known && !evidence.Alike(today.value, planned)
	if !today.Terraform || isAnother {
		return nil
	}
	f := appliedDefault(d, n, today).doubted(n.Blurs()).inferredIf(seemsFrameworkDefault)
	if f.Cause == DefaultApplied {
		f.partsAt = lineage.InPlan
	}
	return f
}

func appliedDefault(d *diff, n *lineage.Node, source currentDefault) *draft {
	if d.refreshedEarlier && n.JustRead() && !n.Edited() && !n.Prior.IsNull() && !n.Unrefreshed.IsNull() {
		f := found(StateDiffers, "Your program uses the default, but state has a different value.")
		return broughtByRefresh(d, f.offering(note.ActionMatchState, note.ActionApply, note.ActionIgnoreChanges))
	}
	f := found(DefaultApplied, "Your program does not set this, so it gets %s.", source.describe(n.Traits())).refined(source.Source)
	if n.Prior.IsNull() {
		f.trial = byState
	}
	// Only Terraform's schema can give a whole block a default: the bridge's own are scalars.
	isBlock := n.Checked.IsDefault() && n.Checked.Len() > 0
	switch {
	case followsImport(d.call, n) && n.Prior.IsEmpty():
		f.Add(finding.Say("The import did not read it. The next update sets the default, which overwrites any other value in the cloud.").WithCode(finding.Imported))
		f.recurring(note.RecursNo).blaming("Set it in the importer or in Read.")
	case followsImport(d.call, n):
		f.also("The import read a different value.").adding(overwritesImport).offering(note.ActionMatchState)
	case isBlock && n.Prior.IsEmpty():
		f.also(blockDefault).also("The provider does not store the block.").recurring(note.RecursLikely).blaming(dropBlockDefault)
	case n.Prior.IsNull() && n.Old.IsNull():
		f.also("State has no value for it, so the property is probably newer than the resource.").offeringRefresh().
			blaming("Migrate old state so that it has the default.")
		if d.kind() != notBridged {
			f.also("Unlike Terraform, Pulumi does not refresh first.")
		}
	case n.Prior.IsNull():
		f.also("The provider did not store it last time.").recurring(note.RecursLikely).blaming("Store it in Create, Update and Read.")
	case n.Edited():
		// Unless a refresh put the old value there, the user took it out of the program.
		f.Circumstances.Asked = !n.Old.IsNull() && !n.Old.IsDefault() && d.kind() == sdkv2 && n.RecordedBy() != lineage.Import && d.operation == note.OperationUpdate
		f.also("That differs from the value that %s.", recorderOf(n)).offering(note.ActionMatchState)
		if f.Circumstances.Asked {
			unlessRefreshed(n, f)
		}
	default:
		f.also("State has a different value.").offering(note.ActionMatchState)
	}
	return f.offering(note.ActionIgnoreChanges)
}

// IsRemovedInput reports whether a finding is a default that comes back because the user has taken their own value out.
func IsRemovedInput(f *finding.Finding) bool {
	return f.OwnCause() == DefaultApplied && f.Circumstances.Asked && f.Recurs == note.RecursNo
}

// BlockDefault is what an audit says of a block to which Check has given a default.
func BlockDefault() *finding.Finding {
	f := finding.New(DefaultApplied, note.EffectUpdate, finding.Say("This block has a default."), finding.Say(blockDefault),
		finding.Say("Unless Read stores the same block, a program without it gets an update on every run."))
	f.Detail, f.Recurs, f.ProviderFix = evidence.FromFunction, note.RecursUnknown, dropBlockDefault
	return f
}

// ReplacingDefault is what an audit says of a default that it has seen replace a resource.
func ReplacingDefault() *finding.Finding {
	f := finding.New(DefaultApplied, note.EffectReplace, finding.Say("If state has no value for this, its default replaces the resource."),
		finding.Say("State lacks it if the resource is older than the property, or if an import does not read it."))
	f.ProviderFix = "Set it in Read, and migrate old state so that it has the default."
	return f
}
