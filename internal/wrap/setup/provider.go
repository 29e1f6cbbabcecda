package setup

import (
	"errors"
	"flag"
	"io"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/wrap/hostfilter"
)

// Degraded is the notice for a bridge whose internals are not as expected.
const Degraded = "This version of the bridge does not show its plans as expected, so the notes may be less certain."

// Factory builds a provider's server, as provider.Main expects.
type Factory = func(*provider.HostClient) (pulumirpc.ResourceProviderServer, error)

// Build builds the provider, and returns it with the option that wraps it. Under prove the provider gets its
// engine connection through a filter, which has to be there first.
func (s Settings) Build(host *provider.HostClient, factory Factory) (pulumirpc.ResourceProviderServer, Option, error) {
	if s.Host == nil {
		s.Host = host
	}
	if s.Enabled() && s.Mode().Prove {
		s.Filter = &hostfilter.Filter{}
	}
	server, err := factory(s.Filter.Host(host))
	return server, s.AsOption(), err
}

// AsOption returns the option that replaces all settings with these.
func (s Settings) AsOption() Option { return NewOption(func(target *Settings) { *target = s }) }

// OnlyPrints reports whether the command line asks a bridged provider to print something and exit.
// It parses exactly as the bridge does, which stops at the first flag that it does not know.
func OnlyPrints() bool {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	info := flags.Bool("get-provider-info", false, "")
	version := flags.Bool("version", false, "")
	return errors.Is(flags.Parse(os.Args[1:]), flag.ErrHelp) || *info || *version
}
