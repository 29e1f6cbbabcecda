package analysis

import (
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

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
				line.Role = explain.RoleKnockOn
				line.CausedBy = setting.Path
				line.CausedByURN = setting.URN
			case line.CausedBy != setting.Path:
				// The message names the one that it seems to be.
				line.CausedBy = ""
			}
		}
	}
}
