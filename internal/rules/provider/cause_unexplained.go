package provider

import (
	"errors"
	"strconv"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Unexplained is given in place of a guess, when no rule fits.
const Unexplained note.Cause = "unexplained"

// Details that other packages act on.
const (
	// TooLarge is a resource past the limits.
	TooLarge = "too-large"
	// failed is an error that the provider itself gave.
	failed = "failed"
)

func init() {
	define(Unexplained, unit{
		Definition: finding.Definition{Traits: finding.SaysNothing | finding.Follows | finding.DerivedIfUnset},
	})
	valueChanges.add(atLast, func(_ *diff, n *lineage.Node) *draft { return noRuleFits(n) })
}

// noRuleFits says what each stage held, and no more.
func noRuleFits(n *lineage.Node) *draft {
	recorded := "as recorded"
	switch {
	case !n.Of().HasOld():
		recorded = "the recorded inputs are not known"
	case n.Edited():
		recorded = "the recorded inputs differ"
	}
	state := "has the same"
	if !n.Agrees() {
		state = "differs: it has " + n.Prior.Shape()
	}
	f := found(Unexplained, "No rule explains this change. The new inputs have %s, %s, and state %s.", n.Checked.Shape(), recorded, state)
	if n.Of().HasPlan() {
		f.also("The provider plans %s.", n.Planned.Shape())
	}
	return f
}

func noPropertyNamed(effect note.Effect) *draft {
	return found(Unexplained, "The provider asks to %s the resource and names no property as the reason.", string(effect)).on(nil, effect)
}

// disproved takes the place of a finding whose path still changes when its difference is put right.
func disproved(f *draft) *draft {
	return found(Unexplained, "The provider still changes this in a plan with the difference put right, so it is not simply %s.", string(f.Cause))
}

func tooLarge() *draft {
	return found(Unexplained,
		"This resource is too large to explain: the limits are %s values, %s MiB and %s levels of nesting, or fewer levels for thousands of values.",
		strconv.Itoa(evidence.MaxValues), strconv.Itoa(evidence.MaxBytes>>20), strconv.Itoa(evidence.MaxDepth)).refined(TooLarge)
}

// failedCall says how a call failed. The error's text may hold any value, so only its code is told.
func failedCall(c *call) *draft {
	what := "its " + c.RPC + " call"
	if function, ok := c.Request.(interface{ GetTok() string }); ok {
		what += " for " + function.GetTok()
	}
	var f *draft
	grpcCode := status.Code(c.Err)
	switch {
	case errors.Is(c.Err, evidence.ErrUnanswered):
		f = found(Unexplained, "The provider was never seen to answer %s: Pulumi was stopped first, or the log ends early.", what).refined("unfinished")
	case errors.Is(c.Err, evidence.ErrPanicked):
		f = found(Unexplained, "The provider panicked in %s, which ends its process.", what).refined("crashed")
	case grpcCode == codes.Unavailable:
		f = found(Unexplained, "The provider became unavailable during %s, as it does when it crashes or is killed.", what).refined("unavailable")
	case interrupted(c.Err):
		f = found(Unexplained, "The provider did not finish %s, which was cancelled or ran out of time.", what).refined("cancelled")
	default:
		return found(Unexplained, "The provider failed %s with status %s. Pulumi shows the error's text, which is left out here as it may hold a secret.",
			what, code.Code(grpcCode).String()).refined(failed)
	}
	if changesTheCloud(c) {
		f.also("The cloud may have changed without Pulumi recording it, so look at the resource there before you run again.")
	}
	return f
}

func changesTheCloud(c *call) bool {
	switch request := c.Request.(type) {
	case *pulumirpc.CreateRequest:
		return !request.GetPreview()
	case *pulumirpc.UpdateRequest:
		return !request.GetPreview()
	default:
		return c.RPC == "Delete"
	}
}

// IsCutShort reports whether a finding says only that a call did not end with the provider's own answer.
func IsCutShort(f *finding.Finding) bool {
	return f.Cause == Unexplained && f.Effect == note.EffectError && f.Detail != failed
}

// Rejection is a Check that answered with failures. Their text may hold values. isWarning is for one in `pulumi import`.
func Rejection(isWarning bool) *finding.Finding {
	f := rejection("The provider rejects these inputs. Pulumi shows its reasons.")
	if isWarning {
		onlyWarned(f)
	}
	return f
}

// InputsRejectedBy is a [Rejection] by another version of the provider.
func InputsRejectedBy(version string) *finding.Finding {
	return rejection("Version %s rejects these inputs, which the present version accepts.", version)
}

// SettingsRejectedBy is the same for the provider's own settings.
func SettingsRejectedBy(version string) *finding.Finding {
	return rejection("Version %s rejects this provider's settings, so the upgrade would fail. Look for renamed or newly required settings in its upgrade guide.", version)
}

func rejection(format string, arguments ...any) *finding.Finding {
	return &found(Unexplained, format, arguments...).refined("rejected").with(note.EffectError).Finding
}

// UnaskedUpdate is a step of the engine for which nothing shows a reason.
func UnaskedUpdate() *finding.Finding {
	return &found(Unexplained, "Pulumi updates this, and the log has no change of its inputs, nor any answer from a provider, that asks for it.").Finding
}
