package explain

import (
	"cmp"
	"errors"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Pulumi goes on when one of these fails: it retries the first, and the others are a courtesy.
var optionalCalls = []string{"Handshake", "Cancel", "GetMapping", "GetMappings"}

// accountForFailure sees to it that a call which failed has a finding with effect error, if only that it failed.
func (s *subject) accountForFailure(call Call, findings []*finding) []*finding {
	if status.Code(call.Err) == codes.Unimplemented || slices.Contains(optionalCalls, call.RPC) {
		return nil
	}
	operations := map[string]Operation{"Invoke": OperationRead, "List": OperationRead, "Construct": OperationCreate, "Call": OperationUpdate}
	s.operation = cmp.Or(s.operation, operations[call.RPC], OperationConfig)
	if slices.ContainsFunc(findings, func(f *finding) bool { return f.effect == EffectError }) {
		return findings
	}
	return append(findings, failedCall(call).on(nil, EffectError))
}

// failedCall says how a call failed. The error's text may hold any value, so only its code is told.
func failedCall(call Call) *finding {
	what := "its " + call.RPC + " call"
	if function, ok := call.Request.(interface{ GetTok() string }); ok {
		what += " for " + function.GetTok()
	}
	var f *finding
	switch grpcCode := status.Code(call.Err); {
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
