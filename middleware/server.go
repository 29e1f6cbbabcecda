package middleware

import (
	"context"
	"slices"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

// server sends each RPC through an interceptor. It embeds the provider, so that an RPC which a later
// Pulumi adds passes straight through.
type server struct {
	rpc.ResourceProviderServer
	interceptor *interceptor
}

func newServer(inner rpc.ResourceProviderServer, settings setup.Settings) *server {
	if wrapped, ok := inner.(*server); ok && settings.Rewrap {
		former := &wrapped.interceptor.settings
		inner = wrapped.ResourceProviderServer
		settings.Name = former.Name
		settings.Schema = former.Schema
		settings.OnNotes = slices.Concat(former.OnNotes, settings.OnNotes)
	}
	return &server{inner, newInterceptor(settings)}
}

func (s *server) Settings() *setup.Settings { return &s.interceptor.settings }

func unary[Request, Response proto.Message](
	ctx context.Context, s *server, name string, request Request, method func(context.Context, Request) (Response, error),
) (Response, error) {
	message, err := s.interceptor.call(ctx, name, request, func(ctx context.Context, message proto.Message) (proto.Message, error) {
		request, _ := message.(Request)
		return method(ctx, request)
	})
	response, _ := message.(Response)
	return response, err
}

func (s *server) Handshake(ctx context.Context, r *rpc.ProviderHandshakeRequest) (*rpc.ProviderHandshakeResponse, error) {
	return unary(ctx, s, "Handshake", r, s.ResourceProviderServer.Handshake)
}

func (s *server) Parameterize(ctx context.Context, r *rpc.ParameterizeRequest) (*rpc.ParameterizeResponse, error) {
	return unary(ctx, s, "Parameterize", r, s.ResourceProviderServer.Parameterize)
}

func (s *server) GetSchema(ctx context.Context, r *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	return unary(ctx, s, "GetSchema", r, s.ResourceProviderServer.GetSchema)
}

func (s *server) CheckConfig(ctx context.Context, r *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return unary(ctx, s, "CheckConfig", r, s.ResourceProviderServer.CheckConfig)
}

func (s *server) DiffConfig(ctx context.Context, r *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	return unary(ctx, s, "DiffConfig", r, s.ResourceProviderServer.DiffConfig)
}

func (s *server) Configure(ctx context.Context, r *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	return unary(ctx, s, "Configure", r, s.ResourceProviderServer.Configure)
}

func (s *server) Invoke(ctx context.Context, r *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	return unary(ctx, s, "Invoke", r, s.ResourceProviderServer.Invoke)
}

func (s *server) Call(ctx context.Context, r *rpc.CallRequest) (*rpc.CallResponse, error) {
	return unary(ctx, s, "Call", r, s.ResourceProviderServer.Call)
}

func (s *server) Check(ctx context.Context, r *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return unary(ctx, s, "Check", r, s.ResourceProviderServer.Check)
}

func (s *server) Diff(ctx context.Context, r *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	return unary(ctx, s, "Diff", r, s.ResourceProviderServer.Diff)
}

func (s *server) Create(ctx context.Context, r *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	return unary(ctx, s, "Create", r, s.ResourceProviderServer.Create)
}

func (s *server) Read(ctx context.Context, r *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	return unary(ctx, s, "Read", r, s.ResourceProviderServer.Read)
}

func (s *server) Update(ctx context.Context, r *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	return unary(ctx, s, "Update", r, s.ResourceProviderServer.Update)
}

func (s *server) Delete(ctx context.Context, r *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return unary(ctx, s, "Delete", r, s.ResourceProviderServer.Delete)
}

func (s *server) Construct(ctx context.Context, r *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	return unary(ctx, s, "Construct", r, s.ResourceProviderServer.Construct)
}

func (s *server) Cancel(ctx context.Context, r *emptypb.Empty) (*emptypb.Empty, error) {
	return unary(ctx, s, "Cancel", r, s.ResourceProviderServer.Cancel)
}

func (s *server) GetPluginInfo(ctx context.Context, r *emptypb.Empty) (*rpc.PluginInfo, error) {
	return unary(ctx, s, "GetPluginInfo", r, s.ResourceProviderServer.GetPluginInfo)
}

func (s *server) GetMapping(ctx context.Context, r *rpc.GetMappingRequest) (*rpc.GetMappingResponse, error) {
	return unary(ctx, s, "GetMapping", r, s.ResourceProviderServer.GetMapping)
}

func (s *server) GetMappings(ctx context.Context, r *rpc.GetMappingsRequest) (*rpc.GetMappingsResponse, error) {
	return unary(ctx, s, "GetMappings", r, s.ResourceProviderServer.GetMappings)
}

func (s *server) Attach(ctx context.Context, r *rpc.PluginAttach) (*emptypb.Empty, error) {
	return unary(ctx, s, "Attach", r, func(ctx context.Context, r *rpc.PluginAttach) (*emptypb.Empty, error) {
		return s.ResourceProviderServer.Attach(ctx, s.interceptor.settings.Filter.Attach(r))
	})
}

func (s *server) List(r *rpc.ListRequest, stream grpc.ServerStreamingServer[rpc.ListResponse]) error {
	_, err := s.interceptor.call(stream.Context(), "List", r, func(ctx context.Context, _ proto.Message) (proto.Message, error) {
		return nil, s.ResourceProviderServer.List(r, listStream{stream, ctx})
	})
	return err
}

type listStream struct {
	grpc.ServerStreamingServer[rpc.ListResponse]
	ctx context.Context
}

func (s listStream) Context() context.Context { return s.ctx }
