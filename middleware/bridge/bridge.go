// Package bridge explains and traces a provider bridged from Terraform's SDKv2.
package bridge

import (
	"context"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/intercept"
	"github.com/diffexplain/diffexplain/internal/sdkv2"
	"github.com/diffexplain/diffexplain/internal/tfschema"
	"github.com/diffexplain/diffexplain/middleware"
)

// Main replaces tfbridge.Main, and simply calls it if nothing asks for output.
func Main(pkg, version string, info tfbridge.ProviderInfo, pulumiSchema []byte, options ...middleware.Option) {
	if settings := intercept.Apply(intercept.Settings{}, options); !settings.Enabled() || intercept.OnlyPrints() {
		tfbridge.Main(pkg, version, info, pulumiSchema)
		return
	}
	ctx := context.Background()
	info.P.InitLogging(ctx)
	err := intercept.Serve(pkg, func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return NewServer(ctx, host, pkg, version, info, pulumiSchema, options...)
	})
	if err != nil {
		cmdutil.ExitError(err.Error())
	}
}

// NewServer builds the server that [Main] serves, for a test or a host of one's own. The host may be nil.
// If nothing asks for output it returns the bridge's own server.
func NewServer(
	ctx context.Context, host *provider.HostClient, pkg, version string, info tfbridge.ProviderInfo, pulumiSchema []byte,
	options ...middleware.Option,
) (pulumirpc.ResourceProviderServer, error) {
	build := func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return tfbridge.NewProvider(ctx, host, pkg, version, info.P, info, pulumiSchema), nil
	}
	settings := intercept.Apply(intercept.Settings{Name: pkg, Version: version}, options)
	if !settings.Enabled() {
		return build(host)
	}
	plain := info
	settings.Schema = tfschema.Source(&plain, func(string) evidence.Origin { return evidence.SDKv2 })
	var decorated bool
	if info.P, decorated = sdkv2.Decorate(info.P); !decorated {
		settings.Notice = intercept.Degraded
	}
	return intercept.NewServer(settings, host, build)
}
