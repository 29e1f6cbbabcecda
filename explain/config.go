package explain

import (
	"cmp"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// configChanges knows which configuration key each changed value, old or new, belongs to.
type configChanges = valueIndex[string]

func (e *Explainer) diffConfig(s *subject, request *pulumirpc.DiffRequest, response *pulumirpc.DiffResponse) (findings []*finding) {
	if s.operation = OperationConfig; response == nil {
		return nil
	}
	old, config := s.decode(cmp.Or(request.GetOldInputs(), request.GetOlds())), s.decode(request.GetNews())
	answer, changes := lineage.ReadAnswer(response), configChanges{}
	// The engine compares the configuration itself when the provider does not say.
	leftToEngine := response.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE && len(response.GetDetailedDiff())+len(response.GetDiffs()) == 0
	for _, key := range evidence.Keys(old, config) {
		lineage.Differences(s.documents.Unfold(config.Field(key)), s.documents.Unfold(old.Field(key)), nil, func(n *lineage.Node) {
			changes.add(n.Lead(), key)
			if changes.add(n.Base(), key); leftToEngine {
				answer.Add(evidence.Path{evidence.Key(key)}, false)
			}
		})
	}
	if e.changes.Store(&changes); answer.Changes {
		s.loadSchema()
	}
	for _, path := range answer.Paths {
		// Secret marks do not reach DiffConfig, and configuration is where credentials live: name no nested keys.
		findings = append(findings, changedSetting(path[:min(1, len(path))], effectOf(&answer, path)))
	}
	return findings
}
