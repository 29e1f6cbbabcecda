package tracing

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.opentelemetry.io/otel/trace"
)

type printedSpan struct {
	Name                string
	SpanContext, Parent struct{ TraceID, SpanID string }
	StartTime, EndTime  time.Time
}

// traceADiff returns the identity that the provider was given, and by name the spans that were sent.
func traceADiff(t *testing.T) (given trace.SpanContext, spans map[string]printedSpan) {
	printed, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = printed
	t.Setenv("OTEL_TRACES_EXPORTER", "console")
	tracer, err := New("test", "", nil)
	if err != nil {
		t.Fatal(err)
	}
	ctx, span := tracer.Start(t.Context(), "Diff", "a-resource")
	span.Child("stage", time.Now()).Finish(false)
	span.End(Outcome{})
	flushErr := tracer.Flush()
	text, err := os.ReadFile(printed.Name())
	if err := cmp.Or(flushErr, err); err != nil {
		t.Fatal(err)
	}
	spans = map[string]printedSpan{}
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var span printedSpan
		if err := decoder.Decode(&span); err != nil {
			t.Fatal(err)
		}
		spans[span.Name] = span
	}
	return trace.SpanContextFromContext(ctx), spans
}

func TestTheSpanIsTheOneThatTheProviderWasGiven(t *testing.T) {
	given, spans := traceADiff(t)
	root, call, stage := spans[processName], spans[methodOf("Diff")], spans["stage"]
	if call.SpanContext.SpanID != given.SpanID().String() || call.SpanContext.TraceID != given.TraceID().String() {
		t.Errorf("the provider was given %s, and the span is %v", given.SpanID(), call.SpanContext)
	}
	if call.Parent != root.SpanContext || stage.Parent != call.SpanContext || stage.SpanContext == call.SpanContext {
		t.Errorf("the spans are not nested: %v", spans)
	}
	if stage.StartTime.Before(call.StartTime) || stage.EndTime.After(call.EndTime) {
		t.Errorf("the call does not have its own times: %v", spans)
	}
}

func TestASpanIsSampledAsItsTraceIs(t *testing.T) {
	// The ratio goes by the second half of the trace's ID.
	const low, high = "00-ffffffffffffffff0000000000000001-00f067aa0ba902b7-", "00-0000000000000001ffffffffffffffff-00f067aa0ba902b7-"
	t.Setenv("OTEL_TRACES_SAMPLER_ARG", "0.5")
	for _, c := range []struct {
		sampler, parent string
		spans           int
	}{
		{"always_on", low + "00", 3}, {"always_off", low + "01", 0},
		{"traceidratio", low + "00", 3}, {"traceidratio", high + "01", 0},
		{"parentbased_always_on", "", 3}, {"parentbased_always_on", low + "00", 0},
		{"parentbased_always_off", "", 0}, {"parentbased_always_off", low + "01", 3},
		{"parentbased_traceidratio", high + "01", 3}, {"parentbased_traceidratio", low + "00", 0},
	} {
		t.Setenv("OTEL_TRACES_SAMPLER", c.sampler)
		t.Setenv("TRACEPARENT", c.parent)
		if given, spans := traceADiff(t); len(spans) != c.spans || given.IsSampled() != (c.spans > 0) {
			t.Errorf("%s under %q: %d spans, and the provider is told sampled is %v", c.sampler, c.parent, len(spans), given.IsSampled())
		}
	}
}
