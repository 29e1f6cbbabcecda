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
	f := found(Unexplained, "The provider reports a change here, although your program and state agree.")
	switch {
	case n.Agrees():
	case n.Checked.Shape() == n.Prior.Shape():
		f.saying("The cause is not known. Your value differs from the one in state.")
	default:
		f.saying("The cause is not known. Your program has %s and state has %s.", n.Checked.Shape(), n.Prior.Shape())
	}
	if n.Of().HasOld() && n.Edited() {
		f.also("The input has changed since the last update.")
	}
	if n.Of().HasPlan() {
		f.also("The provider plans %s.", n.Planned.Shape())
	}
	return f
}

func noPropertyNamed(effect note.Effect) *draft {
	return found(Unexplained, "The provider asks to %s the resource, but does not say which property changed.", string(effect)).on(nil, effect)
}

// disproved takes the place of a finding whose path still changes when its difference is put right.
func disproved(f *draft) *draft {
	return found(Unexplained, "The cause is not known. It looked like %s, but the diff stays when that is corrected.", string(f.Cause))
}

func tooLarge() *draft {
	return found(Unexplained,
		"This resource is too large to explain. The limits are %s values, %s MiB and %s levels of nesting, or fewer levels for thousands of values.",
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
		f = found(Unexplained, "The provider never answered %s. Either Pulumi was stopped, or the log ends early.", what).refined("unfinished")
	case errors.Is(c.Err, evidence.ErrPanicked):
		f = found(Unexplained, "The provider crashed during %s.", what).refined("crashed")
	case grpcCode == codes.Unavailable:
		f = found(Unexplained, "The provider stopped responding during %s. It probably crashed or was killed.", what).refined("unavailable")
	case interrupted(c.Err):
		f = found(Unexplained, "The provider did not finish %s, which was cancelled or timed out.", what).refined("cancelled")
	default:
		return found(Unexplained, "The provider failed %s with status %s. See Pulumi's output for the error.",
			what, code.Code(grpcCode).String()).refined(failed)
	}
	if changesTheCloud(c) {
		f.also("The cloud may have changed without Pulumi recording it. Check the resource there before you try again.")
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
	f := rejection("The provider rejects these inputs. See Pulumi's output for the reasons.")
	if isWarning {
		onlyWarned(f)
	}
	return f
}

// InputsRejectedBy is a [Rejection] by another version of the provider.
func InputsRejectedBy(version string) *finding.Finding {
	return rejection("Version %s rejects these inputs, but the current version accepts them.", version)
}

// SettingsRejectedBy is the same for the provider's own settings.
func SettingsRejectedBy(version string) *finding.Finding {
	return rejection("Version %s rejects this provider's settings, so the upgrade would fail. Look for renamed or new required settings in its upgrade guide.", version)
}

func rejection(format string, arguments ...any) *finding.Finding {
	return &found(Unexplained, format, arguments...).refined("rejected").with(note.EffectError).Finding
}

// UnaskedUpdate is a step of the engine for which nothing shows a reason.
func UnaskedUpdate() *finding.Finding {
	return &found(Unexplained, "The cause is not known. The log shows no changed input, and no provider asks for this update.").Finding
}
