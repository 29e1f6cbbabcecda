package tracing

import (
	"context"
	"slices"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	otelcodes "go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/otelx"
)

// Span is the span of one call, or of a part of one. The zero Span does nothing.
type Span struct {
	tracer *Tracer
	span   trace.Span
	// end is when the call ended, if that is past.
	end time.Time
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

// Child opens a span below this one.
func (s Span) Child(name string, start time.Time) Span {
	if s.span == nil || !s.span.SpanContext().IsSampled() {
		return Span{}
	}
	_, child := s.tracer.tracer.Start(trace.ContextWithSpan(context.Background(), s.span), name, trace.WithTimestamp(start))
	return Span{tracer: s.tracer, span: child, end: s.end}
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

// Outcome is what an RPC's span tells of how the call went.
type Outcome struct {
	Err     error
	Verdict Verdict
	// Operation is empty for a call that has no notes to give.
	Operation note.Operation
	Notes     []*finding.Published
}

// serverFaults are the codes that OpenTelemetry counts as a server's errors, less Unimplemented. That is how a provider
// declines an optional call, as every bridged one does with Handshake.
var serverFaults = []codes.Code{codes.Unknown, codes.DeadlineExceeded, codes.Internal, codes.Unavailable, codes.DataLoss}

// End ends an RPC's span. Of an error it gives the gRPC code alone, as the text may hold any value.
func (s Span) End(outcome Outcome) {
	if s.span == nil {
		return
	}
	grpcCode := status.Code(outcome.Err)
	name := code.Code(grpcCode).String()
	failed := slices.Contains(serverFaults, grpcCode)
	defer s.Finish(failed)
	s.span.SetAttributes(semconv.RPCResponseStatusCode(name))
	if failed {
		s.span.SetAttributes(semconv.ErrorTypeKey.String(name))
	}
	s.SetVerdict(outcome.Verdict)
	s.explain(outcome.Operation, outcome.Notes)
}

// Verdict is a Diff's answer in short. The zero Verdict is that of any other call.
type Verdict struct {
	name     string
	replaces bool
}

// VerdictOf reads a response, which may be nil.
func VerdictOf(response *pulumirpc.DiffResponse) Verdict {
	switch {
	case response == nil:
		return Verdict{}
	case response.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE:
		return Verdict{name: "none"}
	case lineage.Replaces(response):
		return Verdict{name: "replace", replaces: true}
	case response.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME || len(response.GetDetailedDiff()) > 0:
		return Verdict{name: "update"}
	default:
		return Verdict{name: "unknown"}
	}
}

// SetVerdict is for a child span. [Span.End] sets an RPC's.
func (s Span) SetVerdict(verdict Verdict) {
	if s.Recording() && verdict.name != "" {
		s.span.SetAttributes(otelx.VerdictKey.String(verdict.name), otelx.ReplacesKey.Bool(verdict.replaces))
	}
}
