// Package provider finds the causes that a provider's calls show. The wrap and the command both use it.
//
// An [Explainer] is given each call as a [Case], in order. The file for that kind of call (diff.go, read.go, import.go,
// write.go, config.go, failure.go) walks the resource's lineage, and asks the rules about each path. Each cause_*.go has
// the rules and the words of one cause. For a Diff, attribute.go then fits what they found to the provider's answer,
// and experiment.go tests it if there is an [Asker]. finish.go makes findings of the result.
//
// A few causes also show in what only the engine knows. Their files export a function for that, which package stack calls.
//
// The package does no I/O, and reads neither the environment nor the clock.
package provider

import (
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Options configures an [Explainer].
type Options struct {
	// Standing asks also for the findings that a healthy stack would get on every run.
	Standing bool
	// Values puts on each finding the values behind it. That may take experiments.
	Values bool
}

// Result is what an [Explainer] makes of a call.
type Result struct {
	// Operation is empty for a call that is not about a resource or the provider's configuration, unless it failed.
	Operation note.Operation
	// Findings has roots first.
	Findings []*finding.Finding
}

// Explainer explains the calls of one provider. The zero value has seen none. It is safe for concurrent use.
type Explainer struct {
	Options Options

	memory memory
	config atomic.Pointer[evidence.Value]
	// instances is what the calls about the provider itself have shown.
	instances instances
	// seesRun is set once a call has shown that these are all the calls of a run, and no excerpt.
	seesRun atomic.Bool
	// getsOldInputs is set when the engine has said that it sends them to Diff.
	getsOldInputs atomic.Bool
	allowance     evidence.Allowance
}

// Explain explains a call, and remembers what later calls for the same resource need. It changes neither request nor
// response. asker may be nil, and is used only for a Diff.
func (e *Explainer) Explain(given Case, asker Asker) Result {
	c := e.newCall(given)
	var drafts []*draft
	var exp *experimenter
	switch request := c.Request.(type) {
	case *pulumirpc.ConfigureRequest:
		e.configure(c, request)
	case *pulumirpc.CheckRequest:
		if c.RPC == "Check" {
			drafts = e.check(c, request, responseAs[*pulumirpc.CheckResponse](c))
		} else {
			e.checkConfig(c)
		}
	case *pulumirpc.DiffRequest:
		response := responseAs[*pulumirpc.DiffResponse](c)
		if c.RPC == "Diff" {
			drafts, exp = e.diff(c, request, response, asker)
		} else {
			drafts = e.diffConfig(c, request, response)
		}
	case *pulumirpc.ReadRequest:
		drafts = e.read(c, request, responseAs[*pulumirpc.ReadResponse](c))
	case *pulumirpc.CreateRequest:
		drafts = e.write(newCreate(c, request))
	case *pulumirpc.UpdateRequest:
		drafts = e.write(newUpdate(c, request))
	case *pulumirpc.DeleteRequest:
		e.delete(c)
	}
	if c.Err != nil {
		drafts = accountForFailure(c, drafts)
	}
	return Result{Operation: c.operation, Findings: finish(c, exp, drafts)}
}

// responseAs returns the response of a call that succeeded, or nil.
func responseAs[Response proto.Message](c *call) Response {
	var response Response
	if c.Err == nil {
		response, _ = c.Response.(Response)
	}
	return response
}
