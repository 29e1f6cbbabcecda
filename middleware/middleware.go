// Package middleware explains and traces the calls of any Pulumi resource provider.
//
// A provider that is not bridged from Terraform replaces provider.Main with [Main]. Bridged providers use the
// packages bridge and pfbridge below this one, which also see Terraform's schema and plan.
//
// Nothing is wrapped unless PULUMI_DIFF_EXPLAIN, PULUMI_DIFF_EXPLAIN_REPORT, an OTLP endpoint,
// `pulumi --otel-traces` or an [Option] asks for output.
package middleware

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

// Main replaces provider.Main.
func Main(name string, factory func(*provider.HostClient) (pulumirpc.ResourceProviderServer, error), options ...Option) error {
	settings := setup.Apply(setup.Settings{Name: name}, options)
	if !settings.Enabled() {
		return provider.Main(name, factory)
	}
	var built pulumirpc.ResourceProviderServer
	err := provider.Main(name, func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		inner, wrapping, err := settings.Build(host, factory)
		if err != nil {
			return nil, err
		}
		built = Wrap(inner, Option(wrapping))
		return built, nil
	})
	if wrapped, ok := built.(*server); ok {
		wrapped.interceptor.flush()
	}
	return err
}

// Wrap returns a server that answers exactly as the given one does, or that server itself if nothing asks
// for output. Queued spans are sent when it gets Cancel, which Pulumi sends before it stops a provider.
func Wrap(server pulumirpc.ResourceProviderServer, options ...Option) pulumirpc.ResourceProviderServer {
	settings := setup.Apply(setup.Settings{}, options)
	if !settings.Enabled() {
		return server
	}
	return newServer(server, settings)
}

// UnaryServerInterceptor is [Wrap] for a gRPC server of one's own. Calls to other services pass through.
func UnaryServerInterceptor(options ...Option) grpc.UnaryServerInterceptor {
	var observer *interceptor
	if settings := setup.Apply(setup.Settings{}, options); settings.Enabled() {
		observer = newInterceptor(settings)
	}
	prefix := "/" + pulumirpc.ResourceProvider_ServiceDesc.ServiceName + "/"
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		rpc, ours := strings.CutPrefix(info.FullMethod, prefix)
		message, isMessage := request.(proto.Message)
		if observer == nil || !ours || !isMessage {
			return handler(ctx, request)
		}
		return observer.call(ctx, rpc, message, func(ctx context.Context, message proto.Message) (proto.Message, error) {
			answer, err := handler(ctx, message)
			response, _ := answer.(proto.Message)
			return response, err
		})
	}
}
