package middleware

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/diffexplain/diffexplain/internal/rules/provider"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/otelenv"
	"github.com/diffexplain/diffexplain/internal/output/tracing"
	"github.com/diffexplain/diffexplain/internal/wrap/hostfilter"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

// callHandler serves one call.
type callHandler func(context.Context, proto.Message) (proto.Message, error)

// interceptor observes the calls of one provider. It is safe for concurrent use.
type interceptor struct {
	settings  setup.Settings
	mode      setup.Mode
	explainer *provider.Explainer
	tracer    *tracing.Tracer
	engine    *engine
	sinks     *sinks
	greet     sync.Once
	proving   proving
	// serving counts the calls in progress.
	serving atomic.Int64
}

// newInterceptor needs settings that are enabled.
func newInterceptor(settings setup.Settings) *interceptor {
	i := &interceptor{settings: settings, mode: settings.Mode()}
	i.explainer = &provider.Explainer{Options: provider.Options{Standing: i.mode.All}}
	i.engine = newEngine(settings.Host)
	if i.mode.Prove && settings.Filter == nil {
		i.settings.Filter = &hostfilter.Filter{}
	}
	i.sinks = newSinks(&i.settings, i.mode, i.engine)
	if settings.Isolated {
		return i
	}
	i.guard("setting up tracing", func() {
		var err error
		if i.tracer, err = tracing.New(cmp.Or(settings.Name, "provider"), settings.Version, settings.TracerProvider); err != nil {
			i.settings.Notice += "No spans are sent: " + err.Error() + "."
		}
		printsUnderPulumi := otelenv.Requested() && otelenv.PrintsSpans() && settings.Host != nil && settings.TracerProvider == nil
		if err == nil && printsUnderPulumi {
			i.settings.Notice += "Spans are printed to standard error, which Pulumi shows only with --debug."
		}
	})
	return i
}

func (i *interceptor) guard(stage string, run func()) { i.engine.guard(stage, run) }

// call serves an RPC through handler and returns exactly what that returns.
func (i *interceptor) call(ctx context.Context, rpc string, request proto.Message, handler callHandler) (proto.Message, error) {
	i.serving.Add(1)
	defer i.serving.Add(-1)
	i.proving.hear(rpc)
	var span tracing.Span
	traced, recorder := ctx, &evidence.Recorder{}
	i.guard("starting a span", func() {
		urn := urns.Of(request)
		traced, span = i.tracer.Start(ctx, rpc, urn)
		recorder = i.newRecorder(span)
		// Pulumi also starts a provider only to read its schema, and that one need not speak.
		if urn != "" {
			i.greet.Do(i.sinks.greet)
			i.claim(urn, rpc)
		}
	})
	served, release := evidence.NewContext(traced, recorder)
	defer release()

	returned := false
	defer func() {
		// The provider is panicking and will take the process with it. Not recovering keeps its stack trace.
		if !returned {
			i.conclude(served, span, provider.Case{RPC: rpc, Request: request, Err: errPanicked}, nil)
			i.flush()
		}
	}()
	response, err := handler(served, request)
	returned = true

	var asker provider.Asker
	if i.mode.Prove && rpc == "Diff" {
		asker = i.newAsker(ctx, span, handler)
	}
	i.conclude(served, span, provider.Case{RPC: rpc, Request: request, Response: response, Err: err, Plan: i.planIn(recorder)}, asker)

	became, _ := response.(*pulumirpc.ParameterizeResponse)
	attach, _ := request.(*pulumirpc.PluginAttach)
	switch {
	case became != nil && err == nil:
		i.sinks.identity.Store(&identity{became.GetName(), became.GetVersion()})
	case rpc == "Cancel" && i.serving.Load() == 1:
		// With calls still in progress this is Ctrl-C, which must not wait. Pulumi sends Cancel again at the end.
		i.flush()
	case attach != nil && err == nil:
		i.guard("connecting to the engine", func() { i.engine.attach(attach.GetAddress()) })
	}
	return response, err
}

// errPanicked has the status that gRPC gives a server's own faults.
var errPanicked = errors.Join(status.Error(codes.Internal, ""), evidence.ErrPanicked)

func (i *interceptor) newRecorder(span tracing.Span) *evidence.Recorder {
	recorder := &evidence.Recorder{}
	if span.Recording() {
		recorder.StartStage = func(name string) func(bool) {
			var stage tracing.Span
			i.guard("making a span", func() { stage = span.Child(name, time.Now()) })
			return func(failed bool) { i.guard("making a span", func() { stage.Finish(failed) }) }
		}
	}
	return recorder
}

// planIn returns the plan that the bridge's decorators saw, or nil. One that cannot be read costs one message.
func (i *interceptor) planIn(recorder *evidence.Recorder) evidence.LazyPlan {
	convert := recorder.Plan
	if convert == nil {
		return nil
	}
	return func(schema *evidence.Schema) *evidence.Plan {
		plan := convert(schema)
		if plan == nil {
			i.engine.sayOnce("degraded", setup.Degraded)
		}
		return plan
	}
}

// flush sends the notes and spans that are still queued, and reports any loss once.
func (i *interceptor) flush() {
	var flushing sync.WaitGroup
	defer flushing.Wait()
	flushing.Go(i.sinks.flush)
	i.guard("sending spans", func() {
		if loss := i.tracer.Flush(); loss != nil {
			i.engine.sayOnce("spans", loss.Error()+".")
		}
	})
}
