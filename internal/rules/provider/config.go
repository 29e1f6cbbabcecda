package provider

import (
	"cmp"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// versionSetting is where the engine keeps a provider's version among its settings.
const versionSetting = "version"

func versionIn(settings *structpb.Struct) string {
	return plaintext.Version(settings.GetFields()[versionSetting].GetStringValue())
}

func (e *Explainer) checkConfig(c *call) {
	c.operation = note.OperationConfig
	e.instances.configured(c.urn, false)
}

func (e *Explainer) configure(c *call, request *pulumirpc.ConfigureRequest) {
	c.operation = note.OperationConfig
	e.seesRun.Store(true)
	e.instances.configured(c.urn, true)
	e.getsOldInputs.Store(request.GetSendsOldInputs())
	e.config.Store(c.decode(request.GetArgs()))
}

// diffConfig explains a change in the provider's settings. The engine also calls DiffConfig, once the provider is
// configured, for each resource that comes to it from another instance: with this one's URN and the other's settings.
func (e *Explainer) diffConfig(c *call, request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse) (findings []*draft) {
	c.operation = note.OperationConfig
	if response == nil {
		return nil
	}
	old := c.decode(cmp.Or(request.GetOldInputs(), request.GetOlds()))
	config := c.decode(request.GetNews())
	forResource, repeated := e.instances.compared(c.urn, evidence.Fingerprint(old, nil))
	if forResource && repeated {
		return nil
	}
	answer := lineage.ReadAnswer(response)
	changes := settingChanges{values: valueIndex[string]{}, former: map[string]*evidence.Value{}, moved: forResource}
	// The engine compares the configuration itself when the provider does not say.
	leftToEngine := response.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE && len(response.GetDetailedDiff())+len(response.GetDiffs()) == 0
	for _, key := range evidence.Keys(old, config) {
		lineage.Differences(c.documents.Unfold(config.Field(key)), c.documents.Unfold(old.Field(key)), nil, func(n *lineage.Node) {
			if n.Parent != nil && n.Step.IsKey() && n.Base().IsNull() && n.Parent.Base().Len() > 0 {
				changes.former[key] = n.Parent.Base()
			}
			changes.add(key, n.Lead(), n.Base())
			if leftToEngine {
				answer.Add(evidence.Path{evidence.Key(key)}, false)
			}
		})
	}
	if slices.Contains(changes.keys, versionSetting) {
		changes.upgrade = &evidence.Upgrade{From: versionIn(cmp.Or(request.GetOldInputs(), request.GetOlds())), To: versionIn(request.GetNews())}
	}
	if !repeated {
		e.instances.changed(c.urn, changes)
	}
	for _, path := range answer.Paths {
		// Secret marks do not reach DiffConfig, and configuration is where credentials live: name no nested keys.
		setting := path[:min(1, len(path))]
		effect := effectOf(&answer, path)
		if forResource && path.Top() != versionSetting {
			findings = append(findings, movedHere(setting, effect))
		} else {
			findings = append(findings, changedSetting(setting, effect))
		}
	}
	return findings
}
