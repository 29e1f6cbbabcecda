// Package bridge explains and traces a provider bridged from Terraform's SDKv2.
package bridge

import (
	"context"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence/terraform/sdkv2"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/tfschema"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
	"github.com/diffexplain/diffexplain/middleware"
	"github.com/diffexplain/diffexplain/middleware/internal/bridged"
)

// Main replaces tfbridge.Main, and simply calls it if nothing asks for output.
func Main(pkg, version string, info tfbridge.ProviderInfo, pulumiSchema []byte, options ...middleware.Option) {
	if bridged.PassesThrough(options) {
		tfbridge.Main(pkg, version, info, pulumiSchema)
		return
	}
	ctx := context.Background()
	info.P.InitLogging(ctx)
	prepare(ctx, pkg, version, info, pulumiSchema, options).Main(pkg)
}

// NewServer builds the server that [Main] serves, for a test or a host of one's own. The host may be nil.
// If nothing asks for output it returns the bridge's own server.
func NewServer(
	ctx context.Context, host *provider.HostClient, pkg, version string, info tfbridge.ProviderInfo, pulumiSchema []byte,
	options ...middleware.Option,
) (pulumirpc.ResourceProviderServer, error) {
	return prepare(ctx, pkg, version, info, pulumiSchema, options).Server(host)
}

func prepare(ctx context.Context, pkg, version string, info tfbridge.ProviderInfo, pulumiSchema []byte, options []middleware.Option) bridged.Provider {
	settings := setup.Apply(setup.Settings{Name: pkg, Version: version}, options)
	if settings.Enabled() {
		plain := info
		settings.Schema = tfschema.Source(&plain, tfschema.SDKv2(plain.P))
		settings.Types = tfschema.Types(&plain)
		var decorated bool
		info.P, decorated = sdkv2.Decorate(info.P)
		if !decorated {
			settings.Notice = setup.Degraded
		}
	}
	return bridged.Provider{Settings: settings, Factory: func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return tfbridge.NewProvider(ctx, host, pkg, version, info.P, info, pulumiSchema), nil
	}}
}
