//go:build live

package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// liveRun is one operation under the command.
type liveRun struct {
	explained
	// notesOn holds the notes, inside their paths in documents, and steps Pulumi's own steps, by the resource's name.
	notesOn map[string][]explain.Note
	inside  map[string][]string
	steps   map[string][]apitype.StepEventMetadata
	// imported has what each import read.
	imported map[string]*apitype.StepEventStateMetadata
}

// The files in the stack's folder that have the logs of its last explained run.
const (
	lastLog    = "grpc.json"
	lastEvents = "events.jsonl"
)

var liveFlags = []string{"--format=json", "--values"}

func (s *liveStack) with(variables ...string) labStack {
	changed := *s.Stack
	changed.Env = slices.Concat(s.Env, variables)
	return labStack{&changed, s.labStack.t}
}

func (s *liveStack) explainSteps(arguments ...string) liveRun {
	log := filepath.Join(s.Dir, lastLog)
	must(0, os.RemoveAll(log))
	watched := s.with("PULUMI_DEBUG_COMMANDS=true", "PULUMI_DEBUG_GRPC="+log)
	return s.readRun(watched.explainWith(liveFlags, append(arguments, "--event-log", lastEvents)...))
}

// explainAgain explains the last run once more, from its logs. This time the providers show no plans.
func (s *liveStack) explainAgain(last liveRun, arguments ...string) liveRun {
	standIn, notes := filepath.Join(s.Dir, "replay", "pulumi"), filepath.Join(s.Dir, "notes")
	script(standIn, fmt.Sprintf(`cat %s >>"$PULUMI_DEBUG_GRPC"; cat %s >"$PULUMI_OPTION_EVENT_LOG"; exit %d`, lastLog, lastEvents, last.status))
	flags := slices.Concat([]string{"run", "--prove", "--output", notes}, liveFlags, []string{"--", standIn}, arguments)
	command := s.with(withoutPlanLog+"=1", "PULUMI_OPTION_EVENT_LOG=replayed-events").Command(explainCommand(), flags...)
	output, _ := command.CombinedOutput() // The status is the last run's.
	if bytes.Contains(output, []byte("pulumi-diff-explain:")) {
		s.labStack.t.Errorf("without the plan log:\n%s", output)
	}
	return s.readRun(explained{string(must(os.ReadFile(notes))), string(output), command.ProcessState.ExitCode()})
}

func (s *liveStack) readRun(result explained) liveRun {
	run := liveRun{explained: result, notesOn: map[string][]explain.Note{}, inside: map[string][]string{}, steps: s.lastSteps()}
	run.imported = map[string]*apitype.StepEventStateMetadata{}
	for _, event := range s.lastEvents() {
		if done := event.ResOutputsEvent; done != nil && done.Metadata.Op == apitype.OpImport {
			run.imported[urns.Name(done.Metadata.URN)] = done.Metadata.New
		}
	}
	for text := range strings.Lines(result.notes) {
		line := must(report.Parse([]byte(text)))
		name := urns.Name(line.URN)
		run.notesOn[name] = append(run.notesOn[name], line.Note)
		if line.Values != nil {
			run.inside[name] = append(run.inside[name], line.InnerPaths...)
		}
	}
	return run
}

func (s *liveStack) lastEvents() (events []apitype.EngineEvent) {
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join(s.Dir, lastEvents)))) {
		var event apitype.EngineEvent
		must(0, json.Unmarshal(line, &event))
		events = append(events, event)
	}
	return events
}

// lastSteps is by the resource's name, as is lastFailures.
func (s *liveStack) lastSteps() map[string][]apitype.StepEventMetadata {
	steps := map[string][]apitype.StepEventMetadata{}
	for _, event := range s.lastEvents() {
		if event.ResourcePreEvent != nil {
			step := event.ResourcePreEvent.Metadata
			steps[urns.Name(step.URN)] = append(steps[urns.Name(step.URN)], step)
		}
	}
	return steps
}

// lastUpdates leaves out the steps of a refresh, which come even if the program then fails.
func (s *liveStack) lastUpdates() map[string][]apitype.StepEventMetadata {
	updates := map[string][]apitype.StepEventMetadata{}
	for name, steps := range s.lastSteps() {
		for _, step := range steps {
			if step.Op != apitype.OpRefresh {
				updates[name] = append(updates[name], step)
			}
		}
	}
	return updates
}

func (s *liveStack) lastFailures() map[string]bool {
	failed := map[string]bool{}
	for _, event := range s.lastEvents() {
		if event.ResOpFailedEvent != nil {
			failed[urns.Name(event.ResOpFailedEvent.Metadata.URN)] = true
		}
	}
	return failed
}

// effectOn is what Pulumi does to a resource outside a refresh.
func (r liveRun) effectOn(name string) explain.Effect {
	has := func(op apitype.OpType) bool {
		return slices.ContainsFunc(r.steps[name], func(step apitype.StepEventMetadata) bool { return step.Op == op })
	}
	switch {
	case has(apitype.OpReplace):
		return explain.EffectReplace
	case has(apitype.OpUpdate):
		return explain.EffectUpdate
	default:
		return explain.EffectNone
	}
}

// account is what Pulumi itself says of a resource, from which to correct a truth.
func (r liveRun) account(name string) (text string) {
	for _, step := range r.steps[name] {
		text += fmt.Sprint(" ", step.Op)
		for _, key := range step.Diffs {
			text += fmt.Sprintf(" %s (state has %v)", key, step.Old.Outputs[key])
		}
	}
	return text
}
