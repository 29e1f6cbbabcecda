package integration

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
	"github.com/diffexplain/diffexplain/otelx"
)

const rpcPrefix = "pulumirpc.ResourceProvider/"

// receiver is an OTLP collector on loopback.
type receiver struct {
	collectorpb.UnimplementedTraceServiceServer
	address string

	mutex   sync.Mutex
	spans   []*tracepb.Span
	bytes   []byte
	headers metadata.MD
}

func newReceiver(t testing.TB) *receiver {
	r := &receiver{}
	r.address = serveGRPC(t, func(server *grpc.Server) { collectorpb.RegisterTraceServiceServer(server, r) })
	return r
}

func (r *receiver) env() []string {
	return []string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + r.address, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"}
}

func (r *receiver) Export(ctx context.Context, request *collectorpb.ExportTraceServiceRequest) (*collectorpb.ExportTraceServiceResponse, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.bytes = append(r.bytes, must(proto.Marshal(request))...)
	r.headers, _ = metadata.FromIncomingContext(ctx)
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			if scope.GetScope().GetName() == otelx.Scope {
				r.spans = append(r.spans, scope.GetSpans()...)
			}
		}
	}
	return &collectorpb.ExportTraceServiceResponse{}, nil
}

// take returns the spans so far by name, and all the bytes received.
func (r *receiver) take() (map[string][]*tracepb.Span, string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	byName, received := map[string][]*tracepb.Span{}, string(r.bytes)
	for _, span := range r.spans {
		name := strings.TrimPrefix(span.GetName(), rpcPrefix)
		byName[name] = append(byName[name], span)
	}
	r.spans, r.bytes = nil, nil
	return byName, received
}

func attribute(attributes []*commonpb.KeyValue, key string) string {
	for _, pair := range attributes {
		if pair.GetKey() == key {
			return pair.GetValue().GetStringValue()
		}
	}
	return ""
}

func TestSpansReachAReceiver(t *testing.T) {
	t.Parallel()
	const outerTrace, outerSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	r := newReceiver(t)
	stack := newLabStack(t, respelling(muxedKind))
	stack.declare("value: tcp", "")
	stack.run("up")
	stack.Env = append(stack.Env, append(r.env(), "TRACEPARENT=00-"+outerTrace+"-"+outerSpan+"-01", "OTEL_SERVICE_NAME=nightly",
		"OTEL_RESOURCE_ATTRIBUTES=team=platform", "OTEL_EXPORTER_OTLP_HEADERS=x-tenant=blue")...)
	result := stack.run("preview", "--refresh")
	spans, received := r.take()
	for _, name := range []string{"Configure", "Check", "Diff", "Read", "terraform upgrade state", "terraform plan", "terraform read", "update thing: state-normalized"} {
		if len(spans[name]) == 0 || fmt.Sprintf("%x", spans[name][0].GetTraceId()) != outerTrace {
			t.Fatalf("no %s span in the trace that TRACEPARENT names", name)
		}
	}
	diff := spans["Diff"][len(spans["Diff"])-1]
	for key, want := range map[string]string{
		"pulumi.urn": result.Notes[0].URN, "pulumi.type": labToken, "pulumi.name": "thing", "pulumi.diff.operation": "update",
		"pulumi.diff.verdict": "update", "rpc.system.name": "grpc", "rpc.method": rpcPrefix + "Diff", "rpc.response.status_code": "OK",
	} {
		if got := attribute(diff.GetAttributes(), key); got != want {
			t.Errorf("%s = %q, want %q", key, got, want)
		}
	}
	if events := diff.GetEvents(); len(events) != 1 || events[0].GetName() != "pulumi.diff.note" || attribute(events[0].GetAttributes(), "pulumi.diff.path") != "value" {
		t.Errorf("events: %v", events)
	}
	if !strings.Contains(result.Warnings[0], "trace: "+outerTrace) || result.Notes[0].TraceID != outerTrace {
		t.Errorf("the trace is not named: %q", result.Warnings)
	}
	if !strings.Contains(received, "nightly") || !strings.Contains(received, "platform") || !slices.Equal(r.headers.Get("x-tenant"), []string{"blue"}) {
		t.Errorf("the service name, resource attributes or headers (%v) were not honoured", r.headers)
	}
	traced := stack.Env
	for _, off := range []string{"OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none", "OTEL_TRACES_SAMPLER=always_off", "PULUMI_DIFF_EXPLAIN=0"} {
		stack.Env = slices.Concat(traced, []string{off})
		result := stack.run("preview")
		if spans, _ := r.take(); len(spans) > 0 || strings.Contains(result.Output, "trace:") || strings.Contains(result.Output, "diffexplain:") {
			t.Errorf("%s did not stop the spans:\n%s", off, result.Output)
		}
	}
}

func TestSpansGoOverTLS(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	certificate := filepath.Join(t.TempDir(), "collector.pem")
	must(0, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	stack := newLabStack(t, respelling(sdkKind), "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+server.URL, "OTEL_EXPORTER_OTLP_CERTIFICATE="+certificate)
	stack.declare("value: Tcp", "")
	if result := stack.run("up"); requests.Load() == 0 || len(result.Warnings) > 0 {
		t.Errorf("%d requests:\n%s", requests.Load(), result.Output)
	}
}

func TestSpansOfAFailureArrive(t *testing.T) {
	t.Parallel()
	for name, failing := range map[string][2]string{failsToUpdate: {"Update", "UNKNOWN"}, panics: {"Diff", "INTERNAL"}} {
		r := newReceiver(t)
		stack := newLabStack(t, launch{Case: name, Kind: sdkKind})
		stack.declare("note: a", "")
		stack.run("up")
		stack.Env = append(stack.Env, append(r.env(), launch{Case: name, Kind: sdkKind, Later: true}.variable())...)
		stack.declare("note: b", "")
		result := must(stack.Run("up"))
		spans, received := r.take()
		failed := spans[failing[0]]
		if result.ExitCode == 0 || len(failed) != 1 || failed[0].GetStatus().GetCode() != tracepb.Status_STATUS_CODE_ERROR ||
			attribute(failed[0].GetAttributes(), "rpc.response.status_code") != failing[1] {
			t.Fatalf("%s: %v\n%s", name, failed, result.Output)
		}
		if !slices.ContainsFunc(spans["provider process"], func(root *tracepb.Span) bool { return slices.Equal(root.GetSpanId(), failed[0].GetParentSpanId()) }) {
			t.Errorf("%s: the process's span is missing", name)
		}
		for _, text := range []string{errQuota.Error(), "the provider's own bug"} {
			if strings.Contains(received, text) {
				t.Errorf("%s: a span has the error's text", name)
			}
		}
		if name == panics && !strings.Contains(result.Output, "panic: the provider's own bug") {
			t.Errorf("the panic did not pass through:\n%s", result.Output)
		}
	}
}

func TestABigPreviewDeliversEverySpan(t *testing.T) {
	t.Parallel()
	// Their spans are more than the SDK's queue holds by default.
	const resources = 1000
	r := newReceiver(t)
	stack := newLabStack(t, respelling(sdkKind))
	stack.declareInGo(declaration{Count: resources, Properties: values{"value": "tcp"}})
	stack.Env = append(stack.Env, r.env()...)
	stack.run("preview")
	spans, _ := r.take()
	for name, want := range map[string]int{"Check": resources, "Create": resources, "terraform plan": resources} {
		if len(spans[name]) != want {
			t.Errorf("%d %s spans, want %d", len(spans[name]), name, want)
		}
	}
}

// deadCollectors returns the address of one that refuses connections, and of one that accepts and never answers.
func deadCollectors(t testing.TB) map[string]string {
	silent := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = silent.Close() })
	return map[string]string{"refusing": must(sandbox.FreeAddresses(1))[0], "silent": silent.Addr().String()}
}

func TestADeadCollectorCostsOneMessage(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, respelling(sdkKind))
	stack.declare("value: Tcp", "")
	stack.run("up")
	for name, address := range deadCollectors(t) {
		for _, protocol := range []string{"grpc", "http/protobuf"} {
			stack.Env = append(stack.Env, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+address, "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol)
			result := stack.run("preview")
			_, diagnostics, _ := strings.Cut(result.Output, "Diagnostics:")
			if !result.Clean() || strings.Count(diagnostics, "spans were not delivered") != 1 || strings.Contains(result.Output, address) {
				t.Errorf("%s over %s:\n%s", name, protocol, result.Output)
			}
		}
	}
}

type jaegerTag struct {
	Key   string
	Value any
}

type jaegerSpan struct {
	SpanID, OperationName, ProcessID string
	References                       []struct{ SpanID string }
	Tags                             []jaegerTag
}

func (s jaegerSpan) tag(key string) any {
	for _, tag := range s.Tags {
		if tag.Key == key {
			return tag.Value
		}
	}
	return nil
}

type jaegerTrace struct {
	TraceID   string
	Spans     []jaegerSpan
	Processes map[string]struct{ ServiceName string }
}

// search polls, because Jaeger stores what it has accepted a moment later.
func search(t *testing.T, jaeger *sandbox.Jaeger, traceID string) jaegerTrace {
	t.Helper()
	query := url.Values{"service": {"example"}, "tags": {`{"pulumi.diff.cause":"state-omitted"}`}}
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		response, err := http.Get("http://" + jaeger.Query + "/api/traces?" + query.Encode())
		if err != nil {
			t.Fatal(err)
		}
		var found struct{ Data []jaegerTrace }
		must(0, cmp.Or(json.NewDecoder(response.Body).Decode(&found), response.Body.Close()))
		if i := slices.IndexFunc(found.Data, func(trace jaegerTrace) bool { return strings.HasSuffix(traceID, trace.TraceID) }); i >= 0 {
			return found.Data[i]
		}
	}
	t.Fatalf("Jaeger does not find trace %s", traceID)
	return jaegerTrace{}
}

func TestJaegerFindsTheCause(t *testing.T) {
	t.Parallel()
	jaeger := must(sandbox.StartJaeger(t.TempDir()))
	t.Cleanup(jaeger.Stop)
	stack := newExampleStack(t, exampleProvider())
	stack.declareZeroSpeeds()
	stack.run("up")
	named := func(trace jaegerTrace, name string) []jaegerSpan {
		return slices.DeleteFunc(slices.Clone(trace.Spans), func(span jaegerSpan) bool { return span.OperationName != name })
	}

	for protocol, address := range map[string]string{"grpc": jaeger.GRPC, "http/protobuf": jaeger.HTTP} {
		stack.Env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + address, "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol}
		trace := search(t, jaeger, stack.run("preview").Notes[0].TraceID)
		for _, rpc := range []string{"Handshake", "GetPluginInfo", "CheckConfig", "DiffConfig", "Configure", "Check", "Diff", "Update", "Cancel"} {
			if len(named(trace, rpcPrefix+rpc)) == 0 {
				t.Errorf("%s: the trace has no %s", protocol, rpc)
			}
		}
		for _, span := range trace.Spans {
			hasParent := len(span.References) == 1 && slices.ContainsFunc(trace.Spans, func(other jaegerSpan) bool { return other.SpanID == span.References[0].SpanID })
			if !hasParent && span.OperationName != "provider process" {
				t.Errorf("%s: %s has no parent", protocol, span.OperationName)
			}
		}
	}

	// The standard variables stay set, to show that Pulumi's trace wins.
	trace := search(t, jaeger, stack.run("preview", "--otel-traces", "grpc://"+jaeger.GRPC).Notes[0].TraceID)
	ours := named(trace, "diffexplain/Diff")
	servers := slices.DeleteFunc(named(trace, rpcPrefix+"Diff"), func(span jaegerSpan) bool { return span.tag("span.kind") != "server" })
	if len(ours) != 1 || len(servers) != 1 || ours[0].tag("span.kind") == "server" || ours[0].References[0].SpanID != servers[0].SpanID || len(trace.Processes) < 2 {
		t.Errorf("ours: %v\nPulumi's: %v\nprocesses: %v", ours, servers, trace.Processes)
	}
}
