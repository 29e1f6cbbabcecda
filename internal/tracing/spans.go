// Package tracing makes the spans of a provider's calls.
package tracing

import (
	"context"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/diffexplain/diffexplain/internal/lineage"
	"github.com/diffexplain/diffexplain/internal/otelenv"
	"github.com/diffexplain/diffexplain/internal/urns"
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
	// backlog is nil where someone else may flush the provider, and would miss what waits here.
	backlog *backlog
}

// New returns the tracer for a provider, or nil if there is none to use. A given provider wins over the environment.
func New(name, version string, provider trace.TracerProvider) (*Tracer, error) {
	if provider == nil && !otelenv.Requested() {
		return nil, nil
	}
	var waiting *backlog
	if provider == nil {
		if !otelenv.JoinsPulumi() {
			waiting = &backlog{}
		}
		var err error
		if provider, err = otelx.NewTracerProvider(name, version); err != nil {
			return nil, err
		}
	}
	_, isOurs := provider.(*otelx.TracerProvider)
	carrier := propagation.MapCarrier{"traceparent": os.Getenv("TRACEPARENT"), "tracestate": os.Getenv("TRACESTATE")}
	return &Tracer{
		provider: provider, tracer: provider.Tracer(otelx.Scope, trace.WithSchemaURL(semconv.SchemaURL)),
		outer:    trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier)),
		ownTrace: isOurs && otelenv.Requested() && !otelenv.JoinsPulumi(), backlog: waiting,
	}, nil
}

// Span is the span of one call. The zero Span does nothing.
type Span struct {
	tracer *Tracer
	span   trace.Span
	// end is when the call ended, if that is past.
	end time.Time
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
	t.backlog.work()
	own, isOurs := t.provider.(*otelx.TracerProvider)
	if !isOurs || !t.ownTrace {
		t.flushGiven()
		return nil
	}
	if t.processSpan().End(); t.working.Load() {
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

// Recording reports whether the span is sampled.
func (s Span) Recording() bool { return s.span != nil && s.span.IsRecording() }

// TraceID is empty for a span that no backend will have.
func (s Span) TraceID() string {
	if s.span == nil || !s.span.SpanContext().IsSampled() {
		return ""
	}
	return s.span.SpanContext().TraceID().String()
}

// Later runs finish, which must not panic, now or soon. The span that it gets has the present as its end.
func (s Span) Later(finish func(Span)) {
	if s.span != nil {
		s.end = time.Now()
		s.tracer.backlog.add(func() { finish(s) })
	}
}

// Child opens a span below this one.
func (s Span) Child(name string) Span { return s.ChildSince(name, s.end) }

// ChildSince opens one that began at an earlier time. This span may have ended since.
func (s Span) ChildSince(name string, start time.Time) Span {
	if s.span == nil || !s.span.SpanContext().IsSampled() {
		return Span{}
	}
	_, child := s.tracer.tracer.Start(trace.ContextWithSpan(context.Background(), s.span), name, trace.WithTimestamp(start))
	return Span{s.tracer, child, s.end}
}

// Finish ends a child span.
func (s Span) Finish(failed bool) {
	if s.span == nil {
		return
	}
	if failed {
		s.span.SetStatus(otelcodes.Error, "")
	}
	s.span.End(trace.WithTimestamp(s.end))
}

// serverFaults are the codes that OpenTelemetry counts as a server's errors, less Unimplemented. That is how a provider
// declines an optional call, as every bridged one does with Handshake.
var serverFaults = []codes.Code{codes.Unknown, codes.DeadlineExceeded, codes.Internal, codes.Unavailable, codes.DataLoss}

// End ends an RPC's span with the call's gRPC code. An error's text may hold any value and is left out.
func (s Span) End(err error) {
	if s.span == nil {
		return
	}
	grpcCode := status.Code(err)
	name := code.Code(grpcCode).String()
	s.span.SetAttributes(semconv.RPCResponseStatusCode(name))
	failed := slices.Contains(serverFaults, grpcCode)
	if failed {
		s.span.SetAttributes(semconv.ErrorTypeKey.String(name))
	}
	s.Finish(failed)
}

// SetVerdict records a Diff's answer.
func (s Span) SetVerdict(response *pulumirpc.DiffResponse) {
	if !s.Recording() || response == nil {
		return
	}
	verdict, replaces := "unknown", lineage.Replaces(response)
	switch {
	case response.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE:
		verdict = "none"
	case replaces:
		verdict = "replace"
	case response.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME || len(response.GetDetailedDiff()) > 0:
		verdict = "update"
	}
	s.span.SetAttributes(otelx.VerdictKey.String(verdict), otelx.ReplacesKey.Bool(replaces))
}
