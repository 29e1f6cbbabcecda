package pfbridge

import (
	"context"
	"reflect"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf"
	pftfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence/terraform/framework"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/sdkv2"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/tfschema"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
	"github.com/diffexplain/diffexplain/middleware"
	"github.com/diffexplain/diffexplain/middleware/internal/bridged"
)

// MainWithMuxer replaces tfbridge.MainWithMuxer, and simply calls it if nothing asks for output.
func MainWithMuxer(ctx context.Context, pkg string, info tfbridge.ProviderInfo, schema []byte, options ...middleware.Option) {
	// The bridge refuses MuxWith here, in its own words.
	if bridged.PassesThrough(options) || len(info.MuxWith) > 0 {
		pftfbridge.MainWithMuxer(ctx, pkg, info, schema)
		return
	}
	prepareMuxed(ctx, pkg, info, schema, options).Main(pkg)
}

// NewMuxedServer builds the server that [MainWithMuxer] serves, for a test or a host of one's own. The host
// may be nil. If nothing asks for output it returns the bridge's own server.
func NewMuxedServer(
	ctx context.Context, host *provider.HostClient, pkg string, info tfbridge.ProviderInfo, schema []byte,
	options ...middleware.Option,
) (pulumirpc.ResourceProviderServer, error) {
	return prepareMuxed(ctx, pkg, info, schema, options).Server(host)
}

func prepareMuxed(ctx context.Context, pkg string, info tfbridge.ProviderInfo, schema []byte, options []middleware.Option) bridged.Provider {
	settings := setup.Apply(setup.Settings{Name: pkg, Version: info.Version}, options)
	plain := info
	if settings.Enabled() {
		if decorated, parts, ok := decorateMux(info.P); ok {
			info.P = decorated
			settings.Schema = tfschema.Source(&plain, sdkAmong(parts))
			settings.Types = tfschema.Types(&plain)
		} else {
			settings.Notice = setup.Degraded
		}
	}
	return bridged.Provider{Settings: settings, Factory: pftfbridge.MakeMuxedServer(ctx, pkg, info, schema)}
}

// decorateMux returns a copy of the mux with each of its parts decorated, and the parts as they were. The
// bridge asserts the mux's concrete type, which is internal, so it cannot be wrapped and is reached by reflection.
func decorateMux(mux shim.Provider) (decorated shim.Provider, parts []shim.Provider, ok bool) {
	original := reflect.ValueOf(mux)
	if original.Kind() != reflect.Pointer || original.Elem().Kind() != reflect.Struct {
		return nil, nil, false
	}
	clone := reflect.New(original.Type().Elem())
	clone.Elem().Set(original.Elem())
	field := clone.Elem().FieldByName("MuxedProviders")
	if !field.IsValid() {
		return nil, nil, false
	}
	parts, ok = reflect.TypeAssert[[]shim.Provider](field)
	if !ok {
		return nil, nil, false
	}
	replacements := make([]shim.Provider, len(parts))
	for i, part := range parts {
		if inner, isFramework := part.(pf.ShimProvider); isFramework {
			replacements[i] = framework.Decorate(inner)
		} else {
			replacements[i], _ = sdkv2.Decorate(part)
		}
	}
	field.Set(reflect.ValueOf(replacements))
	decorated, ok = reflect.TypeAssert[shim.Provider](clone)
	return decorated, parts, ok
}

// sdkAmong follows the mux, in which the first part that has a resource serves it.
func sdkAmong(parts []shim.Provider) func(terraformType string) tfschema.SDK {
	sdks := make([]func(string) tfschema.SDK, len(parts))
	for i, part := range parts {
		if inner, isFramework := part.(pf.ShimProvider); isFramework {
			sdks[i] = framework.SDK(inner)
		} else {
			sdks[i] = tfschema.SDKv2(part)
		}
	}
	return func(terraformType string) tfschema.SDK {
		for i, part := range parts {
			if _, serves := part.ResourcesMap().GetOk(terraformType); serves {
				return sdks[i](terraformType)
			}
		}
		return tfschema.SDK{}
	}
}
