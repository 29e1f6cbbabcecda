package explain

import (
	"errors"
	"fmt"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// Unexplained is given in place of a guess, when no rule fits.
const Unexplained Cause = "unexplained"

var unexplained = unit{
	cause:  Unexplained,
	traits: saysNothing | follows | derivedIfUnset,
	rules: []rule{
		{on: valueChanges, at: atLast, find: func(_ *subject, n *lineage.Node) *finding { return noRuleFits(n) }},
	},
}

// noRuleFits says what each stage held, and no more.
func noRuleFits(n *lineage.Node) *finding {
	seen := "No rule explains this change. The new inputs have " + n.Checked.Shape()
	switch {
	case !n.Of().HasOld():
		seen += ", the recorded inputs are not known,"
	case n.Edited():
		seen += ", the recorded inputs differ,"
	default:
		seen += ", as recorded,"
	}
	if n.Agrees() {
		seen += " and state has the same."
	} else {
		seen += " and state differs: it has " + n.Prior.Shape() + "."
	}
	if n.Of().HasPlan() {
		seen += " The provider plans " + n.Planned.Shape() + "."
	}
	return found(Unexplained, seen)
}

func noPropertyNamed(effect Effect) *finding {
	return found(Unexplained, "The provider asks to "+string(effect)+" the resource and names no property as the reason.").on(nil, effect)
}

// disproved takes the place of a finding whose path still changes when its difference is put right.
func disproved(f *finding) *finding {
	return found(Unexplained, "The provider still changes this in a plan with the difference put right, so it is not simply "+string(f.cause)+".")
}

func tooLarge() *finding {
	return found(Unexplained, fmt.Sprintf(
		"This resource is too large to explain: the limits are %d values, %d MiB and %d levels of nesting, or fewer levels for thousands of values.",
		evidence.MaxValues, evidence.MaxBytes>>20, evidence.MaxDepth)).refined("too-large")
}

// failedCall says how a call failed. The error's text may hold any value, so only its code is told.
func failedCall(call Call) *finding {
	what := "its " + call.RPC + " call"
	if function, ok := call.Request.(interface{ GetTok() string }); ok {
		what += " for " + function.GetTok()
	}
	var f *finding
	grpcCode := status.Code(call.Err)
	switch {
	case errors.Is(call.Err, evidence.ErrUnanswered):
		f = found(Unexplained, "The provider was never seen to answer "+what+": Pulumi was stopped first, or the log ends early.").refined("unfinished")
	case errors.Is(call.Err, evidence.ErrPanicked):
		f = found(Unexplained, "The provider panicked in "+what+", which ends its process.").refined("crashed")
	case grpcCode == codes.Unavailable:
		f = found(Unexplained, "The provider became unavailable during "+what+", as it does when it crashes or is killed.").refined("unavailable")
	case interrupted(call.Err):
		f = found(Unexplained, "The provider did not finish "+what+", which was cancelled or ran out of time.").refined("cancelled")
	default:
		return found(Unexplained, "The provider failed "+what+" with status "+code.Code(grpcCode).String()+". "+
			"Pulumi shows the error's text, which is left out here as it may hold a secret.").refined("failed")
	}
	if changesTheCloud(call) {
		f.also("The cloud may have changed without Pulumi recording it, so look at the resource there before you run again.")
	}
	return f
}

func changesTheCloud(call Call) bool {
	switch request := call.Request.(type) {
	case *pulumirpc.CreateRequest:
		return !request.GetPreview()
	case *pulumirpc.UpdateRequest:
		return !request.GetPreview()
	default:
		return call.RPC == "Delete"
	}
}
