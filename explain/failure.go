package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// Pulumi goes on when one of these fails: it retries the first, and the others are a courtesy.
var optionalCalls = []string{"Handshake", "Cancel", "GetMapping", "GetMappings"}

// whyCallFailed explains a call that returned an error, from the inputs and the state that it was given.
func (s *subject) whyCallFailed(inputs, state *evidence.Value) []*finding {
	s.loadSchema()
	r := lineage.Resource{Root: lineage.Stages{Checked: inputs, Stored: state}, Schema: s.schema}
	return listOf(s.judge(callFails, r.At(nil)))
}

// accountForFailure sees to it that a call which failed has a finding with effect error, if only that it failed.
func (s *subject) accountForFailure(findings []*finding) []*finding {
	call := s.call
	if status.Code(call.Err) == codes.Unimplemented || slices.Contains(optionalCalls, call.RPC) {
		return nil
	}
	operations := map[string]Operation{"Invoke": OperationRead, "List": OperationRead, "Construct": OperationCreate, "Call": OperationUpdate}
	s.operation = cmp.Or(s.operation, operations[call.RPC], OperationConfig)
	if slices.ContainsFunc(findings, func(f *finding) bool { return f.effect == EffectError }) {
		return findings
	}
	s.loadSchema()
	return append(findings, failedCall(call).on(nil, EffectError))
}

func interrupted(err error) bool {
	code := status.Code(err)
	// A log keeps only the error's text.
	return code == codes.Canceled || code == codes.DeadlineExceeded ||
		strings.Contains(err.Error(), context.Canceled.Error()) || strings.Contains(err.Error(), context.DeadlineExceeded.Error())
}
