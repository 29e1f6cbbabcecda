//go:build live

package integration

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// recordedStep edits a program and previews it. The expected notes are model-labelled.
type recordedStep struct {
	name, from, to string
	want           []string
}

// With -update this rewrites the recordings that the command's own tests replay.
func TestRecordedProviders(t *testing.T) {
	t.Parallel()
	for _, p := range []struct {
		name, program string
		types         []string
		steps         []recordedStep
	}{
		{
			name: "random", types: []string{"random:Pet", "random:String", "random:Shuffle"}, program: `
  pet: {type: 'random:Pet', properties: {length: 2, keepers: {image: a}}}
  code: {type: 'random:String', properties: {length: 8, keepers: {pet: '${pet.id}'}}}
  order: {type: 'random:Shuffle', properties: {inputs: [a, b, c], seed: one}, options: {ignoreChanges: [seed]}}`,
			steps: []recordedStep{
				{name: "clean"},
				{"replacement", "image: a", "image: b", []string{"keepers.image input-changed replace proved"}},
				{"ignored-edit", "seed: one", "seed: two", []string{"seed ignored none"}},
			},
		},
		{
			name: "time", types: []string{"time:Static", "time:Offset"}, program: `
  launch: {type: 'time:Static', properties: {triggers: {release: a}, rfc3339: '2020-01-02T03:04:05Z'}}
  expiry: {type: 'time:Offset', properties: {baseRfc3339: '2020-01-02T03:04:05Z', offsetDays: 7}, options: {ignoreChanges: [offsetDays]}}`,
			steps: []recordedStep{
				{name: "clean"},
				{"replacement", "release: a", "release: b", []string{"triggers.release input-changed replace proved"}},
				{"ignored-edit", "offsetDays: 7", "offsetDays: 8", []string{"offsetDays ignored none"}},
				{"removed-input", "{baseRfc3339: '2020-01-02T03:04:05Z', ", "{", []string{"baseRfc3339 computed-kept none inferred"}},
			},
		},
	} {
		t.Run(p.name, func(t *testing.T) {
			stack := newLiveStack(t, p.types...)
			declare := func(program string) {
				must(0, os.WriteFile(filepath.Join(stack.Dir, "Pulumi.yaml"), []byte(stack.project+"resources:"+program+"\n"), 0o600))
			}
			declare(p.program)
			stack.run("up")
			recordings := sandbox.Checkout("cmd", "pulumi-diff-explain", "testdata", "real")
			for _, step := range p.steps {
				declare(strings.Replace(p.program, step.from, step.to, 1))
				log := filepath.Join(t.TempDir(), "log")
				stack.Env = []string{"PULUMI_DEBUG_GRPC=" + log}
				notes, result := stack.explain("preview")
				if result.status != 0 {
					t.Fatal(result.output)
				}
				var roots = notes[:0]
				for _, note := range notes {
					if note.Role == "root" {
						roots = append(roots, note)
					}
				}
				expectNotes(t, roots, step.want)
				if *update {
					must(0, os.WriteFile(filepath.Join(recordings, p.name+"."+step.name+".jsonl"), firstRun(must(os.ReadFile(log))), 0o644))
				}
			}
			if *update {
				must(0, os.WriteFile(filepath.Join(recordings, p.name+".mapping.json"), mappingOf(t, stack.providerProgram(p.name)), 0o644))
			}
		})
	}
}

// firstRun keeps the calls about resources, up to the end of the program, less the fields that name local files.
func firstRun(log []byte) (kept []byte) {
	for line := range bytes.Lines(log) {
		var entry values
		must(0, json.Unmarshal(line, &entry))
		request, _ := entry["request"].(values)
		if entry["method"] == "/pulumirpc.LanguageRuntime/Run" && entry["progress"] == "response_completed" {
			break
		}
		if request["urn"] != nil || entry["method"] == pulumirpc.ResourceMonitor_RegisterResource_FullMethodName {
			for _, field := range []string{"sourcePosition", "stackTrace", "resourceStatusAddress", "resourceStatusToken"} {
				delete(request, field)
			}
			kept = append(append(kept, must(json.Marshal(entry))...), '\n')
		}
	}
	return kept
}

func mappingOf(t *testing.T, program string) []byte {
	client := connectTo(t, startByHand(t, exec.Command(dynamicProvider())))
	must(client.Parameterize(t.Context(), &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Args{
		Args: &pulumirpc.ParameterizeRequest_ParametersArgs{Args: []string{program}},
	}}))
	return must(client.GetMapping(t.Context(), &pulumirpc.GetMappingRequest{Key: "terraform"})).GetData()
}
