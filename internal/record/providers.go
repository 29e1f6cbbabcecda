package record

import (
	"cmp"
	"encoding/base64"
	"encoding/json"

	"github.com/blang/semver"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Plugin is the program that serves a provider.
type Plugin struct {
	Name, Version string
	// Folder is where Pulumi said that it started the program from. Older CLIs do not say.
	Folder string
	// Attached is set when Pulumi started nothing, and connected to a process that was running.
	Attached bool
}

// Launch is how Pulumi started a provider's process.
type Launch struct {
	Plugin
	// Parameters is the logged request that makes the plugin into this provider, if it is a parameterized one.
	Parameters string
	Folders
}

// Folders are the project's and the program's. They are empty where no program ran.
type Folders struct{ Root, Program string }

// Instance is a provider with its settings, and all that is needed to start it again.
type Instance struct {
	URN string
	Launch
	// Configure is nil if Pulumi sent none.
	Configure *Call
	// MapsVariables is set when the option envVarMappings gives its process other variables than Pulumi has.
	MapsVariables bool

	// isInherited is set while Configure is from before the program checked the settings. Pulumi keeps that process,
	// and sends no other Configure, if they are as state has them.
	isInherited bool
}

// Providers knows the providers' instances, and which one each resource has. The log does not say which process
// answered a call, so this goes by the order in which Pulumi starts one: Handshake, GetPluginInfo, Parameterize, and
// then CheckConfig or, for a provider that state records, Configure.
type Providers struct {
	byURN map[string]*Instance
	// of holds each resource's provider, or "" for the default one.
	of map[string]string

	// By plugin: the latest process, its newest version, and the instance that a Configure without a URN is for.
	starting       map[string]Plugin
	pluginVersions map[string]string
	checked        map[string]*Instance

	// By package: its version, its latest parameters, and its default instance.
	versions   map[string]string
	parameters map[string]string
	defaults   map[string]*Instance

	// By provider: the IDs that it was configured with, whether it has envVarMappings, and a change of its parameters.
	ids           map[string][]string
	mapsVariables map[string]bool
	upgrades      map[string]*evidence.Upgrade

	// folders is by project.
	folders map[string]Folders
}

func newProviders() *Providers {
	return &Providers{
		byURN: map[string]*Instance{}, of: map[string]string{},
		starting: map[string]Plugin{}, pluginVersions: map[string]string{}, checked: map[string]*Instance{},
		versions: map[string]string{}, parameters: map[string]string{}, defaults: map[string]*Instance{},
		ids: map[string][]string{}, mapsVariables: map[string]bool{}, upgrades: map[string]*evidence.Upgrade{},
		folders: map[string]Folders{},
	}
}

// Serving returns a resource's instance, or nil if the log has none of its package.
func (p *Providers) Serving(urn string) *Instance {
	return cmp.Or(p.byURN[urn], p.byURN[p.of[urn]], p.defaults[urns.Package(urn)])
}

// MayServe is false if a resource is known to belong to another provider.
func (p *Providers) MayServe(provider, urn string) bool {
	own, isKnown := p.of[urn]
	isDefault := own == "" && urns.IsDefaultProvider(provider)
	return !isKnown || own == provider || isDefault
}

// NotServing returns the providers that a resource is known not to belong to.
func (p *Providers) NotServing(urn string) (providers []string) {
	for provider := range p.byURN {
		if !p.MayServe(provider, urn) {
			providers = append(providers, provider)
		}
	}
	return providers
}

// UpgradeOf returns the change in the parameters of a resource's provider, or nil.
func (p *Providers) UpgradeOf(urn string) *evidence.Upgrade { return p.upgrades[p.of[urn]] }

// Version returns that of a package, or "".
func (p *Providers) Version(name string) string { return p.versions[name] }

// PluginVersion returns the newest version of a plugin that Pulumi started, or "".
func (p *Providers) PluginVersion(name string) string { return p.pluginVersions[name] }

// FoldersOf is empty for a project whose program did not run.
func (p *Providers) FoldersOf(project string) Folders { return p.folders[project] }

// follow reads a call that has ended.
func (p *Providers) follow(call *Call, entry *grpclog.Entry) {
	switch call.RPC {
	case "Handshake":
		folder := fieldsOf[*pulumirpc.ProviderHandshakeRequest](call.Request).GetProgramDirectory()
		p.starting[call.Plugin] = Plugin{Folder: folder, Attached: folder == ""}
	case "GetPluginInfo":
		p.readVersion(call.Plugin, fieldsOf[*pulumirpc.PluginInfo](call.Response).GetVersion())
	case "Parameterize":
		became := fieldsOf[*pulumirpc.ParameterizeResponse](call.Response)
		p.parameters[became.GetName()] = string(entry.Request)
		p.versions[became.GetName()] = became.GetVersion()
	case "CheckConfig", "CheckConfig2":
		p.checked[call.Plugin] = p.add(call.URN, call.Plugin)
	case "Configure":
		p.readConfigure(call)
	}
	if call.URN != "" {
		name := urns.Package(call.URN)
		p.versions[name] = cmp.Or(p.versions[name], p.pluginVersions[call.Plugin])
	}
}

// readVersion keeps the newest of a plugin's versions. During an upgrade Pulumi starts state's version too, and the
// log does not say which of them answers a call. For a downgrade this is the wrong one.
func (p *Providers) readVersion(plugin, version string) {
	started := p.starting[plugin]
	started.Version = version
	p.starting[plugin] = started

	kept, err := semver.ParseTolerant(p.pluginVersions[plugin])
	other, _ := semver.ParseTolerant(version) // What is no version is not newer.
	if err != nil || other.GT(kept) {
		p.pluginVersions[plugin] = version
	}
}

func (p *Providers) readConfigure(call *Call) {
	own := p.checked[call.Plugin]
	if call.URN != "" {
		p.ids[call.URN] = append(p.ids[call.URN], call.ID())
		own = p.byURN[call.URN]
		if own == nil {
			own = p.add(call.URN, call.Plugin)
		}
	}
	if own == nil || call.Err != nil {
		return
	}
	// A later one is for the version that state records, which deletes what is left.
	if own.Configure == nil || own.isInherited {
		own.Configure, own.isInherited = call, false
	}
}

func (p *Providers) add(urn, plugin string) *Instance {
	name := urns.Package(urn)
	own := &Instance{URN: urn, Launch: Launch{Plugin: p.starting[plugin]}}
	own.Name = plugin
	own.Folders = p.folders[urns.StackOf(urn).Project]
	own.MapsVariables = p.mapsVariables[urn]
	if plugin != name {
		own.Parameters = p.parameters[name]
	}
	if before := p.byURN[urn]; before != nil {
		own.Configure, own.isInherited = before.Configure, true
	}
	if p.becomesDefault(urn, plugin) {
		p.defaults[name] = own
	}
	p.byURN[urn] = own
	return own
}

// becomesDefault prefers the program's default provider, which is checked, to the one that state records, which is not.
func (p *Providers) becomesDefault(urn, plugin string) bool {
	known := p.defaults[urns.Package(urn)]
	if known == nil || known.URN == urn {
		return true
	}
	isKnownTheProgramsDefault := urns.IsDefaultProvider(known.URN) && known == p.checked[plugin]
	return urns.IsDefaultProvider(urn) && !isKnownTheProgramsDefault
}

// noteFolders also updates the instances that there are. Pulumi starts those of state before the program.
func (p *Providers) noteFolders(project string, folders Folders) {
	p.folders[project] = folders
	for urn, own := range p.byURN {
		if urns.StackOf(urn).Project == project {
			own.Folders = folders
		}
	}
}

func (p *Providers) noteVariables(urn string) {
	p.mapsVariables[urn] = true
	if own := p.byURN[urn]; own != nil {
		own.MapsVariables = true
	}
}

// readRegistration takes a request that has no answer yet, and so no URN.
func (p *Providers) readRegistration(request *pulumirpc.RegisterResourceRequest) {
	if !pulumi.URN(request.GetParent()).IsValid() {
		return
	}
	stack := urns.StackOf(request.GetParent())
	urn := urns.New(stack.Name, stack.Project, request.GetParent(), request.GetType(), request.GetName())
	p.of[urn] = urns.OfReference(request.GetProvider())
	if len(request.GetEnvVarMappings()) > 0 {
		p.noteVariables(urn)
	}
}

// providerInputs is the part of a provider's inputs that matters here. The engine keeps Internal to itself, and shows
// it only in events.
type providerInputs struct {
	Version  string `json:"version"`
	Internal struct {
		Version          string         `json:"version"`
		Parameterization string         `json:"parameterization"`
		EnvVarMappings   map[string]any `json:"envVarMappings"`
	} `json:"__internal"`
}

// providerInputsOf returns nil for a side of a step that has none.
func providerInputsOf(state *StepState) *providerInputs {
	if state == nil || state.Inputs == "" {
		return nil
	}
	inputs := &providerInputs{}
	_ = json.Unmarshal([]byte(state.Inputs), inputs) // A field of another type stays empty.
	return inputs
}

func (p *Providers) readStep(step *Step) {
	if !urns.IsProvider(step.URN) {
		if step.New != nil && step.New.Provider != "" {
			p.of[step.URN] = urns.OfReference(step.New.Provider)
		}
		return
	}
	old, now := providerInputsOf(step.Old), providerInputsOf(step.New)
	if now != nil && len(now.Internal.EnvVarMappings) > 0 {
		p.noteVariables(step.URN)
	}
	if old == nil || now == nil {
		return
	}
	if old.Internal.Parameterization != now.Internal.Parameterization || old.Internal.Version != now.Internal.Version {
		p.upgrades[step.URN] = &evidence.Upgrade{From: old.packageVersion(), To: now.packageVersion()}
	}
}

// packageVersion prefers the Terraform provider's version in the dynamic provider's parameters. A language host may
// put the plugin's own among the inputs.
func (inputs *providerInputs) packageVersion() string {
	var parameters struct{ Remote struct{ Version string } }
	// Other parameters name no version.
	text, _ := base64.StdEncoding.DecodeString(inputs.Internal.Parameterization)
	_ = json.Unmarshal(text, &parameters)
	return cmp.Or(plaintext.Version(parameters.Remote.Version), plaintext.Version(inputs.Version))
}
