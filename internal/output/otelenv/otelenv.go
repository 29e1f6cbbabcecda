// Package otelenv reads what the environment asks of tracing.
package otelenv

import (
	"os"
	"slices"
	"strings"
)

// Variable returns an OTLP setting and the name under which it is set.
func Variable(setting string) (value, name string) {
	name = "OTEL_EXPORTER_OTLP_TRACES_" + setting
	if os.Getenv(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + setting
	}
	return strings.TrimSpace(os.Getenv(name)), name
}

func is(name, value string) bool { return strings.EqualFold(strings.TrimSpace(os.Getenv(name)), value) }

// JoinsPulumi reports whether this plugin runs under `pulumi --otel-traces`, whose trace it then adds to.
func JoinsPulumi() bool { return os.Getenv("PULUMI_OTEL_EXPORTER_OTLP_ENDPOINT") != "" }

// ExporterVariable lists the exporters to use.
const ExporterVariable = "OTEL_TRACES_EXPORTER"

// Exporters returns the names in [ExporterVariable], or its default.
func Exporters() []string {
	names := strings.Fields(strings.ToLower(strings.ReplaceAll(os.Getenv(ExporterVariable), ",", " ")))
	if len(names) == 0 {
		return []string{"otlp"}
	}
	return names
}

// Requested reports whether the environment asks for spans.
func Requested() bool {
	if is("OTEL_SDK_DISABLED", "true") || slices.Equal(Exporters(), []string{"none"}) {
		return false
	}
	endpoint, _ := Variable("ENDPOINT")
	return endpoint != "" || JoinsPulumi() || PrintsSpans() || UsesDefaultEndpoint()
}

// PrintsSpans reports whether the console exporter is among those asked for.
func PrintsSpans() bool { return slices.Contains(Exporters(), "console") }

// UsesDefaultEndpoint reports whether OTLP is asked for by name, with no endpoint. Spans then go to the standard port on localhost.
func UsesDefaultEndpoint() bool {
	endpoint, _ := Variable("ENDPOINT")
	isNamed := strings.TrimSpace(os.Getenv(ExporterVariable)) != "" && slices.Contains(Exporters(), "otlp")
	return endpoint == "" && isNamed
}
