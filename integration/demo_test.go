package integration

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

var update = flag.Bool("update", false, "rewrite the golden files and the manual's examples")

func expectGolden(t testing.TB, file, got string) {
	t.Helper()
	if *update {
		must(0, os.WriteFile(file, []byte(got), 0o644))
	}
	if difference := gocmp.Diff(string(must(os.ReadFile(file))), got); difference != "" {
		t.Errorf("%s is out of date; run with -update (-file +now):\n%s", file, difference)
	}
}

var exampleProvider = sync.OnceValue(func() string { return must(sandbox.Example()) })

func newExampleStack(t testing.TB, provider string, env ...string) labStack {
	t.Helper()
	stack := must(sandbox.NewStack(t.TempDir(), map[string]string{"example": provider}))
	stack.Env = env
	return labStack{stack, t}
}

func (s labStack) declareZeroSpeeds() {
	must(0, s.SetProgram(string(must(os.ReadFile(sandbox.Checkout("examples", "programs", "zero-speeds.yaml"))))))
}

func TestDemoScenarios(t *testing.T) {
	t.Parallel()
	const suppressed = "disks[0].speed.read diff-suppressed none"
	want := map[string][]string{
		"permanent-diff": {
			"disks[0].speed state-omitted update", "disks[1].speed state-omitted update",
			"disks[0].speed state-omitted update", "disks[1].speed state-omitted update",
			"disks[0].speed apply-inconsistent none", "disks[1].speed apply-inconsistent none",
		},
		"ignored-edit":      {suppressed, suppressed, suppressed, "size input-changed update"},
		"failed-conversion": {"policy conversion-failed error"},
		"drift":             {"storageClass drift update", "storageClass drift update"},
		"import-conflict":   {"cleanupPolicy.nameRegex import-conflict none", "cleanupPolicy.nameRegexDelete import-conflict none"},
		"equivalent-value":  {"bucket diff-suppressed none"},
		"replacement-chain": {"cidr input-changed replace", "parent input-unknown replace", "subnet input-unknown replace"},
	}
	var warnings strings.Builder
	for _, s := range sandbox.Scenarios() {
		stack := newExampleStack(t, exampleProvider())
		var notes []explain.Note
		must(0, s.Play(stack.Stack, func(step sandbox.Step, arguments []string) error {
			stack.Env = []string{step.Setting()}
			result, err := stack.Run(arguments...)
			if step.Story != "" {
				notes = append(notes, result.Notes...)
				fmt.Fprintf(&warnings, "== %s: %s\n%s\n\n", s.Name, step.Story, strings.Join(result.Warnings, "\n"))
			}
			return err
		}))
		expectNotes(t, notes, want[s.Name])
	}
	expectGolden(t, "testdata/demo-warnings.txt", functionName.ReplaceAllString(warnings.String(), "$1"))
}

// functionName matches what follows a source's line. A closure's name depends on what the compiler inlines.
var functionName = regexp.MustCompile(`(source: \S+) .*(\n {12}.*)*`)

func TestDemoPlaysOneScenarioByName(t *testing.T) {
	t.Parallel()
	exampleProvider()
	command := exec.Command("go", "run", "./examples/demo", "permanent-diff")
	command.Dir = sandbox.Checkout()
	output, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "[state-omitted]") || strings.Contains(string(output), "ignored-edit") {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestTheDemoUsesAnInstalledPulumiIfItIsRecent(t *testing.T) {
	t.Parallel()
	pinned := newExampleStack(t, exampleProvider()).Command("pulumi").Path
	for version, isUsed := range map[string]bool{"v3.208.0": true, "v3.207.0": false} {
		folder := t.TempDir()
		script(filepath.Join(folder, "pulumi"), `[ "$1" = version ] && exec echo `+version+`; : >`+folder+`/used; exec `+pinned+` "$@"`)
		script(filepath.Join(folder, "pulumi-language-yaml"), "exec "+filepath.Dir(pinned)+`/pulumi-language-yaml "$@"`)
		command := exec.Command("go", "run", "./examples/demo", "failed-conversion")
		command.Dir, command.Env = sandbox.Checkout(), append(os.Environ(), "PATH="+folder+":"+os.Getenv("PATH"))
		output, err := command.CombinedOutput()
		if err != nil || !strings.Contains(string(output), "[conversion-failed]") || exists(folder+"/used") != isUsed {
			t.Errorf("%s: %v\n%s", version, err, output)
		}
	}
}

func TestAHealthyStackIsQuiet(t *testing.T) {
	t.Parallel()
	stack := newExampleStack(t, exampleProvider(), "PULUMI_DIFF_EXPLAIN=1")
	must(0, stack.SetProgram(`resources:
  network: {type: 'example:Network', properties: {cidr: 10.0.0.0/16}}
  subnet: {type: 'example:Subnet', properties: {parent: '${network.id}'}}
  vm: {type: 'example:FixedVm', properties: {subnet: '${subnet.id}', disks: [{label: a, speed: {read: 0}}, {label: b}]}}
  bucket: {type: 'example:Bucket', properties: {name: logs, labels: {team: '${vm.id}'}}}
  queue: {type: 'example:Queue', properties: {name: jobs, policy: '{}'}}
  found: {type: 'example:Network', get: {id: '${network.id}'}}
`))
	for _, command := range []string{"preview", "up", "preview", "up", "refresh", "preview", "preview --refresh", "destroy"} {
		if result := stack.run(strings.Fields(command)...); len(result.Warnings) > 0 || len(result.Notes) > 0 {
			t.Errorf("pulumi %s:\n%s\n%s", command, result.Output, result.Report)
		}
	}
}

// exampleCases names the case that each cause's manual page shows. The other pages show the command's output.
var exampleCases = map[explain.Cause]string{
	explain.InputChanged: "two edits of which one replaces", explain.InputUnknown: "an unknown input",
	explain.DefaultApplied: "a new version adds a default", explain.DefaultKept: "a default's variable changes",
	explain.CheckRewrote: "a callback starts rewriting", explain.ConversionChanged: "a boolean in a map of strings",
	explain.ConversionFailed: "an object for a string", explain.StateNormalized: "JSON keys are sorted",
	explain.StateOmitted: "blocks of zeros are not stored", explain.StateExtra: "the provider adds a map key",
	explain.StateDiffers: "a stored document gains keys", explain.NullVsEmpty: "an empty list is stored as null",
	explain.StateUpgraded: "a state upgrader rewrites a value", explain.StateFunc: "the program holds a StateFunc's result",
	explain.PlanModified: "CustomizeDiff recomputes an output", explain.ComputedUnknown: "an output becomes unknown and forces replacement",
	explain.ProviderConfigChanged: "the provider's region changes", explain.DiffSuppressed: "a suppressed edit",
	explain.ComputedKept: "an Optional and Computed property is removed", explain.Ignored: "ignoreChanges hides a difference",
	explain.IgnoreUnmatched: "a wildcard in ignoreChanges", explain.Drift: "drift is reported once",
	explain.ApplyInconsistent: "the apply does not settle it", explain.ImportConflict: "the bridge drops one side of a conflict",
	explain.ImportInvalid: "the cloud's value is invalid", explain.ImportMissing: "a required property is never read",
}

// expectExample checks the fenced block of a cause's page.
func expectExample(t testing.TB, cause explain.Cause, example string) {
	t.Helper()
	file := sandbox.Checkout("docs", "causes", string(cause)+".md")
	before, rest, _ := strings.Cut(string(must(os.ReadFile(file))), "```text\n")
	_, after, fenced := strings.Cut(rest, "```\n")
	if !fenced || !strings.Contains(example, "["+string(cause)) {
		t.Fatalf("the page of %s has no example, or this is not one:\n%s", cause, example)
	}
	expectGolden(t, file, before+"```text\n"+example+"\n```\n"+after)
}

func TestManualExamples(t *testing.T) {
	same := properties("size: 1")
	expectExample(t, explain.Unexplained, "properties: {size: 1}\n\nwarning: "+explain.Warning(explain.New(explain.Options{}).Observe(t.Context(), explain.Call{
		RPC: "Diff", Request: &pulumirpc.DiffRequest{Olds: same, OldInputs: same, News: same},
		Response: &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Diffs: []string{"size"}},
	}).Notes))
	for cause, name := range exampleCases {
		t.Run(string(cause), func(t *testing.T) {
			c := caseNamed(name)
			var notes []explain.Note
			if slices.ContainsFunc(importCases, func(c labCase) bool { return c.name == name }) {
				notes = c.importInProcess(t)
			} else {
				notes = c.inProcess(t, c.kind())
			}
			for i := range notes {
				// The source would be a line of these tests, and the closing lines are the same on every page.
				notes[i].Source, notes[i].TFType = nil, ""
				for j := range sandbox.Fixes(notes[i]) {
					(*notes[i].Fixes)[j].Hint = ""
				}
			}
			rpc := notes[slices.IndexFunc(notes, func(n explain.Note) bool { return n.Cause == cause })].RPC
			program := strings.ReplaceAll(cmp.Or(c.edited, c.program), unknown, "'${other.id}'")
			expectExample(t, cause, "properties: {"+program+"}\n\nwarning: "+explain.Warning(notesOf(notes, rpc)))
		})
	}
}
