// Package pfbridge explains and traces a provider bridged from Terraform's Plugin Framework, alone or muxed with SDKv2.
package pfbridge

import (
	"context"

	pftfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence/terraform/tfschema"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
	"github.com/diffexplain/diffexplain/middleware"
	"github.com/diffexplain/diffexplain/middleware/internal/bridged"
)

// ProviderMetadata is the bridge's own type, named here so that main.go needs one import fewer.
type ProviderMetadata = pftfbridge.ProviderMetadata

// Main replaces the Plugin Framework's tfbridge.Main, and simply calls it if nothing asks for output.
func Main(ctx context.Context, pkg string, info tfbridge.ProviderInfo, meta ProviderMetadata, options ...middleware.Option) {
	if bridged.PassesThrough(options) {
		pftfbridge.Main(ctx, pkg, info, meta)
		return
	}
	prepare(ctx, pkg, info, meta, options).Main(pkg)
}

// NewServer builds the server that [Main] serves, for a test or a host of one's own. The host may be nil.
// If nothing asks for output it returns the bridge's own server.
func NewServer(
	ctx context.Context, host *provider.HostClient, pkg string, info tfbridge.ProviderInfo, meta ProviderMetadata,
	options ...middleware.Option,
) (pulumirpc.ResourceProviderServer, error) {
	return prepare(ctx, pkg, info, meta, options).Server(host)
}

func prepare(ctx context.Context, pkg string, info tfbridge.ProviderInfo, meta ProviderMetadata, options []middleware.Option) bridged.Provider {
	settings := setup.Apply(setup.Settings{Name: pkg, Version: info.Version}, options)
	if settings.Enabled() {
		o := &observer{}
		plain := info
		settings.Schema, settings.Types = o.schema, tfschema.Types(&plain)
		info, meta = o.decorate(info, meta)
	}
	return bridged.Provider{Settings: settings, Factory: func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		// A nil *HostClient would make a log sink that is not nil.
		if host == nil {
			return pftfbridge.NewProviderServer(ctx, nil, info, meta)
		}
		return pftfbridge.NewProviderServer(ctx, host, info, meta)
	}}
}
