// Package tracing sets up the tracer and makes the spans.
package tracing

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/diffexplain/diffexplain/otelx"
)

// pulumiEndpoint is set for plugins by `pulumi --otel-traces`.
const pulumiEndpoint = "PULUMI_OTEL_EXPORTER_OTLP_ENDPOINT"

const (
	// queueSize holds the spans of about 10,000 resources even if none has left yet. The SDK's own is 2,048.
	queueSize = 65536
	// batchDelay is short so that a dead collector is found out while Pulumi works, and not when it waits to exit.
	batchDelay = 50 * time.Millisecond
)

// variable returns an OTLP setting and the name under which it is set.
func variable(setting string) (value, name string) {
	name = "OTEL_EXPORTER_OTLP_TRACES_" + setting
	if os.Getenv(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + setting
	}
	return strings.TrimSpace(os.Getenv(name)), name
}

func is(name, value string) bool { return strings.EqualFold(strings.TrimSpace(os.Getenv(name)), value) }

// Requested reports whether the environment asks for spans.
func Requested() bool {
	endpoint, _ := variable("ENDPOINT")
	return (endpoint != "" || os.Getenv(pulumiEndpoint) != "") && !is("OTEL_SDK_DISABLED", "true") && !is("OTEL_TRACES_EXPORTER", "none")
}

// New returns the tracer for a provider, or nil if there is none to use. A given provider wins over Pulumi's
// trace, and that over the standard variables. Nothing global is set.
func New(name, version string, given trace.TracerProvider) (*Tracer, error) {
	carrier := propagation.MapCarrier{"traceparent": os.Getenv("TRACEPARENT"), "tracestate": os.Getenv("TRACESTATE")}
	t := &Tracer{provider: given, outer: trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))}
	switch {
	case given != nil:
	case !Requested():
		return nil, nil
	case os.Getenv(pulumiEndpoint) != "":
		t.provider = otel.GetTracerProvider()
	default:
		if err := t.exportTo(name, version); err != nil {
			return nil, err
		}
	}
	t.tracer = t.provider.Tracer(otelx.Scope, trace.WithSchemaURL(semconv.SchemaURL))
	return t, nil
}

func (t *Tracer) exportTo(name, version string) error {
	exporter, err := newExporter()
	if err != nil {
		return err
	}
	// A malformed OTEL_RESOURCE_ATTRIBUTES gives an error together with the attributes that did parse.
	service, _ := resource.New(context.Background(), resource.WithTelemetrySDK(),
		resource.WithAttributes(semconv.ServiceName(name), semconv.ServiceVersion(version)), resource.WithFromEnv())
	var batching []sdktrace.BatchSpanProcessorOption
	if os.Getenv("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
		batching = append(batching, sdktrace.WithMaxQueueSize(queueSize))
	}
	if os.Getenv("OTEL_BSP_SCHEDULE_DELAY") == "" {
		batching = append(batching, sdktrace.WithBatchTimeout(batchDelay))
	}
	t.delivery = &delivery{exporter: exporter}
	t.delivery.SpanProcessor = sdktrace.NewBatchSpanProcessor(watchedExporter{t.delivery}, batching...)
	t.provider = sdktrace.NewTracerProvider(sdktrace.WithResource(service), sdktrace.WithSpanProcessor(t.delivery))
	return nil
}

// newExporter's errors name a variable and never its value, since an endpoint may hold credentials.
func newExporter() (*otlptrace.Exporter, error) {
	endpoint, endpointName := variable("ENDPOINT")
	// Given an endpoint that it cannot read, the exporter would send to its default address instead.
	if parsed, err := url.Parse(endpoint); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New(endpointName + " must be a URL that starts with http:// or https://")
	}
	if err := checkVariables(); err != nil {
		return nil, err
	}
	// The exporters' own first retry comes after 5 s, by when Pulumi has killed the provider.
	retry := otlptracegrpc.RetryConfig{Enabled: true, InitialInterval: 100 * time.Millisecond, MaxInterval: time.Second, MaxElapsedTime: 5 * time.Second}
	protocol, protocolName := variable("PROTOCOL")
	switch strings.ToLower(cmp.Or(protocol, "http/protobuf")) {
	case "grpc":
		return otlptracegrpc.New(context.Background(), otlptracegrpc.WithRetry(retry))
	case "http/protobuf":
		return otlptracehttp.New(context.Background(), otlptracehttp.WithRetry(otlptracehttp.RetryConfig(retry)))
	default:
		return nil, errors.New(protocolName + " must be grpc or http/protobuf")
	}
}
