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
	hasEnded := p.ctx != nil && p.ctx.Err() != nil
	if p.ctx == nil || (renew && hasEnded) {
		p.ctx, p.stop = context.WithCancel(context.Background())
	}
	return p.ctx, p.stop
}

// asker runs the extra Diffs for one call, through the provider's own handler.
type asker struct {
	*interceptor
	ctx      context.Context
	deadline time.Time
	span     tracing.Span
	handler  callHandler
}

func (i *interceptor) newAsker(ctx context.Context, span tracing.Span, handler callHandler) *asker {
	deadline := time.Now().Add(experimentTime)
	if callers, set := ctx.Deadline(); set && callers.Add(-answerMargin).Before(deadline) {
		deadline = callers.Add(-answerMargin)
	}
	return &asker{interceptor: i, ctx: ctx, deadline: deadline, span: span, handler: handler}
}

func (a *asker) Diff(request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, evidence.LazyPlan, error) {
	ctx, cancel := context.WithDeadline(a.ctx, a.deadline)
	defer cancel()
	run, _ := a.proving.current(false)
	defer context.AfterFunc(run, cancel)()
	if err := cmp.Or(run.Err(), ctx.Err()); err != nil {
		return nil, nil, err
	}
	child := a.span.Child("experiment", time.Now())
	recorder := a.newRecorder(child)

	var response *pulumirpc.DiffResponse
	done := make(chan error, 1)
	// A goroutine of its own lets the real answer go out even if the provider ignores the deadline.
	go func() {
		err := errExperimentPanicked
		defer func() {
			_ = recover() // Our made-up request caused it, so it must not end the deployment.
			done <- err
		}()
		defer a.settings.Filter.Mute(request.GetUrn())()
		recording, release := evidence.NewContext(ctx, recorder)
		defer release()
		answer, failure := a.handler(recording, request)
		response, _ = answer.(*pulumirpc.DiffResponse)
		err = failure
	}()
	select {
	case err := <-done:
		child.SetVerdict(tracing.VerdictOf(response))
		child.Finish(err != nil)
		return response, a.planIn(recorder), err
	case <-ctx.Done():
		child.Finish(true)
		return nil, nil, ctx.Err()
	}
}
