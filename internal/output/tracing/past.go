package tracing

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/diffexplain/diffexplain/otelx"
)

// callsPerFlush keeps a long log from overrunning the exporter's queue.
const callsPerFlush = 500

// Past is a call that a log tells of.
type Past struct {
	RPC, URN   string
	Start, End time.Time
	Outcome
}

// Send makes the spans that a wrapped provider would have made of its calls, as one trace, and waits until they are
// delivered. calls is not empty. The trace's ID is empty if the sampler has dropped it.
func Send(ctx context.Context, name, version string, calls []*Past) (traceID string, err error) {
	provider, err := otelx.NewTracerProvider(name, version)
	if err != nil {
		return "", err
	}
	defer func() { err = cmp.Or(err, provider.Shutdown(ctx)) }()
	t, _ := New(name, version, provider) // It cannot fail with a provider.
	start := slices.MinFunc(calls, func(a, b *Past) int { return a.Start.Compare(b.Start) }).Start
	end := slices.MaxFunc(calls, func(a, b *Past) int { return a.End.Compare(b.End) }).End
	parent, root := t.tracer.Start(trace.ContextWithRemoteSpanContext(ctx, t.outer), processName, trace.WithTimestamp(start))
	root.End(trace.WithTimestamp(end))
	for batch := range slices.Chunk(calls, callsPerFlush) {
		for _, call := range batch {
			Span{tracer: t, span: t.startAt(parent, call.RPC, call.URN, call.Start), end: call.End}.End(call.Outcome)
		}
		if err := provider.ForceFlush(ctx); err != nil {
			return "", err
		}
	}
	if root.SpanContext().IsSampled() {
		traceID = root.SpanContext().TraceID().String()
	}
	return traceID, nil
}
