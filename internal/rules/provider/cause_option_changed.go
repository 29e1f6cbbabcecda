package provider

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// OptionChanged is a step that a resource option, or a decision of the engine, brings about.
// A provider sees only that a resource comes to it from another. The rest shows in the engine's steps.
const OptionChanged note.Cause = "option-changed"

func init() {
	define(OptionChanged, unit{
		Definition: finding.Definition{
			Phrases: finding.Phrases{note.ActionRun: "run `{command}` first"},
		},
	})
}

// movedHere tells of a DiffConfig on the behalf of a resource, which the call does not name.
func movedHere(setting evidence.Path, effect note.Effect) *draft {
	f := found(OptionChanged, "A resource moves to this provider from one that has a different value for this setting.").refined("provider")
	if effect == note.EffectReplace {
		return f.also("That replaces the resource.").on(setting, effect).recurring(note.RecursNo)
	}
	return f.on(setting, note.EffectNone).recurring(note.RecursNo)
}

// IsUnplacedMove reports whether a finding says that some resource is replaced for moving to a provider. Only the
// engine's steps say which.
func IsUnplacedMove(f *finding.Finding) bool {
	return f.RPC == "DiffConfig" && f.Cause == OptionChanged && f.Replaces()
}

// Step is the engine's decision about a resource that it had before and still has.
type Step struct {
	URN      string
	Op       apitype.OpType
	Old, New *apitype.StepEventStateMetadata
	// Keys is what forces a replacement: properties, or the engine's own words for its reasons.
	Keys []string
	// IsGuess is set when no event shows the reason for a replacement, and it is only what is left.
	IsGuess bool
	// Registration has the program's options, and may be nil.
	Registration *pulumirpc.RegisterResourceRequest
	// ReplacedWith is the replaced resource that its option deletedWith or replaceWith names, if that is known.
	ReplacedWith struct{ URN, Name string }
}

func changedOption(detail string, effect note.Effect, format string, arguments ...any) *finding.Finding {
	f := finding.New(OptionChanged, effect, finding.Say(format, arguments...))
	f.Detail = detail
	return f
}

// RecordedOptions tells of the options that change in state alone.
func RecordedOptions(s Step) (findings []*finding.Finding) {
	var options []string
	if s.Old.Protect != s.New.Protect {
		options = append(options, "protect")
	}
	if s.Old.RetainOnDelete != s.New.RetainOnDelete {
		options = append(options, "retainOnDelete")
	}
	for _, option := range options {
		f := changedOption(option, note.EffectNone, "The %s option changes. Pulumi only records that in state.", option)
		if s.Op == apitype.OpSame {
			f.Add(finding.Say("The provider sees no change, even if Pulumi shows properties here."))
		}
		findings = append(findings, f)
	}
	return findings
}

// Retried is the update of a resource whose state has errors from its last create or update. The SDKv2 bridge records the
// values that it tried to set, so its next Diff finds nothing to send.
func Retried() *finding.Finding {
	f := changedOption("retry", note.EffectUpdate, "The last create or update failed partway, so state may hold values that the cloud refused. "+
		"This update may not send them again, and will still look successful.")
	f.Recurs = note.RecursUnknown
	f.Offers = []finding.Offer{{Action: note.ActionRun, Command: []string{"refresh"}}}
	return f
}

// AlreadyDeleted is the replacement that an earlier update began with the delete.
func AlreadyDeleted(isSure bool) *finding.Finding {
	f := changedOption("pending", note.EffectReplace, "The old resource is already gone. An earlier update deleted it and stopped before it created the new one.")
	if !isSure {
		f.Certainty = note.Inferred
	}
	return f
}

// ReplacedByOption explains a replacement that an option asks for whatever else changes. It returns nil for any other.
func ReplacedByOption(s Step) *finding.Finding {
	switch {
	case s.New.External:
		return changedOption("external", note.EffectReplace,
			"Your program used to declare this resource, and now looks one up. Pulumi deletes the old one, unless the lookup has the same ID.")
	case s.Old.External:
		f := changedOption("external", note.EffectReplace,
			"Your program used to look this resource up, and now declares it. Pulumi creates a new one and leaves the old one alone.")
		f.Advice = "To manage the existing one instead, put its ID in the import option."
		return f
	case slices.Contains(s.Keys, "deletedWith") || slices.Contains(s.Keys, "replaceWith"):
		option := s.Keys[0]
		f := changedOption(option, note.EffectReplace, "Its %s option names %s, which is replaced.", option, cmp.Or(s.ReplacedWith.Name, "a resource"))
		if s.ReplacedWith.URN != "" {
			f.Root = &finding.Root{URN: s.ReplacedWith.URN}
		}
		return f
	default:
		return nil
	}
}

// ReplacedByEngine explains any other replacement that no provider asked for.
func ReplacedByEngine(s Step) *finding.Finding {
	replaced := func(detail string, certainty note.Certainty, format string, arguments ...any) *finding.Finding {
		f := changedOption(detail, note.EffectReplace, format, arguments...)
		f.Certainty = certainty
		if s.IsGuess {
			f.Certainty = note.Inferred
		}
		return f
	}
	oldProvider, newProvider := urns.OfReference(s.Old.Provider), urns.OfReference(s.New.Provider)
	switch {
	case s.Old.Taint:
		return tainted(s.URN)
	case slices.Contains(s.Keys, "provider") && oldProvider != newProvider:
		return replaced("provider", note.Observed, "It moves from the provider %s to %s, and a setting that differs between them forces a replacement.",
			urns.Name(oldProvider), urns.Name(newProvider))
	case slices.Contains(s.Keys, "id"):
		return replaced("replace", note.Observed, "You asked for this replacement, with --replace or --target-replace.")
	case s.Registration.GetReplacementTrigger() != nil:
		return replaced("replace", note.Observed, "Its replacementTrigger option changed, or is not known yet.")
	case s.Registration.GetImportId() != "":
		return replaced("replace", note.Inferred, "The import option has a different ID from state, so Pulumi imports that resource and deletes the current one.")
	default:
		return replaced("replace", note.Inferred,
			"Pulumi chose this replacement, not the provider. Either an option asks for it, or an earlier update deleted the resource and stopped.")
	}
}

func tainted(urn string) *finding.Finding {
	f := changedOption("taint", note.EffectReplace, "The resource is marked as tainted, so Pulumi replaces it.")
	// A command must stay one line, whatever the resource's name.
	if plaintext.Line(urn) == urn {
		f.Offers = []finding.Offer{{Action: note.ActionRun, Command: []string{"state", "untaint", urn}}}
	}
	return f
}
