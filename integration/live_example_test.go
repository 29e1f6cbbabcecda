//go:build live

package integration

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// With -update this rewrites the recording that the README's first command reads. The expected note is model-labelled.
func TestRealRecordingForTheReadme(t *testing.T) {
	t.Parallel()
	stack := newLiveStack(t, "postgresql:Database")
	const program = `resources:
  postgresql: {type: 'pulumi:providers:postgresql', defaultProvider: true, properties: {username: admin, sslmode: disable}}
  database: {type: 'postgresql:Database', properties: {encoding: utf8}}
`
	must(0, os.WriteFile(filepath.Join(stack.Dir, "Pulumi.yaml"), []byte(stack.project+program), 0o600))
	stack.run("up")
	run := stack.explainSteps("preview")
	expectNotes(t, run.notesOn["database"][:1], []string{"encoding state-normalized/case replace proved"})
	if *update {
		folder := sandbox.Checkout("examples", "recording")
		must(0, os.WriteFile(filepath.Join(folder, "grpc.jsonl"), firstRun(must(os.ReadFile(filepath.Join(stack.Dir, lastLog)))), 0o644))
		must(0, os.WriteFile(filepath.Join(folder, "events.jsonl"), stepsAlone(stack.lastEvents()), 0o644))
	}
}

// stepsAlone leaves out the events that name local files.
func stepsAlone(events []apitype.EngineEvent) []byte {
	var kept bytes.Buffer
	for _, event := range events {
		isStep := event.ResourcePreEvent != nil && !urns.IsProvider(event.ResourcePreEvent.Metadata.URN)
		if isStep || event.SummaryEvent != nil || event.CancelEvent != nil {
			must(0, json.NewEncoder(&kept).Encode(event))
		}
	}
	return kept.Bytes()
}
