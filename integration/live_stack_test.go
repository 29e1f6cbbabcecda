//go:build live

package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

var dynamicProvider = sync.OnceValue(func() string { return must(sandbox.Tool("dynamic", "pulumi-resource-terraform-provider")) })

// liveStack runs real Terraform providers under the bridge's dynamic provider.
type liveStack struct {
	labStack
	services
	// project is Pulumi.yaml without its resources.
	project string
}

var wordStart = regexp.MustCompile(`[A-Z]`)

// newLiveStack installs and starts what the given Pulumi types, such as "aws:S3Bucket", need.
func newLiveStack(t testing.TB, types ...string) *liveStack {
	s := &liveStack{labStack: labStack{must(sandbox.NewStack(t.TempDir(), nil)), t}, services: services{t: t}}
	included := map[string][]string{}
	for _, token := range types {
		if name, resourceName, _ := strings.Cut(token, ":"); name != "pulumi" {
			included[name] = append(included[name], name+strings.ToLower(wordStart.ReplaceAllString(resourceName, "_$0")))
		}
	}
	s.setUp("plugin", "install", "resource", "terraform-provider", "0.0.0-dev", "--file", dynamicProvider())
	for _, name := range slices.Sorted(maps.Keys(included)) {
		must(0, os.Symlink(terraformProviderAt(name, providerVersions[name]), s.providerProgram(name)))
		arguments := []string{"package", "add", "terraform-provider@0.0.0-dev", "--", s.providerProgram(name)}
		switch name {
		case "aws":
			// All of AWS would take minutes to bridge, on every run.
			arguments = append(arguments, "--include", strings.Join(slices.Compact(slices.Sorted(slices.Values(included[name]))), ","))
			s.Env = append(s.Env, s.startAWS()...)
		case "postgresql":
			s.Env = append(s.Env, s.startPostgreSQL()...)
		}
		s.setUp(arguments...)
	}
	s.project = string(must(os.ReadFile(filepath.Join(s.Dir, "Pulumi.yaml"))))
	return s
}

func (s *liveStack) providerProgram(name string) string {
	return filepath.Join(s.Dir, "terraform-provider-"+name)
}

func (s *liveStack) setUp(arguments ...string) {
	if output, err := s.Command("pulumi", arguments...).CombinedOutput(); err != nil {
		s.labStack.t.Fatalf("pulumi %v: %v\n%s", arguments, err, output)
	}
}

// write declares the resources, which are an object as in Pulumi YAML.
func (s *liveStack) write(resources resource.PropertyValue) {
	program := s.project + "resources: " + string(must(json.MarshalIndent(resources.Mappable(), " ", " "))) + "\n"
	must(0, os.WriteFile(filepath.Join(s.Dir, "Pulumi.yaml"), []byte(program), 0o600))
}

// outputs reads each resource's state, by its name, with the command that the fixes name.
func (s *liveStack) outputs() resource.PropertyValue {
	var state struct{ Deployment apitype.DeploymentV3 }
	must(0, json.Unmarshal(must(s.Command("pulumi", "stack", "export").Output()), &state))
	byName := values{}
	for _, r := range state.Deployment.Resources {
		byName[r.URN.Name()] = merged(r.Outputs, values{"id": string(r.ID)})
	}
	return resource.NewPropertyValue(byName)
}

var reference = regexp.MustCompile(`\$\{([^}]+)}`)

// resolver returns a function that fills in references such as ${vpc.id}, from state as it is now.
func (s *liveStack) resolver() func(string) string {
	outputs := sync.OnceValue(s.outputs)
	return func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			value, found := must(resource.ParsePropertyPath(match[2 : len(match)-1])).Get(outputs())
			if !found {
				s.labStack.t.Fatalf("state has no %s", match)
			}
			return fmt.Sprint(value.V)
		})
	}
}

// liveRun is one operation under the command.
type liveRun struct {
	explained
	// notesOn holds the notes, inside their paths in documents, and steps Pulumi's own steps, by the resource's name.
	notesOn map[string][]explain.Note
	inside  map[string][]string
	steps   map[string][]apitype.StepEventMetadata
}

func (s *liveStack) explainSteps(arguments ...string) liveRun {
	events := filepath.Join(s.Dir, "events.jsonl")
	watched := *s.Stack
	watched.Env = slices.Concat(s.Env, []string{"PULUMI_DEBUG_COMMANDS=true"})
	result := labStack{&watched, s.labStack.t}.explainWith([]string{"--format=json", "--values"}, append(arguments, "--event-log", events)...)
	run := liveRun{result, map[string][]explain.Note{}, map[string][]string{}, map[string][]apitype.StepEventMetadata{}}
	for text := range strings.Lines(result.notes) {
		line := must(report.Parse([]byte(text)))
		name := urns.Name(line.URN)
		if run.notesOn[name] = append(run.notesOn[name], line.Note); line.Values != nil {
			run.inside[name] = append(run.inside[name], line.InnerPaths...)
		}
	}
	for line := range bytes.Lines(must(os.ReadFile(events))) {
		var event apitype.EngineEvent
		if must(0, json.Unmarshal(line, &event)); event.ResourcePreEvent != nil {
			step := event.ResourcePreEvent.Metadata
			run.steps[urns.Name(step.URN)] = append(run.steps[urns.Name(step.URN)], step)
		}
	}
	return run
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
