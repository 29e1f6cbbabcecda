// Package explain says why a Pulumi provider reports a diff, or none.
//
// An [Explainer] is shown a provider's calls in order. For each property it lines up the value at every
// stage, from the program through Check and Terraform's plan to the stored state, and returns a [Note] for
// the stage at which they part. The package does no I/O and reads neither the environment nor the clock.
package explain

import (
	"context"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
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
	options Options
	memory  memory
	config  atomic.Pointer[evidence.Value]
	// instances is what the calls about the provider itself have shown.
	instances instances
	// seesRun is set once a call has shown that these are all the calls of a run, and no excerpt.
	seesRun atomic.Bool
	// getsOldInputs is set when the engine has said that it sends them to Diff.
	getsOldInputs atomic.Bool
	allowance     evidence.Allowance
}

// New returns an Explainer that has seen no calls.
func New(options Options) *Explainer {
	return &Explainer{options: options}
}

// Observe explains a call, and remembers what later calls for the same resource need. It changes neither
// request nor response.
func (e *Explainer) Observe(ctx context.Context, call Call) Result {
	s := &subject{
		urn: urns.Of(call.Request), call: call, standing: e.options.Standing, recorder: evidence.FromContext(ctx), level: EvidenceWire,
		providerConfig: e.config.Load(), instances: &e.instances,
	}
	if s.recorder == nil {
		s.recorder = &evidence.Recorder{}
	}
	s.documents = e.allowance.ForCall()
	var findings []*finding
	switch request := call.Request.(type) {
	case *pulumirpc.ConfigureRequest:
		s.operation = OperationConfig
		e.seesRun.Store(true)
		e.instances.configured(s.urn, true)
		e.getsOldInputs.Store(request.GetSendsOldInputs())
		e.config.Store(s.decode(request.GetArgs()))
	case *pulumirpc.CheckRequest:
		s.operation = OperationConfig
		if call.RPC == "Check" {
			findings = e.check(s, request, responseAs[*pulumirpc.CheckResponse](call))
		} else {
			e.instances.configured(s.urn, false)
		}
	case *pulumirpc.DiffRequest:
		response := responseAs[*pulumirpc.DiffResponse](call)
		if call.RPC == "Diff" {
			findings = e.diff(s, request, response)
		} else {
			findings = e.diffConfig(s, request, response)
		}
	case *pulumirpc.ReadRequest:
		findings = e.read(s, request, responseAs[*pulumirpc.ReadResponse](call))
	case *pulumirpc.CreateRequest:
		s.operation = OperationCreate
		outputs := responseAs[*pulumirpc.CreateResponse](call).GetProperties()
		findings = e.apply(s, write{inputs: request.GetProperties(), outputs: outputs, preview: request.GetPreview()})
	case *pulumirpc.UpdateRequest:
		s.operation = OperationUpdate
		outputs := responseAs[*pulumirpc.UpdateResponse](call).GetProperties()
		findings = e.apply(s, write{request.GetId(), request.GetNews(), request.GetOlds(), outputs, request.GetPreview()})
	case *pulumirpc.DeleteRequest:
		s.operation = OperationDelete
		// A replacement may delete first, and its Create has yet to settle the diff.
		if past := e.memory.take(s.urn); past.diffed != nil {
			e.memory.put(past)
		}
	}
	if call.Err != nil {
		findings = s.accountForFailure(findings)
	}
	return Result{Operation: s.operation, Notes: s.notes(findings)}
}

// responseAs returns the response of a call that succeeded, or nil.
func responseAs[Response proto.Message](call Call) Response {
	var response Response
	if call.Err == nil {
		response, _ = call.Response.(Response)
	}
	return response
}
