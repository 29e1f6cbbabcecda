// Package analysis explains a recorded run: it replays the providers' calls to [explain], and adds the causes
// that only the engine's side of the log shows.
package analysis

import (
	"cmp"
	"context"
	"io"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// inFlight is how many resources' inputs wait for their registration to be logged. Pulumi works on far fewer
// at once; only a log without registrations reaches it.
const inFlight = 2048

// Provider is what a log says about one provider.
type Provider struct {
	// Plugin is the program that serves it, and PluginVersion that program's version.
	Plugin, PluginVersion string
	Version               string
	// Parameters makes the plugin into this provider, if it is a parameterized one.
	Parameters *pulumirpc.ParameterizeRequest
	// Wrapped is set when the provider explained itself.
	Wrapped bool
	// Imports is set when it imported something, which only a mapping can say more about.
	Imports bool

	explainer *explain.Explainer
}

// Analysis gathers the notes of one log.
type Analysis struct {
	// Standing asks also for standing notes.
	Standing bool
	// Schema returns the schema for a type token, or nil. It may itself be nil.
	Schema func(token string) *evidence.Schema

	// Providers are by package name.
	Providers map[string]*Provider
	// Calls counts the provider calls read, and Reported the report lines.
	Calls, Reported int

	lines     []report.Line
	resources map[string]*resource
	// secrets holds the secret paths of each resource by type and name, as a failed registration has no URN.
	secrets        map[[2]string][]evidence.Path
	checked        map[string]*structpb.Struct
	pluginVersions map[string]string
}

// resource is what the engine's side says about a resource that has something to explain.
type resource struct {
	created          bool
	dependencies     map[string]dependency
	replaceOnChanges []string
	step             *step
}

// New returns an analysis that has read nothing.
func New(standing bool, schema func(token string) *evidence.Schema) *Analysis {
	return &Analysis{
		Standing: standing, Schema: schema, Providers: map[string]*Provider{},
		resources: map[string]*resource{}, secrets: map[[2]string][]evidence.Path{},
		checked: map[string]*structpb.Struct{}, pluginVersions: map[string]string{},
	}
}

func (a *Analysis) provider(name string) *Provider {
	if a.Providers[name] == nil {
		a.Providers[name] = &Provider{Plugin: name, explainer: explain.New(explain.Options{Standing: a.Standing})}
	}
	return a.Providers[name]
}

func (a *Analysis) resource(urn string) *resource {
	if a.resources[urn] == nil {
		a.resources[urn] = &resource{}
	}
	return a.resources[urn]
}

func (a *Analysis) add(line report.Line) {
	if a.Standing || !line.Standing {
		a.lines = append(a.lines, line)
		a.resource(line.URN)
	}
}

// ReadLog reads a gRPC log or a report. After an error the notes up to that place are kept.
func (a *Analysis) ReadLog(ctx context.Context, input io.Reader) error {
	ctx, release := evidence.NewContext(ctx, &evidence.Recorder{Schema: a.Schema})
	defer release()
	for entry, err := range grpclog.Entries(input) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := a.read(ctx, entry); err != nil {
			return &grpclog.Error{Line: entry.StartLine, Cause: err}
		}
	}
	return nil
}

func (a *Analysis) read(ctx context.Context, entry *grpclog.Entry) error {
	if entry.Method == pulumirpc.ResourceMonitor_RegisterResource_FullMethodName {
		return a.register(entry)
	}
	if entry.Method == "" && (entry.Version != 0 || entry.Cause != "") {
		return a.readReportLine(entry.Line)
	}
	if _, isProviders := entry.ProviderRPC(); !isProviders {
		return nil
	}
	a.Calls++
	call, err := entry.Call()
	if call != nil {
		a.observe(ctx, *call, entry.Metadata.Name)
	}
	return err
}

func (a *Analysis) readReportLine(line report.Line) error {
	if err := line.Validate(); err != nil {
		return err
	}
	a.Reported++
	provider := a.provider(urns.Package(line.URN))
	provider.Version = line.ProviderVersion
	// A line without a cause is how a wrapped provider announces itself to the run command.
	if provider.Wrapped = provider.Wrapped || line.Cause == ""; line.Cause != "" {
		a.lines = append(a.lines, line)
		a.resource(line.URN)
	}
	return nil
}

func (a *Analysis) observe(ctx context.Context, call explain.Call, plugin string) {
	switch response := call.Response.(type) {
	case *pulumirpc.PluginInfo:
		a.pluginVersions[plugin] = response.GetVersion()
	case *pulumirpc.ParameterizeResponse:
		provider := a.provider(response.GetName())
		provider.Version = response.GetVersion()
		provider.Parameters, _ = call.Request.(*pulumirpc.ParameterizeRequest)
	}
	request, ok := call.Request.(interface{ GetUrn() string })
	if !ok {
		return
	}
	urn := request.GetUrn()
	provider := a.provider(urns.Package(urn))
	if plugin != "" {
		provider.Plugin, provider.PluginVersion = plugin, a.pluginVersions[plugin]
	}
	if provider.Version == "" {
		provider.Version = provider.PluginVersion
	}
	switch request := request.(type) {
	case *pulumirpc.CheckRequest:
		if len(a.checked) >= inFlight {
			clear(a.checked)
		}
		if len(request.GetOlds().GetFields()) > 0 {
			a.checked[urn] = request.GetNews()
		}
	case *pulumirpc.CreateRequest:
		a.resource(urn).created = true
	}
	if provider.Wrapped {
		return
	}
	result := provider.explainer.Observe(ctx, call)
	provider.Imports = provider.Imports || result.Operation == explain.OperationImport
	for _, note := range result.Notes {
		a.add(report.NewLine(note, provider.Version))
	}
}

// Finish returns every note, roots first. Call it once, after everything is read.
func (a *Analysis) Finish() []report.Line {
	a.applyReplaceOnChanges()
	a.explainSteps()
	a.concealSecrets()
	a.linkDependencies()
	if a.Calls > 0 {
		a.dropRepeats()
	}
	slices.SortStableFunc(a.lines, func(x, y report.Line) int { return rank(x.Note) - rank(y.Note) })
	return a.lines
}

// dropRepeats leaves one note for what the preview and the update of one run both found.
func (a *Analysis) dropRepeats() {
	seen := map[[6]string]bool{}
	a.lines = slices.DeleteFunc(a.lines, func(line report.Line) bool {
		key := [...]string{line.URN, string(line.Operation), line.Path, string(line.Cause), line.Detail, string(line.Effect)}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func rank(note explain.Note) int {
	effects := []explain.Effect{explain.EffectError, explain.EffectReplace, explain.EffectUpdate, explain.EffectNone}
	rank := slices.Index(effects, note.Effect)
	if note.Role == explain.RoleKnockOn {
		rank += len(effects)
	}
	return rank
}

// engineNote starts a note on a cause that no provider sees.
func (a *Analysis) engineNote(urn string, cause explain.Cause, effect explain.Effect, message string) report.Line {
	name := urns.Package(urn)
	return report.NewLine(explain.Note{
		Provider: name, Evidence: explain.EvidenceEngine, URN: urn, RPC: "RegisterResource", Operation: explain.OperationUpdate,
		Cause: cause, Role: explain.RoleRoot, Effect: effect, Certainty: explain.Observed, Recurs: explain.RecursNo, Message: message,
	}, a.provider(name).Version)
}

// Lines returns the notes so far.
func (a *Analysis) Lines() []report.Line { return a.lines }
