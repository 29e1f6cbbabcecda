package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// DefaultKept is an old default that the SDKv2 bridge carries over in place of today's.
const DefaultKept note.Cause = "default-kept"

func init() {
	define(DefaultKept, unit{
		Definition: finding.Definition{
			Traits: finding.IsHooksDoing,
			Phrases: finding.Phrases{
				note.ActionMatchState: "to keep the old value, set {values}",
				note.ActionSet:        "set {paths} to the value that you want, and run `pulumi up` without a refresh",
			},
		},
		partsAt: lineage.InCheck,
		hook:    evidence.DefaultHook,
	})
	valueChanges.add(atOldDefault, keptDefault)
	valueStays.add(atOldDefault, keptDefault)
	valueStays.add(atDefault, keptName)
	planFails.add(atOldDefault, rejectedDefault)
}

func keptDefault(d *diff, n *lineage.Node) *draft {
	traits := n.Traits()
	today, outdated := outdatedDefault(d.call, n.Checked, traits)
	if !outdated {
		return nil
	}
	f := found(DefaultKept, "Your program does not set this, so Pulumi keeps the default that it recorded earlier.").refined(today.Source)
	first := traits.Defaults[0]
	switch {
	case today.value.IsNull() && first.Source == evidence.FromEnv:
		f.also("A new resource would get no default, because %s is not set.", environmentVariables(traits))
	case today.value.IsNull() && first.Source == evidence.FromConfig:
		f.also("A new resource would get no default, because the provider setting %s is not set.", first.Name)
	case today.value.IsNull():
		f.also("A new resource would get no default.")
	default:
		f.also("A new resource would get %s, which has changed.", today.describe(traits))
	}
	if first.Source == evidence.FromEnv || today.value.IsNull() {
		f.Detail = first.Source
	}
	return f.repeating().offering(note.ActionMatchState, note.ActionSet)
}

// rejectedDefault suspects any old default in a plan that failed. The error's text cannot be relied on to say.
func rejectedDefault(d *diff, n *lineage.Node) *draft {
	f := keptDefault(d, n)
	if f == nil {
		return nil
	}
	f.Withdraw(note.ActionMatchState)
	return f.also("The provider's plan failed, perhaps because it no longer accepts the old value.").with(note.EffectError).inferredIf(true)
}

// keptName finds a name that the program no longer gives. The bridge makes one up only for a new resource. On the
// Plugin Framework the old inputs do not say whether the name was the program's, so there it is a guess on every run.
func keptName(d *diff, n *lineage.Node) *draft {
	autoNamed := slices.ContainsFunc(n.Traits().Defaults, func(source evidence.Default) bool { return source.Source == evidence.FromAutoName })
	if !autoNamed || !n.Defaulted() || n.Old.IsDefault() || n.Edited() || !n.Of().HasOld() {
		return nil
	}
	madeFrom := evidence.NewString(urns.Name(d.urn))
	if !n.Checked.IsDefault() && evidence.Derives(n.Checked, &madeFrom) {
		return nil
	}
	f := found(DefaultKept, "Your program does not set this name, so the resource keeps its current one until it is replaced.")
	return f.refined(evidence.FromAutoName).recurring(note.RecursNo).standingIf(!n.Checked.IsDefault() || n.RecordedBy() == lineage.Import)
}
