package middleware_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/rs/zerolog"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/middleware"
)

// stalled is a destination that takes nothing until the test is over, whatever deadline it is given.
type stalled struct {
	pulumirpc.UnimplementedEngineServer
	*tracetest.SpanRecorder
	over <-chan struct{}
}

func (s stalled) wait() error {
	<-s.over
	return nil
}

func (s stalled) Write(line []byte) (int, error)   { return len(line), s.wait() }
func (s stalled) ForceFlush(context.Context) error { return s.wait() }

func (s stalled) Log(context.Context, *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.wait()
}

// A call that waited for its destination would never end, and nor would this test.
func TestAStalledDestinationHoldsNoCall(t *testing.T) {
	s := stalled{SpanRecorder: tracetest.NewSpanRecorder(), over: t.Context().Done()}
	address, _ := serve(t, func(server *grpc.Server) { pulumirpc.RegisterEngineServer(server, s) })
	for name, c := range map[string]struct {
		option   middleware.Option
		messages int
	}{
		"logger":    {middleware.WithLogger(zerolog.New(s)), 1},
		"engine":    {middleware.WithHost(must(provider.NewHostClient(address))), 0},
		"collector": {middleware.WithTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(s))), 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var notes []explain.Note
			e := newEngine(t)
			server := middleware.Wrap(answering("a"), e.option, middleware.WithMode("1"), collecting(&notes), c.option)
			for range 50 {
				must(server.Diff(t.Context(), editing("a")))
			}
			_, _ = server.Cancel(t.Context(), &emptypb.Empty{})
			if len(notes) != 50 || strings.Count(e.text(), "not being accepted") != c.messages {
				t.Errorf("%d notes, and the warnings %.300q", len(notes), e.text())
			}
		})
	}
}

func TestCancelStopsExperiments(t *testing.T) {
	var server pulumirpc.ResourceProviderServer
	request, sound, ended := editing("a"), answering("a"), make(chan error, 1)
	server = middleware.Wrap(&fake{diff: func(ctx context.Context, r *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
		if r == request {
			return sound.Diff(ctx, r)
		}
		_, _ = server.Cancel(t.Context(), &emptypb.Empty{})
		<-ctx.Done()
		ended <- ctx.Err()
		return nil, ctx.Err()
	}}, newEngine(t).option, middleware.WithMode("prove"))
	must(server.Diff(t.Context(), request))
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the experiment ended with %v", err)
	}
}

func TestAFailedCallHasANote(t *testing.T) {
	var notes []explain.Note
	e := newEngine(t)
	inner := &fake{diff: func(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
		return nil, errors.New("CANARY")
	}}
	server := middleware.Wrap(inner, e.option, middleware.WithMode("1"), collecting(&notes))
	_, _ = server.Diff(t.Context(), editing("a"))
	_, _ = server.Check(t.Context(), &pulumirpc.CheckRequest{}) // It is unimplemented.
	if len(notes) != 1 || notes[0].Effect != explain.EffectError || !strings.HasPrefix(e.text(), "why this fails") || strings.Contains(e.text(), "CANARY") {
		t.Errorf("%+v\n%s", notes, e.text())
	}
}
