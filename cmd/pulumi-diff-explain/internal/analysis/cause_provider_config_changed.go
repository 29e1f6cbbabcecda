package analysis

import (
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// instances knows which instance of its provider each resource has. The log does not say which one answered a call.
type instances struct {
	// watch is set once some provider's settings have changed. That comes before any of its resources.
	watch bool
	// of holds a provider's URN, or "" for the default one.
	of map[string]string
}

// register reads the start of a registration, which has no URN yet.
func (all *instances) register(entry *grpclog.Entry) {
	if !all.watch {
		return
	}
	fields := entry.Fields()
	if parent := pulumi.URN(fields.Text("parent")); parent.IsValid() {
		all.of[urns.New(parent.Stack().String(), parent.Project().String(), string(parent), fields.Text("type"), fields.Text("name"))] = providerURN(fields.Text("provider"))
	}
}

func (all *instances) mayServe(instance, urn string) bool {
	own, known := all.of[urn]
	return !known || own == instance || own == "" && strings.HasPrefix(urns.Name(instance), "default")
}

// linkSettings makes each path that a provider's setting has reached a knock-on of that provider.
func (a *Analysis) linkSettings() {
	changed := map[string][]*report.Line{}
	for _, line := range a.lines {
		if line.RPC == "DiffConfig" && line.Cause == explain.ProviderConfigChanged {
			changed[urns.Package(line.URN)] = append(changed[urns.Package(line.URN)], line)
		}
	}
	for _, line := range a.lines {
		if line.RPC != "Diff" || line.Cause != explain.ProviderConfigChanged {
			continue
		}
		for _, setting := range changed[urns.Package(line.URN)] {
			switch {
			case !a.instances.mayServe(setting.URN, line.URN):
			case line.CausedByURN == "":
				line.Role, line.CausedBy, line.CausedByURN = explain.RoleKnockOn, setting.Path, setting.URN
			case line.CausedBy != setting.Path:
				// The message names the one that it seems to be.
				line.CausedBy = ""
			}
		}
	}
}
