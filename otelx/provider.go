// Package otelx sets up and flushes the exporter of diffexplain's spans, and names what is on them, for programs
// that query or process its traces.
package otelx

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/embedded"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/diffexplain/diffexplain/internal/output/otelenv"
)

const (
	// queueSize holds the spans of about 10,000 resources even if none has left yet. The SDK's own is 2,048.
	queueSize = 65536
	// batchDelay is short so that a dead collector is found out while Pulumi works, and not when it waits to exit.
	batchDelay = 50 * time.Millisecond
)

// TracerProvider sends spans where the environment says. Nothing global is set.
type TracerProvider struct {
	embedded.TracerProvider

	inner trace.TracerProvider
	// delivery is nil unless the spans go through an exporter of our own.
	delivery *delivery
	// console is nil unless they are printed.
	console sdktrace.SpanProcessor
}

// NewTracerProvider returns the provider that the wrap would set up for itself. Give it to
// middleware.WithTracerProvider to decide when its spans are sent, as a server that never gets Cancel must.
//
// Under `pulumi --otel-traces` its spans join Pulumi's trace. Otherwise they follow the standard OTEL_ variables,
// and without an endpoint or OTEL_TRACES_EXPORTER there are none. An error names a malformed variable, and never has its value.
func NewTracerProvider(service, version string) (*TracerProvider, error) {
	switch {
	case !otelenv.Requested():
		return &TracerProvider{inner: noop.NewTracerProvider()}, nil
	case otelenv.JoinsPulumi():
		return &TracerProvider{inner: otel.GetTracerProvider()}, nil
	default:
		return exporting(service, version)
	}
}

// Tracer implements [trace.TracerProvider].
func (p *TracerProvider) Tracer(name string, options ...trace.TracerOption) trace.Tracer {
	return p.inner.Tracer(name, options...)
}

// ForceFlush sends the spans that have ended, and returns an error that counts those which did not arrive. It waits
// for at most 4 seconds, and not for a collector that has left a batch unanswered for 1. More spans may follow.
func (p *TracerProvider) ForceFlush(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if p.console != nil {
		_ = p.console.ForceFlush(bounded) // There is nowhere else to say so.
	} else if pulumis, ok := p.inner.(interface{ ForceFlush(context.Context) error }); ok && p.delivery == nil {
		_ = pulumis.ForceFlush(bounded) // Pulumi reports its own failures.
	}
	if p.delivery == nil {
		return nil
	}
	return p.delivery.flush(ctx)
}

// Shutdown is [TracerProvider.ForceFlush] for the last time. It also stops the exporter.
func (p *TracerProvider) Shutdown(ctx context.Context) error {
	err := p.ForceFlush(ctx)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if p.delivery != nil {
		_ = p.delivery.Shutdown(ctx) // Whatever is lost now is counted already.
	}
	if p.console != nil {
		_ = p.console.Shutdown(ctx)
	}
	return err
}

func exporting(name, version string) (*TracerProvider, error) {
	endpoint, _ := otelenv.Variable("ENDPOINT")
	toConsole := otelenv.PrintsSpans()
	toCollector := otelenv.UsesDefaultEndpoint() || (slices.Contains(otelenv.Exporters(), "otlp") && endpoint != "")
	if !toConsole && !toCollector {
		return nil, errors.New(otelenv.ExporterVariable + " must have otlp, console or none")
	}
	// A malformed OTEL_RESOURCE_ATTRIBUTES gives an error together with the attributes that did parse.
	service, _ := resource.New(context.Background(), resource.WithTelemetrySDK(),
		resource.WithAttributes(semconv.ServiceName(name), semconv.ServiceVersion(version)), resource.WithFromEnv())
	options := []sdktrace.TracerProviderOption{sdktrace.WithResource(service)}
	p := &TracerProvider{}
	if toCollector {
		exporter, err := newExporter()
		if err != nil {
			return nil, err
		}
		p.delivery = newDelivery(exporter)
		options = append(options, sdktrace.WithSpanProcessor(p.delivery))
	}
	if toConsole {
		// Pulumi reads a plugin's port from its standard output, and under --debug shows what it writes to standard error.
		console, err := stdouttrace.New(stdouttrace.WithWriter(os.Stderr))
		if err != nil {
			return nil, err
		}
		p.console = sdktrace.NewBatchSpanProcessor(console, sdktrace.WithBatchTimeout(batchDelay), sdktrace.WithMaxQueueSize(queueSize))
		options = append(options, sdktrace.WithSpanProcessor(p.console))
	}
	p.inner = sdktrace.NewTracerProvider(options...)
	return p, nil
}

func newDelivery(exporter sdktrace.SpanExporter) *delivery {
	var batching []sdktrace.BatchSpanProcessorOption
	if os.Getenv("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
		batching = append(batching, sdktrace.WithMaxQueueSize(queueSize))
	}
	if os.Getenv("OTEL_BSP_SCHEDULE_DELAY") == "" {
		batching = append(batching, sdktrace.WithBatchTimeout(batchDelay))
	}
	d := &delivery{exporter: exporter}
	d.SpanProcessor = sdktrace.NewBatchSpanProcessor(watchedExporter{d}, batching...)
	return d
}

// newExporter's errors name a variable and never its value, since an endpoint may hold credentials.
func newExporter() (*otlptrace.Exporter, error) {
	endpoint, endpointName := otelenv.Variable("ENDPOINT")
	// Given an endpoint that it cannot read, the exporter would send to its default address instead.
	parsed, err := url.Parse(endpoint)
	isURL := err == nil && parsed.Host != "" && slices.Contains([]string{"http", "https"}, parsed.Scheme)
	if !isURL && !otelenv.UsesDefaultEndpoint() {
		return nil, errors.New(endpointName + " must be a URL that starts with http:// or https://")
	}
	if err := checkVariables(); err != nil {
		return nil, err
	}
	// The exporters' own first retry comes after 5 s, by when Pulumi has killed the provider.
	retry := otlptracegrpc.RetryConfig{Enabled: true, InitialInterval: 100 * time.Millisecond, MaxInterval: time.Second, MaxElapsedTime: 5 * time.Second}
	protocol, protocolName := otelenv.Variable("PROTOCOL")
	switch strings.ToLower(cmp.Or(protocol, "http/protobuf")) {
	case "grpc":
		options := []otlptracegrpc.Option{otlptracegrpc.WithRetry(retry)}
		if otelenv.UsesDefaultEndpoint() {
			// The standard's default is plain HTTP, and the exporters' own is TLS.
			options = append(options, otlptracegrpc.WithInsecure())
		}
		return otlptracegrpc.New(context.Background(), options...)
	case "http/protobuf":
		options := []otlptracehttp.Option{otlptracehttp.WithRetry(otlptracehttp.RetryConfig(retry))}
		if otelenv.UsesDefaultEndpoint() {
			options = append(options, otlptracehttp.WithInsecure())
		}
		return otlptracehttp.New(context.Background(), options...)
	default:
		return nil, errors.New(protocolName + " must be grpc or http/protobuf")
	}
}
