// Package tracing makes the spans of a provider's calls.
package tracing

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/otelenv"
	"github.com/diffexplain/diffexplain/otelx"
)

// processName is the name of the span above all the calls of a provider's process.
const processName = "provider process"

// Tracer makes a provider's spans. A nil *Tracer makes none.
type Tracer struct {
	provider trace.TracerProvider
	tracer   trace.Tracer
	// outer is the span that TRACEPARENT names.
	outer trace.SpanContext

	// ownTrace is set when the spans go through the exporter of otelx, where nothing else gives them a parent.
	ownTrace  bool
	startRoot sync.Once
	root      trace.Span
	// working is set once the process does more than describe itself, as Pulumi starts one just for the schema.
	working atomic.Bool
}

// New returns the tracer for a provider, or nil if there is none to use. A given provider wins over the environment.
func New(name, version string, provider trace.TracerProvider) (*Tracer, error) {
	given, requested := provider != nil, otelenv.Requested()
	if !given && !requested {
		return nil, nil
	}
	if !given {
		var err error
		if provider, err = otelx.NewTracerProvider(name, version); err != nil {
			return nil, err
		}
	}
	_, isOurs := provider.(*otelx.TracerProvider)
	carrier := propagation.MapCarrier{"traceparent": os.Getenv("TRACEPARENT"), "tracestate": os.Getenv("TRACESTATE")}
	t := &Tracer{
		provider: provider, tracer: provider.Tracer(otelx.Scope, trace.WithSchemaURL(semconv.SchemaURL)),
		outer:    trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier)),
		ownTrace: isOurs && requested && !otelenv.JoinsPulumi(),
	}
	return t, nil
}

// Start opens the span of an RPC. Under a server span that is already there it opens an internal one.
func (t *Tracer) Start(ctx context.Context, rpc, urn string) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	if urn != "" || rpc == "Configure" {
		t.working.Store(true)
	}
	method := methodOf(rpc)
	name, kind, parent := method, trace.SpanKindServer, ctx
	switch {
	case t.ownTrace:
		parent = trace.ContextWithSpan(ctx, t.processSpan())
	case trace.SpanContextFromContext(ctx).IsValid():
		name, kind = "diffexplain/"+rpc, trace.SpanKindInternal
	case t.outer.IsValid():
		parent = trace.ContextWithRemoteSpanContext(ctx, t.outer)
	}
	_, span := t.tracer.Start(parent, name, trace.WithSpanKind(kind), attributesOf(method, urn))
	// The provider gets the span's identity alone, so that it can neither add values to the span nor keep it
	// alive. Under a server span its context stays as it is.
	if kind == trace.SpanKindServer {
		ctx = trace.ContextWithSpanContext(ctx, span.SpanContext())
	}
	return ctx, Span{tracer: t, span: span}
}

// startAt opens the span of an RPC that began at an earlier time.
func (t *Tracer) startAt(parent context.Context, rpc, urn string, start time.Time) trace.Span {
	method := methodOf(rpc)
	_, span := t.tracer.Start(parent, method, trace.WithSpanKind(trace.SpanKindServer), attributesOf(method, urn), trace.WithTimestamp(start))
	return span
}

func methodOf(rpc string) string {
	return pulumirpc.ResourceProvider_ServiceDesc.ServiceName + "/" + rpc
}

func attributesOf(method, urn string) trace.SpanStartOption {
	attributes := append(make([]attribute.KeyValue, 0, 5), semconv.RPCSystemNameGRPC, semconv.RPCMethod(method))
	if urn != "" {
		attributes = append(attributes, otelx.URNKey.String(urn), otelx.TypeKey.String(urns.Type(urn)), otelx.NameKey.String(urns.Name(urn)))
	}
	return trace.WithAttributes(attributes...)
}

// processSpan is the one parent that makes a provider process one trace.
func (t *Tracer) processSpan() trace.Span {
	t.startRoot.Do(func() {
		_, t.root = t.tracer.Start(trace.ContextWithRemoteSpanContext(context.Background(), t.outer), processName)
	})
	return t.root
}

// How long a flush waits for a provider that is not ours, and in a process that only described itself.
const (
	givenPatience = time.Second
	idlePatience  = 200 * time.Millisecond
)

// Flush ends the process's span and sends what is queued, within Pulumi's grace period. Its error is about spans
// that were lost. Spans can still be made afterwards.
func (t *Tracer) Flush() error {
	if t == nil {
		return nil
	}
	own, isOurs := t.provider.(*otelx.TracerProvider)
	if !isOurs || !t.ownTrace {
		t.flushGiven()
		return nil
	}
	t.processSpan().End()
	if t.working.Load() {
		return own.ForceFlush(context.Background())
	}
	ctx, cancel := context.WithTimeout(context.Background(), idlePatience)
	defer cancel()
	_ = own.ForceFlush(ctx) // The process that does the work will report the same trouble.
	return nil
}

// flushGiven asks a provider that is not ours to send its spans, and does not rely on it to keep to the time.
func (t *Tracer) flushGiven() {
	flusher, ok := t.provider.(interface{ ForceFlush(context.Context) error })
	if !ok {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), givenPatience)
	defer cancel()
	panicked := make(chan any, 1)
	go func() {
		defer func() { panicked <- recover() }()
		_ = flusher.ForceFlush(ctx) // The provider's owner reports its failures.
	}()
	select {
	case value := <-panicked:
		if value != nil {
			panic(value)
		}
	case <-ctx.Done():
	}
}
