package analysis

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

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

// Instance is a provider with its settings.
type Instance struct {
	Package, Stack string
	Launch
	// Configure is the logged request, or nil if Pulumi sent none.
	Configure json.RawMessage
	// MapsVariables is set when the option envVarMappings gives its process other variables than Pulumi has.
	MapsVariables bool
}

type instance struct {
	urn       string
	launch    Launch
	configure json.RawMessage
	// inherited is set while configure is from before the program checked the settings. Pulumi keeps that process,
	// and sends no other Configure, if they are as state has them.
	inherited bool
	schemas   Schemas
}

// instances knows the providers' instances, and which one each resource has. The log does not say which process
// answered a call, so this goes by the order in which Pulumi starts one: Handshake, GetPluginInfo, Parameterize, and
// then CheckConfig or, for a provider that state records, Configure.
type instances struct {
	// watch is set when it matters which instance a resource has.
	watch bool
	// of holds a provider's URN, or "" for the default one.
	of    map[string]string
	byURN map[string]*instance
	// starting is by plugin, and parameters and defaults are by package. Each has the latest.
	starting   map[string]Plugin
	parameters map[string]string
	defaults   map[string]*instance
	// checked is, by plugin, the instance that a Configure without a URN is for.
	checked map[string]*instance
	// ids holds the IDs with which each provider was configured.
	ids map[string][]string
	// folders is by project.
	folders map[string]Folders
	// mapping holds the providers that have envVarMappings, and upgrades those whose parameters change.
	mapping  map[string]bool
	upgrades map[string]*evidence.Upgrade
}

func newInstances(watch bool) instances {
	return instances{
		watch: watch, of: map[string]string{}, byURN: map[string]*instance{}, starting: map[string]Plugin{}, parameters: map[string]string{},
		defaults: map[string]*instance{}, checked: map[string]*instance{}, folders: map[string]Folders{},
		ids: map[string][]string{}, mapping: map[string]bool{}, upgrades: map[string]*evidence.Upgrade{},
	}
}

func isDefault(provider string) bool { return strings.HasPrefix(urns.Name(provider)+"_", "default_") }

// follow reads a provider's call that has ended.
func (all *instances) follow(rpc string, entry *grpclog.Entry) {
	plugin := entry.Metadata.Name
	switch rpc {
	case "Handshake":
		folder := entry.Fields().Text("programDirectory")
		all.starting[plugin] = Plugin{Folder: folder, Attached: folder == ""}
	case "GetPluginInfo":
		started := all.starting[plugin]
		started.Version = entry.Answer().Text("version")
		all.starting[plugin] = started
	case "Parameterize":
		all.parameters[entry.Answer().Text("name")] = string(entry.Request)
	case "CheckConfig", "CheckConfig2":
		all.checked[plugin] = all.add(entry.URN(), plugin)
	case "Configure":
		own := all.checked[plugin]
		if urn := entry.URN(); urn != "" {
			all.ids[urn] = append(all.ids[urn], entry.Fields().Text("id"))
			own = all.byURN[urn]
			if own == nil {
				own = all.add(urn, plugin)
			}
		}
		// A later one is for the version that state records, which deletes what is left.
		if own != nil && (own.configure == nil || own.inherited) && len(entry.Errors) == 0 {
			own.configure, own.inherited = entry.Request, false
		}
	}
}

func (all *instances) add(urn, plugin string) *instance {
	name := urns.Package(urn)
	own := &instance{urn: urn, launch: Launch{Plugin: all.starting[plugin], Parameters: all.parameters[name]}}
	own.launch.Name = plugin
	if plugin == name {
		own.launch.Parameters = ""
	}
	if before := all.byURN[urn]; before != nil {
		own.configure, own.inherited = before.configure, true
	}
	// The program's default provider is checked, and the one that state records is not.
	known := all.defaults[name]
	if known == nil || known.urn == urn || isDefault(urn) && (!isDefault(known.urn) || known != all.checked[plugin]) {
		all.defaults[name] = own
	}
	all.byURN[urn] = own
	return own
}

// register reads the start of a registration, which has no URN yet.
func (all *instances) register(entry *grpclog.Entry) {
	if !all.watch {
		return
	}
	fields := entry.Fields()
	if parent := pulumi.URN(fields.Text("parent")); parent.IsValid() {
		urn := urns.New(parent.Stack().String(), parent.Project().String(), string(parent), fields.Text("type"), fields.Text("name"))
		all.of[urn] = providerURN(fields.Text("provider"))
		if len(fields["envVarMappings"]) > len("{}") {
			all.mapping[urn] = true
		}
	}
}

// readProgram reads where the program runs.
func (all *instances) readProgram(request grpclog.Object) {
	info, _ := grpclog.Split(request["info"])
	all.folders[request.Text("project")] = Folders{info.Text("rootDirectory"), request.Text("pwd")}
}

// readProviderStep reads what the engine keeps to itself among a provider's inputs, and shows only in events.
func (all *instances) readProviderStep(urn string, oldInputs, newInputs json.RawMessage) {
	old, _ := grpclog.Split(oldInputs)
	inputs, _ := grpclog.Split(newInputs)
	oldInternal, _ := grpclog.Split(old["__internal"])
	internal, _ := grpclog.Split(inputs["__internal"])
	if len(internal["envVarMappings"]) > len("{}") {
		all.mapping[urn] = true
	}
	if old == nil || inputs == nil {
		return
	}
	if oldInternal.Text("parameterization") != internal.Text("parameterization") || oldInternal.Text("version") != internal.Text("version") {
		all.upgrades[urn] = &evidence.Upgrade{From: packageVersion(old, oldInternal), To: packageVersion(inputs, internal)}
	}
}

// packageVersion prefers the Terraform provider's version in the dynamic provider's parameters. A language host may
// put the plugin's own among the inputs.
func packageVersion(inputs, internal grpclog.Object) string {
	text, _ := base64.StdEncoding.DecodeString(internal.Text("parameterization")) // Other parameters name no version.
	parameters, _ := grpclog.Split(text)
	remote, _ := grpclog.Split(parameters["remote"])
	return cmp.Or(plaintext.Version(remote.Text("version")), plaintext.Version(inputs.Text("version")))
}

func (all *instances) mayServe(provider, urn string) bool {
	own, known := all.of[urn]
	return !known || own == provider || own == "" && isDefault(provider)
}

// serving returns a resource's instance, or nil if the log has none of its package.
func (all *instances) serving(urn string) *instance {
	return cmp.Or(all.byURN[urn], all.byURN[all.of[urn]], all.defaults[urns.Package(urn)])
}

// describe gives all that is needed to start an instance again.
func (all *instances) describe(own *instance) Instance {
	described := Instance{Package: urns.Package(own.urn), Launch: own.launch, Configure: own.configure, MapsVariables: all.mapping[own.urn]}
	if urn := pulumi.URN(own.urn); urn.IsValid() {
		described.Stack = urn.Stack().String()
		described.Folders = all.folders[urn.Project().String()]
	}
	return described
}
