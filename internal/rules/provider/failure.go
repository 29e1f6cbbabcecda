package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Pulumi goes on when one of these fails: it retries the first, and the others are a courtesy.
var optionalCalls = []string{"Handshake", "Cancel", "GetMapping", "GetMappings"}

// whyCallFailed explains a call that returned an error, from the inputs and the state that it was given.
func whyCallFailed(c *call, inputs, state *evidence.Value) []*draft {
	r := lineage.Resource{Root: lineage.Stages{Checked: inputs, Stored: state}, Schema: c.Schema}
	return listOf(callFails.judge(c, r.At(nil)))
}

// accountForFailure sees to it that a call which failed has a finding with effect error, if only that it failed.
func accountForFailure(c *call, findings []*draft) []*draft {
	if status.Code(c.Err) == codes.Unimplemented || slices.Contains(optionalCalls, c.RPC) {
		return nil
	}
	operations := map[string]note.Operation{"Invoke": note.OperationRead, "List": note.OperationRead, "Construct": note.OperationCreate, "Call": note.OperationUpdate}
	c.operation = cmp.Or(c.operation, operations[c.RPC], note.OperationConfig)
	if slices.ContainsFunc(findings, func(f *draft) bool { return f.Effect == note.EffectError }) {
		return findings
	}
	return append(findings, failedCall(c).on(nil, note.EffectError))
}

func interrupted(err error) bool {
	code := status.Code(err)
	// A log keeps only the error's text.
	return code == codes.Canceled || code == codes.DeadlineExceeded ||
		strings.Contains(err.Error(), context.Canceled.Error()) || strings.Contains(err.Error(), context.DeadlineExceeded.Error())
}
