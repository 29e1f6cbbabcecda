package intercept

import (
	"errors"
	"flag"
	"io"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/explain"
)

// Factory builds a provider's server, as provider.Main expects.
type Factory = func(*provider.HostClient) (pulumirpc.ResourceProviderServer, error)

// NewServer builds the provider and wraps it. The settings must be [Settings.Enabled].
func NewServer(settings Settings, host *provider.HostClient, factory Factory) (pulumirpc.ResourceProviderServer, error) {
	if settings.Host == nil {
		settings.Host = host
	}
	i := New(settings)
	inner, err := factory(i.filteredHost(host))
	if err != nil {
		return nil, err
	}
	return &server{inner, i}, nil
}

// Wrap wraps a provider that is already built. The settings must be [Settings.Enabled].
func Wrap(settings Settings, inner pulumirpc.ResourceProviderServer) pulumirpc.ResourceProviderServer {
	return &server{inner, New(settings)}
}

// Listen returns a server for the same provider that sends its notes to onNotes and nowhere else.
// If the provider is wrapped, its evidence is kept.
func Listen(inner pulumirpc.ResourceProviderServer, onNotes func([]explain.Note)) pulumirpc.ResourceProviderServer {
	settings := Settings{Isolated: true, OnNotes: onNotes}
	if wrapped, ok := inner.(*server); ok {
		inner, settings.Name, settings.Schema = wrapped.ResourceProviderServer, wrapped.interceptor.settings.Name, wrapped.interceptor.settings.Schema
	}
	return Wrap(settings, inner)
}

// Serve is provider.Main for a factory whose server may be wrapped: it flushes the spans before returning.
func Serve(name string, factory Factory) error {
	var built pulumirpc.ResourceProviderServer
	err := provider.Main(name, func(host *provider.HostClient) (_ pulumirpc.ResourceProviderServer, err error) {
		built, err = factory(host)
		return built, err
	})
	if wrapped, ok := built.(*server); ok {
		wrapped.interceptor.Flush()
	}
	return err
}

// OnlyPrints reports whether the command line asks a bridged provider to print something and exit.
// It parses exactly as the bridge does, which stops at the first flag that it does not know.
func OnlyPrints() bool {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	info, version := flags.Bool("get-provider-info", false, ""), flags.Bool("version", false, "")
	return errors.Is(flags.Parse(os.Args[1:]), flag.ErrHelp) || *info || *version
}

// filteredHost returns the engine connection to give to the provider: under prove, one through the filter.
func (i *Interceptor) filteredHost(host *provider.HostClient) *provider.HostClient {
	if address, ok := i.relay(host); ok {
		if filtered, err := provider.NewHostClient(address); err == nil {
			return filtered
		}
	}
	return host
}

// filteredAttach does the same for a provider that is told of its engine later.
func (i *Interceptor) filteredAttach(request *pulumirpc.PluginAttach) *pulumirpc.PluginAttach {
	if i.engine.filter == nil {
		return request
	}
	host, _ := provider.NewHostClient(request.GetAddress()) // The provider reports a bad address itself.
	if address, ok := i.relay(host); ok {
		request = proto.CloneOf(request)
		request.Address = address
	}
	return request
}

func (i *Interceptor) relay(host *provider.HostClient) (address string, ok bool) {
	if i.engine.filter == nil || host == nil {
		return "", false
	}
	address, err := i.engine.filter.Relay(host.EngineConn())
	return address, err == nil
}
