package explain

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// configChanges knows which configuration key each changed value, old or new, belongs to.
type configChanges = valueIndex[string]

func (e *Explainer) diffConfig(s *subject, request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse) []*finding {
	s.operation = OperationConfig
	if response == nil {
		return nil
	}
	before := request.GetOldInputs()
	if before == nil {
		before = request.GetOlds()
	}
	old, config := s.decode(before), s.decode(request.GetNews())
	a, changes := readAnswer(response), configChanges{}
	for _, key := range evidence.Keys(old, config) {
		differences := evidence.Differences(s.documents.Unfold(config.Field(key)), s.documents.Unfold(old.Field(key)), nil)
		for _, difference := range differences {
			changes.add(difference.A, key)
			changes.add(difference.B, key)
		}
		// The engine compares the configuration itself when the provider does not say.
		if len(differences) > 0 && response.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE && len(response.GetDetailedDiff())+len(response.GetDiffs()) == 0 {
			a.add(evidence.Path{evidence.Key(key)}, false)
		}
	}
	e.changes.Store(&changes)
	if a.changes {
		s.loadSchema()
	}
	var findings []*finding
	for _, path := range a.paths {
		// Secret marks do not reach DiffConfig, and configuration is where credentials live: name no nested keys.
		path, effect := path[:min(1, len(path))], a.effect(path)
		f := found(ProviderConfigChanged, "This provider setting differs from what the last up recorded.").on(path, effect).recurring(RecursNo)
		switch {
		case effect == EffectReplace:
			f.also("It replaces the provider, and with it every resource that uses the provider.").
				fix = "Put the setting back. To use another value as well, declare a second provider for the new resources."
		case path.Top() == "version":
			f.message = "The provider's version changes."
		}
		findings = append(findings, f)
	}
	return findings
}

// reachedByConfig explains a value that was copied from a provider setting that changed in this run.
func (d *diff) reachedByConfig(value, former *evidence.Value) *finding {
	if d.configChanges == nil {
		return nil
	}
	key, copied := d.configChanges.find(value, former)
	if !copied {
		return nil
	}
	return found(ProviderConfigChanged, "Your program does not set this. The provider seems to copy it from its setting "+key+", which changed.").
		inferredIf(true).recurring(RecursNo)
}
