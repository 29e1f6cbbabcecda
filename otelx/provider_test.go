package otelx_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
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

func TestTheExporterVariableChoosesWhereSpansGo(t *testing.T) {
	for exporters, want := range map[string]string{"console": "printed", "otlp": "posted", "Console, otlp": "printed posted", "none": "", "zipkin": "refused"} {
		var got []string
		var posts atomic.Int32
		collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
		t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.URL)
		t.Setenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "http/protobuf")
		t.Setenv("OTEL_TRACES_EXPORTER", exporters)
		printed := standardErrorOf(t, func() {
			provider, err := otelx.NewTracerProvider("my-service", "")
			if err == nil {
				_, span := provider.Tracer("test").Start(t.Context(), "my-span")
				span.End()
				err = provider.Shutdown(t.Context())
			}
			if err != nil {
				got = append(got, "refused")
			}
		})
		if collector.Close(); strings.Contains(printed, "my-span") {
			got = append(got, "printed")
		}
		if posts.Load() > 0 {
			got = append(got, "posted")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: %v", exporters, got)
		}
	}
}

func standardErrorOf(t *testing.T, run func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	original := os.Stderr
	os.Stderr = file
	run()
	os.Stderr = original
	text, _ := os.ReadFile(file.Name())
	return string(text)
}

func TestNamingOTLPNeedsNoEndpoint(t *testing.T) {
	for exporters, records := range map[string]bool{"otlp": true, "": false} {
		t.Setenv("OTEL_TRACES_EXPORTER", exporters)
		provider, err := otelx.NewTracerProvider("my-service", "")
		if err != nil {
			t.Fatal(err)
		}
		// The span is never ended, so nothing is sent to the default port.
		if _, span := provider.Tracer("test").Start(t.Context(), "my-span"); span.IsRecording() != records {
			t.Errorf("%q: recording is %v", exporters, !records)
		}
	}
}
