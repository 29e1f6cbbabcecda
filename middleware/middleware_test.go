package middleware_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/rs/zerolog"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/explaintest"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
	"github.com/diffexplain/diffexplain/middleware"
	"github.com/diffexplain/diffexplain/otelx"
)

func TestMain(m *testing.M) {
	sandbox.IsolateEnvironment()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type differ func(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error)

// fake is a provider that only diffs.
type fake struct {
	pulumirpc.UnimplementedResourceProviderServer
	diff differ
}

func (f *fake) Diff(ctx context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return f.diff(ctx, request)
}

func answering(paths ...string) *fake {
	answer := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Diffs: paths}
	return &fake{diff: func(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) { return answer, nil }}
}

// editing is a request in which each property goes from "old" to "new".
func editing(names ...string) *pulumirpc.DiffRequest {
	bag := func(value string) *structpb.Struct {
		fields := map[string]*structpb.Value{}
		for _, name := range names {
			fields[name] = structpb.NewStringValue(value)
		}
		return &structpb.Struct{Fields: fields}
	}
	return &pulumirpc.DiffRequest{Urn: "urn:pulumi:dev::app::cloud:index:Thing::thing", Olds: bag("old"), OldInputs: bag("old"), News: bag("new")}
}

func serve(t testing.TB, register func(*grpc.Server), options ...grpc.ServerOption) (address string, stop func()) {
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer(options...)
	register(server)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String(), server.Stop
}

func connect(t testing.TB, server pulumirpc.ResourceProviderServer, options ...grpc.ServerOption) pulumirpc.ResourceProviderClient {
	address, _ := serve(t, func(s *grpc.Server) { pulumirpc.RegisterResourceProviderServer(s, server) }, options...)
	connection := must(grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	t.Cleanup(func() { _ = connection.Close() })
	return pulumirpc.NewResourceProviderClient(connection)
}

type engine struct {
	pulumirpc.UnimplementedEngineServer
	mutex    sync.Mutex
	warnings []string
	option   middleware.Option
	stop     func()
}

func (e *engine) Log(_ context.Context, request *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.warnings = append(e.warnings, request.GetMessage())
	return &emptypb.Empty{}, nil
}

func (e *engine) text() string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return strings.Join(e.warnings, "\n")
}

func newEngine(t *testing.T) *engine {
	e := &engine{}
	address, stop := serve(t, func(s *grpc.Server) { pulumirpc.RegisterEngineServer(s, e) })
	host := must(provider.NewHostClient(address))
	t.Cleanup(func() { _ = host.Close() })
	e.option, e.stop = middleware.WithHost(host), stop
	return e
}

func collecting(notes *[]explain.Note) middleware.Option {
	return middleware.WithNotes(func(more []explain.Note) { *notes = append(*notes, more...) })
}

func TestOffMeansAbsent(t *testing.T) {
	inner := answering("a")
	t.Setenv("OTEL_SERVICE_NAME", "switches nothing on")
	t.Setenv("TRACEPARENT", "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
	if middleware.Wrap(inner) != pulumirpc.ResourceProviderServer(inner) {
		t.Error("with nothing set the server is wrapped")
	}
	t.Setenv("PULUMI_DIFF_EXPLAIN", " FALSE ")
	t.Setenv("PULUMI_DIFF_EXPLAIN_REPORT", filepath.Join(t.TempDir(), "report"))
	if middleware.Wrap(inner, middleware.WithMode("1"), collecting(nil)) != pulumirpc.ResourceProviderServer(inner) {
		t.Error("false does not turn everything off")
	}
}

func TestModes(t *testing.T) {
	for mode, want := range map[string]string{
		"1": "[input-changed]", "TRUE": "[input-changed]", "All , Prove": "[unexplained]", "-drift": "[input-changed]", "-input-changed": "", "": "",
	} {
		t.Setenv("PULUMI_DIFF_EXPLAIN", mode)
		var notes []explain.Note
		e := newEngine(t)
		must(middleware.Wrap(answering("a"), e.option, collecting(&notes)).Diff(t.Context(), editing("a")))
		if got := e.text(); !strings.Contains(got, want) || (got == "") != (want == "") || len(notes) != 1 {
			t.Errorf("mode %q gave %d notes and the warnings %q", mode, len(notes), got)
		}
	}
}

func TestTheReportIsPrivateAndAppendedTo(t *testing.T) {
	file := filepath.Join(t.TempDir(), "report")
	t.Setenv("PULUMI_DIFF_EXPLAIN_REPORT", file)
	var logged bytes.Buffer
	must(middleware.Wrap(answering("a"), middleware.WithLogger(zerolog.New(&logged))).Diff(t.Context(), editing("a")))
	must(middleware.Wrap(answering("b"), middleware.WithName("other")).Diff(t.Context(), editing("b")))
	first, second, _ := strings.Cut(string(must(os.ReadFile(file))), "\n")
	if first+"\n" != logged.String() || !strings.HasPrefix(first, `{"v":1,"time":"`) || !strings.Contains(second, `"provider":"other"`) {
		t.Errorf("%s\n%s", first, second)
	}
	if mode := must(os.Stat(file)).Mode(); mode != 0o600 {
		t.Errorf("mode %v", mode)
	}
}

func TestTheFileAndTheLoggerGetEachOfManyNotes(t *testing.T) {
	file := filepath.Join(t.TempDir(), "report")
	t.Setenv("PULUMI_DIFF_EXPLAIN_REPORT", file)
	paths := make([]string, 100)
	for i := range paths {
		paths[i] = fmt.Sprint("p", i)
	}
	var logged bytes.Buffer
	must(middleware.Wrap(answering(paths...), middleware.WithLogger(zerolog.New(&logged))).Diff(t.Context(), editing()))
	written := string(must(os.ReadFile(file)))
	if written != logged.String() || strings.Count(written, "\n") != len(paths) {
		t.Fatalf("the file has %d lines and the logger %d", strings.Count(written, "\n"), strings.Count(logged.String(), "\n"))
	}
	for _, path := range paths {
		if !strings.Contains(written, `"path":"`+path+`"`) {
			t.Errorf("no line for %s", path)
		}
	}
}

func TestTheInterceptorTracesEveryRPC(t *testing.T) {
	var notes []explain.Note
	spans := tracetest.NewSpanRecorder()
	tracing := middleware.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	var names []string
	for i := range 130 {
		names = append(names, fmt.Sprint("p", i))
	}
	client := connect(t, answering(names...), grpc.UnaryInterceptor(middleware.UnaryServerInterceptor(tracing, collecting(&notes))))
	must(client.Diff(t.Context(), editing(names...)))
	diff := spans.Ended()[len(spans.Ended())-1]
	if attributes := fmt.Sprint(diff.Attributes()); len(notes) != 130 || len(diff.Events()) != 100 || diff.InstrumentationScope().Name != otelx.Scope ||
		!strings.Contains(attributes, string(otelx.NotesOmittedKey)) {
		t.Errorf("%d notes, %d events, attributes %s", len(notes), len(diff.Events()), attributes)
	}

	// Wrap has a method for each RPC that this version of Pulumi has.
	spans.Reset()
	address, _ := serve(t, func(s *grpc.Server) {
		pulumirpc.RegisterResourceProviderServer(s, middleware.Wrap(answering(), tracing))
	})
	connection := must(grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer connection.Close()
	service := pulumirpc.File_pulumi_provider_proto.Services().ByName("ResourceProvider")
	for i := range service.Methods().Len() {
		name := "pulumirpc.ResourceProvider/" + string(service.Methods().Get(i).Name())
		_ = connection.Invoke(t.Context(), "/"+name, &emptypb.Empty{}, &emptypb.Empty{})
		if ended := spans.Ended(); len(ended) == 0 || ended[len(ended)-1].Name() != name {
			t.Errorf("%s has no span", name)
		}
	}
}

func TestOnlyAServersFaultIsASpansError(t *testing.T) {
	for code, isError := range map[codes.Code]bool{
		codes.Canceled: false, codes.NotFound: false, codes.InvalidArgument: false, codes.Unimplemented: false, codes.Unknown: true, codes.Internal: true,
	} {
		spans := tracetest.NewSpanRecorder()
		failing := &fake{diff: func(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
			return nil, status.Error(code, "no")
		}}
		_, err := middleware.Wrap(failing, middleware.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))).Diff(t.Context(), editing("a"))
		if got := spans.Ended()[0].Status().Code.String(); status.Code(err) != code || (got == "Error") != isError {
			t.Errorf("%v: the span's status is %s, and the call's %v", code, got, err)
		}
	}
}

type panicking struct {
	sdktrace.SpanProcessor
	onStart bool
}

func (p panicking) OnStart(context.Context, sdktrace.ReadWriteSpan) {
	if p.onStart {
		panic("CANARY")
	}
}
func (panicking) OnEnd(sdktrace.ReadOnlySpan)      { panic("CANARY") }
func (panicking) ForceFlush(context.Context) error { panic("CANARY") }
func (panicking) Write([]byte) (int, error)        { panic("CANARY") }

func TestOurOwnPanicIsContainedAndReportedOnce(t *testing.T) {
	tracer := func(p panicking) middleware.Option {
		return middleware.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(p)))
	}
	for stage, option := range map[string]middleware.Option{
		"starting a span":            tracer(panicking{onStart: true}),
		"ending a span":              tracer(panicking{}),
		"explaining a call":          middleware.Option(setup.NewOption(func(s *setup.Settings) { s.Schema = func(string) *evidence.Schema { panic("CANARY") } })),
		"writing the report":         middleware.WithLogger(zerolog.New(panicking{})),
		"calling the notes function": middleware.WithNotes(func([]explain.Note) { panic("CANARY") }),
	} {
		e, inner := newEngine(t), answering("a")
		server := middleware.Wrap(inner, e.option, middleware.WithMode("1"), option)
		for range 2 {
			if got := must(server.Diff(t.Context(), editing("a"))); got != must(inner.Diff(t.Context(), nil)) {
				t.Errorf("%s: the answer is %v", stage, got)
			}
			_, _ = server.Cancel(t.Context(), &emptypb.Empty{})
		}
		if text := e.text(); strings.Count(text, "internal error") != 1 || !strings.Contains(text, stage) || strings.Contains(text, "CANARY") {
			t.Errorf("%s: %s", stage, text)
		}
	}
	// A host that was never connected panics when it is used.
	must(middleware.Wrap(answering("a"), middleware.WithHost(&provider.HostClient{}), middleware.WithMode("1")).Diff(t.Context(), editing("a")))
}

func TestTheProvidersPanicPassesThrough(t *testing.T) {
	own, spans := errors.New("the provider's"), tracetest.NewSpanRecorder()
	defer func() {
		if got, _ := recover().(error); !errors.Is(got, own) || len(spans.Ended()) != 1 || len(spans.Ended()[0].Events()) != 1 {
			t.Errorf("recovered %v, with %d spans ended", got, len(spans.Ended()))
		}
	}()
	inner := &fake{diff: func(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) { panic(own) }}
	must(middleware.Wrap(inner, middleware.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))).Diff(t.Context(), editing("a")))
}

func TestALostEngineCostsOneMessage(t *testing.T) {
	stderr := must(os.Create(filepath.Join(t.TempDir(), "stderr")))
	defer func(original *os.File) { os.Stderr = original }(os.Stderr)
	os.Stderr = stderr
	var notes []explain.Note
	e := newEngine(t)
	e.stop()
	server := middleware.Wrap(answering("a"), e.option, middleware.WithMode("1"), collecting(&notes))
	for range 3 {
		must(server.Diff(t.Context(), editing("a")))
	}
	if text := string(must(os.ReadFile(stderr.Name()))); strings.Count(text, "\n") != 1 || !strings.Contains(text, "connection to Pulumi is lost") || len(notes) != 3 {
		t.Errorf("%d notes, and %q", len(notes), text)
	}
}

func TestProveOverturnsAnInference(t *testing.T) {
	// The provider reports a change of image as a change of the output digest, and never names image.
	inner := &fake{diff: func(_ context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
		response := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}
		for input, reported := range map[string]string{"image": "digest", "note": "note"} {
			if request.GetNews().GetFields()[input].GetStringValue() == "new" {
				response.Changes, response.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(response.Diffs, reported)
			}
		}
		return response, nil
	}}
	for mode, want := range map[string]string{
		"1":     "note input-changed observed;digest unexplained observed;image diff-suppressed inferred;",
		"prove": "image input-changed observed;note input-changed observed;digest plan-modified proved image;",
	} {
		var notes []explain.Note
		must(middleware.Wrap(inner, newEngine(t).option, middleware.WithMode(mode), collecting(&notes)).Diff(t.Context(), editing("image", "note")))
		var got string
		for _, n := range notes {
			got += strings.TrimSpace(fmt.Sprint(n.Path, " ", n.Cause, " ", n.Certainty, " ", n.CausedBy)) + ";"
		}
		if got != want {
			t.Errorf("mode %s: %s", mode, got)
		}
	}
}

func TestExperimentsCannotHurtTheAnswer(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	for name, experiment := range map[string]func(cancel func()) error{
		"fails":                    func(func()) error { return errors.New("refused") },
		"panics":                   func(func()) error { return must(error(nil), errors.New("CANARY")) },
		"ignores its cancellation": func(cancel func()) error { cancel(); <-stuck; return context.Canceled },
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		request, sound := editing("a"), answering("a")
		inner := &fake{diff: func(ctx context.Context, r *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
			if r == request {
				return sound.Diff(ctx, r)
			}
			return nil, experiment(cancel)
		}}
		var notes []explain.Note
		answer := must(middleware.Wrap(inner, newEngine(t).option, middleware.WithMode("prove"), collecting(&notes)).Diff(ctx, request))
		if cancel(); len(answer.GetDiffs()) != 1 || len(notes) != 1 || notes[0].Certainty != explain.Observed {
			t.Errorf("when an experiment %s: %v, %+v", name, answer, notes)
		}
	}
}

func TestRepeatedOptionsAddUp(t *testing.T) {
	var first, second []explain.Note
	server := middleware.Wrap(answering("a"), collecting(&first), explaintest.WithPlans(), collecting(&second), explaintest.WithPlans())
	if must(server.Diff(t.Context(), editing("a"))); len(first) != 1 || len(second) != 1 {
		t.Errorf("%d and %d notes", len(first), len(second))
	}
}

func TestAnUnbridgedProviderLinksNoBridge(t *testing.T) {
	packages := string(must(exec.Command("go", "list", "-deps", ".", "../explaintest").Output()))
	if !strings.Contains(packages, "diffexplain/explain\n") || strings.Contains(packages, "terraform") {
		t.Error(packages)
	}
}

// BenchmarkInterceptor times a Diff to an empty server on loopback.
func BenchmarkInterceptor(b *testing.B) {
	tracerProvider := sdktrace.NewTracerProvider()
	inner := &fake{diff: func(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, nil
	}}
	clients := []pulumirpc.ResourceProviderClient{
		connect(b, inner),
		connect(b, inner, grpc.StatsHandler(otelgrpc.NewServerHandler(otelgrpc.WithTracerProvider(tracerProvider)))),
		connect(b, inner, grpc.UnaryInterceptor(middleware.UnaryServerInterceptor(middleware.WithTracerProvider(tracerProvider)))),
	}
	request := editing()
	var spent [3]time.Duration
	for b.Loop() {
		for i, client := range clients {
			start := time.Now()
			must(client.Diff(b.Context(), request))
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(spent[0].Microseconds())/float64(b.N), "bare-µs")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "otelgrpc-x-bare")
	b.ReportMetric(float64(spent[2])/float64(spent[0]), "ours-x-bare")
}
