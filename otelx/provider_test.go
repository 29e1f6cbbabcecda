package otelx_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/otelx"
)

// sendTo ends one span, and shuts the provider down.
func sendTo(t *testing.T, collector http.HandlerFunc) error {
	t.Helper()
	server := httptest.NewServer(collector)
	defer server.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", server.URL)
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "http/protobuf")
	provider, err := otelx.NewTracerProvider("my-service", "1.0.0")
	if err != nil {
		t.Fatal(err)
	}
	_, span := provider.Tracer("test").Start(t.Context(), "my-span")
	span.End()
	return provider.Shutdown(t.Context())
}

func TestShutdownSendsTheSpans(t *testing.T) {
	bodies := make(chan []byte, 1)
	err := sendTo(t, func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		bodies <- body
	})
	if err != nil {
		t.Fatal(err)
	}
	if body := string(<-bodies); !strings.Contains(body, "my-service") || !strings.Contains(body, "my-span") {
		t.Errorf("%q", body)
	}
}

func TestLostSpansAreCounted(t *testing.T) {
	err := sendTo(t, func(response http.ResponseWriter, _ *http.Request) { response.WriteHeader(http.StatusForbidden) })
	if err == nil || !strings.HasPrefix(err.Error(), "1 of 1 spans were not delivered") {
		t.Error(err)
	}
}

func TestWithTracingOffNothingIsRecorded(t *testing.T) {
	t.Setenv("OTEL_SDK_DISABLED", "true")
	provider, err := otelx.NewTracerProvider("my-service", "")
	if err != nil {
		t.Fatal(err)
	}
	if _, span := provider.Tracer("test").Start(t.Context(), "my-span"); span.IsRecording() || provider.Shutdown(t.Context()) != nil {
		t.Error("a span is recorded, or the shutdown fails")
	}
}
