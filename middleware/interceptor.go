package middleware

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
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
	explainer *explain.Explainer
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
	i.explainer = explain.New(explain.Options{Standing: i.mode.All})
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
			i.sinks.claim(urn, rpc)
		}
	})
	served, release := evidence.NewContext(traced, recorder)
	defer release()

	returned := false
	defer func() {
		// The provider is panicking and will take the process with it. Not recovering keeps its stack trace.
		if !returned {
			i.conclude(served, span, explain.Call{RPC: rpc, Request: request, Err: errPanicked})
			i.flush()
		}
	}()
	response, err := handler(served, request)
	returned = true

	if i.mode.Prove && rpc == "Diff" {
		recorder.Rediff = i.experimenter(ctx, span, handler)
	}
	i.conclude(served, span, explain.Call{RPC: rpc, Request: request, Response: response, Err: err})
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

// conclude explains a call that has ended, sends its notes, and ends its span.
func (i *interceptor) conclude(ctx context.Context, span tracing.Span, call explain.Call) {
	var result explain.Result
	var outlines []evidence.Outline
	i.guard("explaining a call", func() {
		if span.Recording() {
			evidence.FromContext(ctx).Outline = func(outline evidence.Outline) { outlines = append(outlines, outline) }
		}
		result = i.explainer.Observe(ctx, call)
		if len(result.Notes) == 0 {
			return
		}
		for n, id := 0, span.TraceID(); n < len(result.Notes); n++ {
			result.Notes[n].Provider = cmp.Or(i.sinks.identity.Load().name, result.Notes[n].Provider)
			result.Notes[n].TraceID = id
		}
	})
	var forProvider []explain.Note
	if len(result.Notes) > 0 {
		found := result.Notes
		i.guard("handing notes to the command", func() { i.sinks.handOff(found) })
		// If preparing them fails, nothing is printed.
		result.Notes = nil
		i.guard("preparing notes", func() {
			schema := i.schemaOf(found[0].URN)
			forProvider = withCautions(found, schema)
			if i.mode.Keys {
				result.Notes = forProvider
			} else {
				result.Notes, outlines = withoutKeys(forProvider, outlines, schema)
			}
		})
	}
	if len(result.Notes) > 0 {
		i.guard("writing the report", func() { i.sinks.record(result.Notes) })
		i.guard("sending a warning", func() { i.sinks.warn(ctx, result.Notes) })
	}
	outcome := tracing.Outcome{Err: call.Err, Result: result, Outlines: outlines}
	// The response is the caller's once the call returns, so it is read now.
	if answer, ok := call.Response.(*pulumirpc.DiffResponse); ok && call.Err == nil {
		i.guard("ending a span", func() {
			if span.Recording() {
				outcome.Verdict = tracing.VerdictOf(answer)
			}
		})
	}
	i.guard("ending a span", func() { span.End(outcome) })
	for _, receive := range i.settings.OnNotes {
		if len(forProvider) > 0 {
			// Each gets its own, since the report and the span may still be reading these.
			i.guard("calling the notes function", func() { receive(slices.Clone(forProvider)) })
		}
	}
}

// schemaOf returns nil for a provider that is not bridged.
func (i *interceptor) schemaOf(urn string) *evidence.Schema {
	if i.settings.Schema == nil {
		return nil
	}
	return i.settings.Schema(urns.Type(urn))
}

func (i *interceptor) newRecorder(span tracing.Span) *evidence.Recorder {
	recorder := &evidence.Recorder{Schema: i.settings.Schema, Degraded: i.degraded}
	if span.Recording() {
		recorder.StartStage = func(name string) func(bool) {
			var stage tracing.Span
			i.guard("making a span", func() { stage = span.Child(name, time.Now()) })
			return func(failed bool) { i.guard("making a span", func() { stage.Finish(failed) }) }
		}
	}
	return recorder
}

func (i *interceptor) degraded() { i.engine.sayOnce("degraded", setup.Degraded) }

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
