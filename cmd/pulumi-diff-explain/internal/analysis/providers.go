package analysis

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/blang/semver"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// Plugin is the program that serves a provider.
type Plugin struct {
	Name, Version string
	// Folder is where Pulumi said that it started the program from. Older CLIs do not say.
	Folder string
	// Attached is set when Pulumi started nothing, and connected to a process that was running.
	Attached bool
}

// Provider is what a log says about one provider.
type Provider struct {
	Plugin  Plugin
	Version string
	// Parameters makes the plugin into this provider, if it is a parameterized one.
	Parameters *pulumirpc.ParameterizeRequest
	// HasNotes is set when it has a note or an import, about which a mapping could say more.
	HasNotes bool

	// wrapped is set when the provider explains all its resources itself.
	wrapped   bool
	explainer *explain.Explainer
}

func (a *Analysis) provider(name string) *Provider {
	if a.Providers[name] == nil {
		a.Providers[name] = &Provider{Plugin: Plugin{Name: name}, explainer: a.newExplainer()}
	}
	return a.Providers[name]
}

func (a *Analysis) newExplainer() *explain.Explainer {
	return explain.New(explain.Options{Standing: a.options.Standing})
}

func (a *Analysis) readCall(ctx context.Context, entry *grpclog.Entry) error {
	a.Seen.Calls++
	urn := entry.URN()
	if entry.Started() {
		a.calls.start(entry, urn)
		a.learnOfPlugin(entry)
		return nil
	}
	a.calls.end(entry, urn)
	rpc, _ := entry.ProviderRPC()
	switch rpc {
	case "Create":
		a.resource(urn).created = true
		delete(a.Seen.Deleted, urn)
	case "Delete":
		if known := a.resources[urn]; (known == nil || !known.created) && len(entry.Errors) == 0 {
			a.Seen.Deleted[urn] = true
		}
	}
	provider := a.provider(urns.Package(urn))
	if urn != "" && entry.Metadata.Name != "" {
		provider.Plugin = a.plugins[entry.Metadata.Name]
		provider.Plugin.Name, provider.Version = entry.Metadata.Name, cmp.Or(provider.Version, provider.Plugin.Version)
	}
	if urn != "" {
		a.tape.record(urn, entry)
		a.waiting.keep(urn, entry)
	}
	defer func() {
		switch known := a.resources[urn]; {
		case known != nil && rpc == "Read" && known.hasKeys:
			known.read = entry
		case known != nil && rpc == "Diff":
			if known.answer = entry.Response; known.firstAnswer == nil {
				known.firstAnswer = entry.Response
			}
		}
	}()
	// Decoding is most of the work, and a wrapped provider has done it already.
	if urn != "" && a.isWrapped(urn) && len(entry.Errors) == 0 && !mayReject(entry) {
		return nil
	}
	return a.explainCall(ctx, entry)
}

// learnOfPlugin reads the first call that Pulumi makes to a plugin.
func (a *Analysis) learnOfPlugin(entry *grpclog.Entry) {
	if rpc, _ := entry.ProviderRPC(); rpc == "Handshake" {
		folder := entry.Fields().Text("programDirectory")
		a.starting[entry.Metadata.Name] = Plugin{Folder: folder, Attached: folder == ""}
		if _, known := a.plugins[entry.Metadata.Name]; !known {
			a.plugins[entry.Metadata.Name] = a.starting[entry.Metadata.Name]
		}
	}
}

// learnOfVersion keeps the newest of a plugin's versions. During an upgrade Pulumi starts state's version too, and the
// log does not say which of them answers a call. For a downgrade this is the wrong one.
func (a *Analysis) learnOfVersion(name, version string) {
	started := a.starting[name]
	started.Version = version
	kept, err := semver.ParseTolerant(a.plugins[name].Version)
	if other, _ := semver.ParseTolerant(version); err != nil || other.GT(kept) {
		a.plugins[name] = started
	}
}

func (a *Analysis) explainCall(ctx context.Context, entry *grpclog.Entry) error {
	call, err := entry.Call(&a.bags)
	if call == nil {
		return err
	}
	switch response := call.Response.(type) {
	case *pulumirpc.PluginInfo:
		a.learnOfVersion(entry.Metadata.Name, response.GetVersion())
	case *pulumirpc.ParameterizeResponse:
		provider := a.provider(response.GetName())
		provider.Version = response.GetVersion()
		provider.Parameters, _ = call.Request.(*pulumirpc.ParameterizeRequest)
	}
	urn := urns.Of(call.Request)
	provider := a.provider(urns.Package(urn))
	ctx, release := evidence.NewContext(ctx, &evidence.Recorder{
		Schema:     a.options.Schema,
		Shelf:      a.shelf,
		History:    func() *evidence.History { return a.historyOf(urn) },
		IsServedBy: func(instance string) bool { return a.instances.mayServe(instance, urn) },
	})
	defer release()
	result := provider.explainer.Observe(ctx, *call)
	if result.Operation == explain.OperationImport {
		provider.HasNotes = provider.HasNotes || !a.isWrapped(urn)
		a.tape.hold(urn)
	}
	for _, note := range result.Notes {
		note.Provider = cmp.Or(note.Provider, entry.Metadata.Name)
		if line := report.NewLine(note, provider.Version); !a.isWrapped(urn) && urn != "" {
			a.add(line)
		} else if note.Effect == explain.EffectError {
			a.calls.failed = append(a.calls.failed, line)
		}
	}
	if response, _ := call.Response.(*pulumirpc.CheckResponse); len(response.GetFailures()) > 0 {
		a.rejected(urn, *call, result.Operation)
	}
	return nil
}

// readAnswer returns what a Diff answered, or nil if there was none or it left that to the engine.
func readAnswer(logged json.RawMessage) *lineage.Answer {
	var response pulumirpc.DiffResponse
	if (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(logged, &response) != nil || response.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		return nil
	}
	answer := lineage.ReadAnswer(&response)
	return &answer
}
