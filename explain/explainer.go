// Package explain says why a Pulumi provider reports a diff, or none.
//
// An [Explainer] is shown a provider's calls in order. For each property it lines up the value at every
// stage, from the program through Check and Terraform's plan to the stored state, and returns a [Note] for
// the stage at which they part. The package does no I/O and reads neither the environment nor the clock.
package explain

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// Options configures an [Explainer].
type Options struct {
	// Standing asks also for the notes that a healthy stack would get on every run.
	Standing bool
}

// Call is one finished call to a resource provider.
type Call struct {
	// RPC is the method's short name, such as "Diff".
	RPC               string
	Request, Response proto.Message
	Err               error
}

// Result is what an [Explainer] makes of a call.
type Result struct {
	// Operation is empty for a call that is not about a resource or the provider's configuration, unless it failed.
	Operation Operation
	// Notes has roots first.
	Notes []Note
}

// Explainer explains the calls of one provider. It is safe for concurrent use.
type Explainer struct {
	rules provider.Explainer
}

// New returns an Explainer that has seen no calls.
func New(options Options) *Explainer {
	return &Explainer{rules: provider.Explainer{Options: provider.Options{Standing: options.Standing}}}
}

// Observe explains a call, and remembers what later calls for the same resource need. It changes neither
// request nor response.
func (e *Explainer) Observe(_ context.Context, call Call) Result {
	result := e.rules.Explain(provider.Case{RPC: call.RPC, Request: call.Request, Response: call.Response, Err: call.Err}, nil)
	return Result{Operation: result.Operation, Notes: finding.Notes(finding.Publish(result.Findings, finding.Audience{}))}
}
