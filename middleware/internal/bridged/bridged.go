// Package bridged serves a provider that one of the bridge packages has prepared.
package bridged

import (
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/wrap/setup"
	"github.com/diffexplain/diffexplain/middleware"
)

// Provider is a bridged provider that is ready to be built. If its settings are enabled, it records its plans.
type Provider struct {
	Settings setup.Settings
	Factory  setup.Factory
}

// PassesThrough reports whether the bridge's own Main should run in place of ours.
func PassesThrough(options []middleware.Option) bool {
	settings := setup.Apply(setup.Settings{}, options)
	return !settings.Enabled() || setup.OnlyPrints()
}

// Main serves the provider, and exits on an error as the bridge does.
func (p Provider) Main(pkg string) {
	if err := middleware.Main(pkg, p.Factory, middleware.Option(p.Settings.AsOption())); err != nil {
		cmdutil.ExitError(err.Error())
	}
}

// Server builds the provider and wraps it.
func (p Provider) Server(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
	inner, wrapping, err := p.Settings.Build(host, p.Factory)
	if err != nil {
		return nil, err
	}
	return middleware.Wrap(inner, middleware.Option(wrapping)), nil
}
