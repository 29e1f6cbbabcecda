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

	"github.com/diffexplain/diffexplain/internal/sandbox"
)

// liveStep edits a program and previews it. The expected notes are model-labelled.
type liveStep struct {
	name, from, to string
	want           []string
}

// TestRealProviders runs Terraform providers from conda-forge through the bridge's dynamic provider.
// With -update it rewrites the recordings that the command's own tests replay.
func TestRealProviders(t *testing.T) {
	for _, p := range []struct {
		name, program string
		steps         []liveStep
		// unrecorded keeps private keys out of the repository.
		unrecorded bool
	}{
		{
			name: "random", program: `
  pet: {type: 'random:Pet', properties: {length: 2, keepers: {image: a}}}
  code: {type: 'random:String', properties: {length: 8, keepers: {pet: '${pet.id}'}}}
  order: {type: 'random:Shuffle', properties: {inputs: [a, b, c], seed: one}, options: {ignoreChanges: [seed]}}`,
			steps: []liveStep{
				{name: "clean"},
				{"replacement", "image: a", "image: b", []string{"keepers.image input-changed replace"}},
				{"ignored-edit", "seed: one", "seed: two", []string{"seed ignored none"}},
			},
		},
		{
			name: "time", program: `
  launch: {type: 'time:Static', properties: {triggers: {release: a}, rfc3339: '2020-01-02T03:04:05Z'}}
  expiry: {type: 'time:Offset', properties: {baseRfc3339: '2020-01-02T03:04:05Z', offsetDays: 7}, options: {ignoreChanges: [offsetDays]}}`,
			steps: []liveStep{
				{name: "clean"},
				{"replacement", "release: a", "release: b", []string{"triggers.release input-changed replace"}},
				{"ignored-edit", "offsetDays: 7", "offsetDays: 8", []string{"offsetDays ignored none"}},
				{"removed-input", "{baseRfc3339: '2020-01-02T03:04:05Z', ", "{", []string{"baseRfc3339 computed-kept none"}},
			},
		},
		{
			name: "tls", unrecorded: true, program: `
  key: {type: 'tls:PrivateKey', properties: {algorithm: ECDSA, ecdsaCurve: P256}}
  cert: {type: 'tls:SelfSignedCert', properties: {privateKeyPem: '${key.privateKeyPem}', validityPeriodHours: 48, earlyRenewalHours: 1,
    allowedUses: [server_auth], subjects: [{commonName: a}]}, options: {ignoreChanges: [earlyRenewalHours]}}`,
			steps: []liveStep{
				{name: "clean"},
				{"replacement", "commonName: a", "commonName: b", []string{"subjects[0].commonName input-changed replace"}},
				{"ignored-edit", "earlyRenewalHours: 1", "earlyRenewalHours: 2", []string{"earlyRenewalHours ignored none"}},
				{"default", ", ecdsaCurve: P256", "", []string{"ecdsaCurve input-changed replace"}},
			},
		},
	} {
		t.Run(p.name, func(t *testing.T) {
			stack, dynamic, parameters := newDynamicStack(t, p.name)
			project := string(must(os.ReadFile(filepath.Join(stack.Dir, "Pulumi.yaml"))))
			declare := func(program string) {
				must(0, os.WriteFile(filepath.Join(stack.Dir, "Pulumi.yaml"), []byte(project+"resources:"+program+"\n"), 0o600))
			}
			declare(p.program)
			stack.run("up")
			recordings := sandbox.Checkout("cmd", "pulumi-diff-explain", "testdata", "real")
			for _, step := range p.steps {
				declare(strings.Replace(p.program, step.from, step.to, 1))
				log := filepath.Join(t.TempDir(), "log")
				stack.Env = []string{"PULUMI_DEBUG_GRPC=" + log}
				notes, result := stack.explain("preview")
				if t.Log(step.name, "\n", stack.explainAs("text", "preview").notes); result.status != 0 {
					t.Fatal(result.output)
				}
				var roots = notes[:0]
				for _, note := range notes {
					if note.Role == "root" {
						roots = append(roots, note)
					}
				}
				expectNotes(t, roots, step.want)
				if *update && !p.unrecorded {
					must(0, os.WriteFile(filepath.Join(recordings, p.name+"."+step.name+".jsonl"), firstRun(must(os.ReadFile(log))), 0o644))
				}
			}
			if *update && !p.unrecorded {
				must(0, os.WriteFile(filepath.Join(recordings, p.name+".mapping.json"), mappingOf(t, dynamic, parameters), 0o644))
			}
		})
	}
}

func newDynamicStack(t *testing.T, name string) (stack labStack, dynamic string, parameters *pulumirpc.ParameterizeRequest) {
	const plugin = "pulumi-resource-terraform-provider"
	stack = labStack{must(sandbox.NewStack(t.TempDir(), nil)), t}
	dynamic = must(sandbox.Tool("dynamic", plugin))
	program := filepath.Join(stack.Dir, "terraform-provider-"+name)
	must(0, os.Symlink(must(sandbox.CondaProgram("terraform-provider-"+name, "plugins/*/*/*/*/*/terraform-provider-*")), program))
	for _, arguments := range [][]string{
		{"plugin", "install", "resource", "terraform-provider", "0.0.0-dev", "--file", dynamic},
		{"package", "add", "terraform-provider@0.0.0-dev", program},
	} {
		if output, err := stack.Command("pulumi", arguments...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	return stack, dynamic, &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Args{
		Args: &pulumirpc.ParameterizeRequest_ParametersArgs{Args: []string{program}},
	}}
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

func mappingOf(t *testing.T, program string, parameters *pulumirpc.ParameterizeRequest) []byte {
	client := connectTo(t, startByHand(t, exec.Command(program)))
	must(client.Parameterize(t.Context(), parameters))
	return must(client.GetMapping(t.Context(), &pulumirpc.GetMappingRequest{Key: "terraform"})).GetData()
}
