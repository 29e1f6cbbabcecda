package middleware

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/output/tracing"
)

// experimentTime bounds the extra Diff calls for one resource, all together.
const experimentTime = 15 * time.Second

// answerMargin is kept back from the caller's own deadline, so that the real answer still arrives in time.
const answerMargin = time.Second

var errExperimentPanicked = errors.New("the provider panicked in an experiment")

// proving tells experiments when to stop. On Ctrl-C Pulumi sends Cancel, and leaves the contexts of its calls alone.
type proving struct {
	mutex sync.Mutex
	ctx   context.Context
	stop  context.CancelFunc
}

// hear stops all experiments at Cancel, until Configure begins another run, as it does for an attached provider.
func (p *proving) hear(rpc string) {
	switch rpc {
	case "Cancel":
		_, stop := p.current(false)
		stop()
	case "Configure":
		p.current(true)
	}
}

func (p *proving) current(renew bool) (context.Context, context.CancelFunc) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.ctx == nil || renew && p.ctx.Err() != nil {
		p.ctx, p.stop = context.WithCancel(context.Background())
	}
	return p.ctx, p.stop
}

// experimenter returns the function with which the explainer runs extra Diffs for one call.
func (i *interceptor) experimenter(ctx context.Context, span tracing.Span, handler callHandler) func(*pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, *evidence.Recorder, error) {
	deadline := time.Now().Add(experimentTime)
	if callers, set := ctx.Deadline(); set && callers.Add(-answerMargin).Before(deadline) {
		deadline = callers.Add(-answerMargin)
	}
	return func(request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, *evidence.Recorder, error) {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		run, _ := i.proving.current(false)
		defer context.AfterFunc(run, cancel)()
		if err := cmp.Or(run.Err(), ctx.Err()); err != nil {
			return nil, nil, err
		}
		child := span.Child("experiment", time.Now())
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
			defer i.settings.Filter.Mute(request.GetUrn())()
			recording, release := evidence.NewContext(ctx, recorder)
			defer release()
			answer, failure := handler(recording, request)
			response, _ = answer.(*pulumirpc.DiffResponse)
			err = failure
		}()
		select {
		case err := <-done:
			child.SetVerdict(tracing.VerdictOf(response))
			child.Finish(err != nil)
			return response, recorder, err
		case <-ctx.Done():
			child.Finish(true)
			return nil, nil, ctx.Err()
		}
	}
}
