package integration

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
	"github.com/diffexplain/diffexplain/middleware"
)

type rpcServer = pulumirpc.ResourceProviderServer

// twins sends each call to a bare and a wrapped provider, and fails the test if they can be told apart.
type twins struct {
	pulumirpc.UnimplementedResourceProviderServer
	t             *testing.T
	bare, wrapped rpcServer
	partial       int
}

func both[Request, Response proto.Message](
	ctx context.Context, tw *twins, method func(rpcServer, context.Context, Request) (Response, error), request Request,
) (Response, error) {
	// The bridge fills in some fields of a request itself, so the two are compared afterwards.
	sentToBare, sent := proto.CloneOf(request), proto.CloneOf(request)
	want, wantErr := method(tw.bare, ctx, sentToBare)
	got, gotErr := method(tw.wrapped, ctx, sent)
	if !proto.Equal(want, got) || !proto.Equal(status.Convert(wantErr).Proto(), status.Convert(gotErr).Proto()) && !sameDetails(wantErr, gotErr) {
		tw.t.Errorf("%T\nbare: %v, %v\nwrapped: %v, %v", request, want, wantErr, got, gotErr)
	}
	if !proto.Equal(sent, sentToBare) {
		tw.t.Errorf("the request was changed:\n%v\n%v", sentToBare, sent)
	}
	tw.partial += len(status.Convert(gotErr).Details())
	return got, gotErr
}

// sameDetails compares errors whose details hold maps, which have no fixed encoding.
func sameDetails(a, b error) bool {
	x, y := status.Convert(a), status.Convert(b)
	same := x.Code() == y.Code() && x.Message() == y.Message() && len(x.Details()) == len(y.Details())
	for i := 0; same && i < len(x.Details()); i++ {
		same = proto.Equal(x.Details()[i].(proto.Message), y.Details()[i].(proto.Message))
	}
	return same
}

func (tw *twins) Check(ctx context.Context, r *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return both(ctx, tw, rpcServer.Check, r)
}

func (tw *twins) Diff(ctx context.Context, r *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return both(ctx, tw, rpcServer.Diff, r)
}

func (tw *twins) Create(ctx context.Context, r *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return both(ctx, tw, rpcServer.Create, r)
}

func (tw *twins) Read(ctx context.Context, r *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return both(ctx, tw, rpcServer.Read, r)
}

func (tw *twins) Update(ctx context.Context, r *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return both(ctx, tw, rpcServer.Update, r)
}

func (tw *twins) Delete(ctx context.Context, r *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return both(ctx, tw, rpcServer.Delete, r)
}

type listed struct {
	grpc.ServerStream
	ctx   context.Context
	items int
}

func (l *listed) Context() context.Context           { return l.ctx }
func (l *listed) Send(*pulumirpc.ListResponse) error { l.items++; return nil }

func list(server rpcServer, ctx context.Context, request *pulumirpc.ListRequest) (*structpb.Value, error) { //nolint:revive // It stands in for a method.
	stream := &listed{ctx: ctx}
	err := server.List(request, stream)
	return structpb.NewNumberValue(float64(stream.items)), err
}

// otherCalls makes the calls that are not about one resource. The results are compared, not used.
func (tw *twins) otherCalls(ctx context.Context) {
	config := &pulumirpc.DiffRequest{Urn: "urn:pulumi:test::test::pulumi:providers:lab::p", OldInputs: properties("region: a"), News: properties("region: b")}
	_, _ = both(ctx, tw, rpcServer.Handshake, &pulumirpc.ProviderHandshakeRequest{})
	_, _ = both(ctx, tw, rpcServer.GetPluginInfo, &emptypb.Empty{})
	_, _ = both(ctx, tw, rpcServer.GetSchema, &pulumirpc.GetSchemaRequest{})
	_, _ = both(ctx, tw, rpcServer.GetMapping, &pulumirpc.GetMappingRequest{Key: "terraform"})
	_, _ = both(ctx, tw, rpcServer.CheckConfig, &pulumirpc.CheckRequest{Urn: config.GetUrn(), News: config.GetNews()})
	_, _ = both(ctx, tw, rpcServer.DiffConfig, config)
	_, _ = both(ctx, tw, rpcServer.Configure, &pulumirpc.ConfigureRequest{Args: config.GetNews()})
	_, _ = both(ctx, tw, rpcServer.Invoke, &pulumirpc.InvokeRequest{Tok: "lab:index:missing"})
	_, _ = both(ctx, tw, rpcServer.Construct, &pulumirpc.ConstructRequest{Type: "lab:index:Missing"})
	_, _ = both(ctx, tw, rpcServer.Check, &pulumirpc.CheckRequest{Urn: "urn:pulumi:test::test::lab:index:Missing::x"})
	_, _ = both(ctx, tw, list, &pulumirpc.ListRequest{Token: labToken})
	_, _ = both(ctx, tw, rpcServer.Cancel, &emptypb.Empty{})
}

// counted gives the thing a callback of every kind, each of which counts its calls.
func counted(th thing, calls map[string]int, upgraded bool, failing *bool) thing {
	th.lists = true
	th.called = func(operation string) error {
		if calls[operation]++; *failing {
			return errQuota
		}
		return nil
	}
	th.customize = func(context.Context, *schema.ResourceDiff, any) error { calls["plan"]++; return nil }
	th.modifyPlan = func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse) { calls["plan"]++ }
	th.info = resourceInfo(overrides{"extra": {
		Transform: func(v pulumi.PropertyValue) (pulumi.PropertyValue, error) { calls["Transform"]++; return v, nil },
		Default: &tfbridge.DefaultInfo{ComputeDefault: func(context.Context, tfbridge.ComputeDefaultOptions) (any, error) {
			calls["ComputeDefault"]++
			return "x", nil
		}},
	}})
	if th.reads = (values{"a_value": "drifted"}); th.kind() == frameworkKind {
		th.attributes = merged(th.attributes, attributes{"extra": optionalString})
		return th
	}
	th.fields = merged(th.fields, fields{"extra": with(text(), func(s *schema.Schema) {
		s.StateFunc = func(v any) string { calls["StateFunc"]++; return v.(string) }
	})})
	if upgraded {
		th.upgrade = func(_ context.Context, state values, _ any) (values, error) {
			calls["upgrade"]++
			return merged(state, values{"a_value": "upgraded"}), nil
		}
	}
	return th
}

func TestTheWrapChangesNoAnswer(t *testing.T) {
	t.Parallel()
	const sequences, steps = 12, 10
	seen := map[string]int{}
	for _, k := range allKinds {
		for _, mode := range []string{"1", "all", "prove"} {
			for seed := range uint64(sequences) {
				t.Run(fmt.Sprint(k, "/", mode, "/", seed), func(t *testing.T) {
					tr, g := newTrial(seed), newGenerator(seed)
					if k != muxedKind {
						tr.kind = k
					}
					bareCalls, wrappedCalls, failing := map[string]int{}, map[string]int{}, false
					tw := &twins{t: t}
					start := func(upgraded bool) {
						tw.bare = counted(generatedThing(tr.properties, tr.kind), bareCalls, upgraded, &failing).server(k)
						tw.wrapped = counted(generatedThing(tr.properties, tr.kind), wrappedCalls, upgraded, &failing).
							server(k, silently(mode), middleware.WithTracerProvider(sdktrace.NewTracerProvider()))
						tw.otherCalls(t.Context())
					}
					start(false)
					r := lifecycle.New(tw, labToken, "thing")
					must(0, r.Up(t.Context(), must(structpb.NewStruct(tr.program))))
					for step := range steps {
						if step == steps/2 {
							start(true)
						}
						ctx, cancel := context.WithCancel(t.Context())
						if failing = g.oneIn(5); g.oneIn(8) {
							cancel()
						}
						var err error
						switch g.IntN(4) {
						case 0:
							_, err = r.Preview(ctx, must(structpb.NewStruct(tr.edited)))
						case 1:
							_, err = r.Refresh(ctx)
						case 2:
							err = lifecycle.New(tw, labToken, "imported").Import(ctx, "thing")
						default:
							err = r.Up(ctx, must(structpb.NewStruct(g.object(tr.properties))))
						}
						if cancel(); err != nil && !errors.Is(err, lifecycle.ErrInvalid) {
							seen["error"]++
						}
					}
					failing = false
					must(0, r.Delete(t.Context()))
					seen["partial failure"] += tw.partial
					for name, count := range bareCalls {
						seen[name] += count
					}
					if mode == "prove" {
						for _, partOfAPlan := range []string{"plan", "Transform", "StateFunc", "upgrade"} {
							delete(bareCalls, partOfAPlan)
							delete(wrappedCalls, partOfAPlan)
						}
					}
					if !maps.Equal(bareCalls, wrappedCalls) {
						t.Errorf("calls differ\nbare: %v\nwrapped: %v", bareCalls, wrappedCalls)
					}
				})
			}
		}
	}
	for _, name := range []string{"create", "read", "update", "delete", "list", "plan", "upgrade", "Transform", "StateFunc", "ComputeDefault", "error", "partial failure"} {
		if seen[name] == 0 {
			t.Errorf("no sequence had a %s", name)
		}
	}
}
