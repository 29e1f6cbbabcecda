package record

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Invocation is a function that the program has called, such as a lookup of a parameter.
type Invocation struct {
	Entry             int
	Token             string
	Arguments, Result Bag
}

// readInvocation passes over an entry that it cannot read, or that failed. The provider's own call tells of a failure.
func (r *Record) readInvocation(entry *grpclog.Entry) {
	request := &pulumirpc.ResourceInvokeRequest{}
	sent, requestErr := r.store.decode(entry.Request, request)
	returned, responseErr := r.store.decode(entry.Response, &pulumirpc.InvokeResponse{})
	if requestErr == nil && responseErr == nil && entry.Answered() {
		r.invocations = append(r.invocations, Invocation{Entry: r.entry, Token: request.GetTok(), Arguments: sent.bags["args"], Result: returned.bags["return"]})
	}
}

// InvocationsBefore returns those that had ended when a resource was declared. The log does not say which stack made
// one, so they may be of another that ran at the same time.
func (r *Record) InvocationsBefore(d *Declaration) (invocations []Invocation) {
	for _, invocation := range r.invocations {
		if d.Operation.firstEntry <= invocation.Entry && invocation.Entry < d.Entry {
			invocations = append(invocations, invocation)
		}
	}
	return invocations
}

// Remediation is a policy that has rewritten a resource's inputs, after Check.
type Remediation struct {
	Pack, Policy string
	// Before and After are the inputs.
	Before, After Bag
}

// readRemediations keeps them with the declaration that the operation is working on.
func (r *Record) readRemediations(entry *grpclog.Entry) {
	request, response := &pulumirpc.AnalyzeRequest{}, &pulumirpc.RemediateResponse{}
	sent, err := r.store.decode(entry.Request, request)
	if err != nil || !entry.Answered() || grpclog.Exactly(entry.Response, response) != nil {
		return
	}
	before := sent.bags["properties"]
	for _, made := range response.GetRemediations() {
		// The engine takes one with a diagnostic for a warning, and keeps the inputs.
		if made.GetDiagnostic() != "" || made.GetProperties() == nil {
			continue
		}
		after, d := r.store.keepStruct(made.GetProperties()), r.reach(request.GetUrn())
		d.Remediations = append(d.Remediations, Remediation{Pack: made.GetPolicyPackName(), Policy: made.GetPolicyName(), Before: before, After: after})
		before = after
	}
}
