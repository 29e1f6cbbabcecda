package intercept

import (
	"context"
	"errors"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/tracing"
)

// experimentTime bounds the extra Diff calls for one resource, all together.
const experimentTime = 15 * time.Second

// answerMargin is kept back from the caller's own deadline, so that the real answer still arrives in time.
const answerMargin = time.Second

var errExperimentPanicked = errors.New("the provider panicked in an experiment")

// experimenter returns the function with which the explainer runs extra Diffs for one call.
func (i *Interceptor) experimenter(ctx context.Context, span tracing.Span, handler Handler) func(*pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, *evidence.Recorder, error) {
	deadline := time.Now().Add(experimentTime)
	if callers, set := ctx.Deadline(); set && callers.Add(-answerMargin).Before(deadline) {
		deadline = callers.Add(-answerMargin)
	}
	return func(request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, *evidence.Recorder, error) {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		child := span.Child("experiment")
		recorder := i.newRecorder(child)
		var response *pulumirpc.DiffResponse
		done := make(chan error, 1)
		// A goroutine of its own lets the real answer go out even if the provider ignores the deadline.
		go func() {
			err := errExperimentPanicked
			defer func() {
				_ = recover() // Our made-up request caused it, so it must not end the deployment.
				done <- err
			}()
			defer i.engine.mute(request.GetUrn())()
			recording, release := evidence.NewContext(ctx, recorder)
			defer release()
			answer, failure := handler(recording, request)
			response, _ = answer.(*pulumirpc.DiffResponse)
			err = failure
		}()
		select {
		case err := <-done:
			child.SetVerdict(response)
			child.Finish(err != nil)
			return response, recorder, err
		case <-ctx.Done():
			child.Finish(true)
			return nil, nil, ctx.Err()
		}
	}
}
