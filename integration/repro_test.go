package integration

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/explaintest"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const (
	fullOfMarkers = "a diff among planted markers"
	needsItsValue = "only one value is valid"
)

var reproCases = []labCase{
	{name: fullOfMarkers, thing: thing{
		fields: fields{
			"name": with(text(), required), "policy": text(), "labels": stringMap(), "password": with(text(), required), "region": text(),
			"port": with(optional(schema.TypeInt), required), "fallback": with(text(), defaulting(marker+"-schema")), "arn": with(text(), output),
			"tier": with(text(), required, validating(validation.StringInSlice([]string{"gold", "iron"}, false))),
		},
		info:   tfbridge.ResourceInfo{Fields: overrides{"region": {Default: &tfbridge.DefaultInfo{Config: "token"}}}},
		idFrom: "name",
		stores: values{"policy": `{"` + marker + `-key":["` + marker + `",734251]}`, "arn": "arn:" + marker, "labels": values{marker + "-key": "a-" + marker}},
	}},
	{name: needsItsValue, thing: thing{
		fields: fields{"protocol": text(), "account": with(text(), required, validating(func(value any, _ string) ([]string, []error) {
			if value != marker {
				return nil, []error{errors.New("no such account")}
			}
			return nil, nil
		}))},
		stores: values{"protocol": "TCP"},
	}},
}

// bugReport is what came of the command repro. The files are empty if it wrote none.
type bugReport struct {
	issue, log, messages string
	status               int
}

func (r bugReport) String() string {
	return fmt.Sprintf("exit status %d:\n%s\n%s\n%s", r.status, r.messages, r.issue, r.log)
}

func (s labStack) repro(nameAndFlags []string, arguments ...string) bugReport {
	folder := filepath.Join(s.t.TempDir(), "report")
	run := s.Command(explainCommand(), slices.Concat([]string{"repro", "--output", folder}, nameAndFlags, []string{"--", "pulumi"}, sandbox.Unattended(arguments))...)
	messages, _ := run.CombinedOutput() // The status is returned.
	issue, _ := os.ReadFile(filepath.Join(folder, "issue.md"))
	log, _ := os.ReadFile(filepath.Join(folder, "case.json"))
	if run.ProcessState.ExitCode() != 0 && exists(folder) {
		s.t.Errorf("it failed, and wrote %s:\n%s", folder, messages)
	}
	return bugReport{string(issue), string(log), string(messages), run.ProcessState.ExitCode()}
}

// reveals looks for a text in any letter case, in hex and in base64.
func (r bugReport) reveals(text string) bool {
	forms := []string{text, hex.EncodeToString([]byte(text))}
	for skipped := range 3 {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(text[skipped:len(text)-(len(text)-skipped)%3])))
	}
	written := strings.ToLower(r.issue + r.log)
	return slices.ContainsFunc(forms, func(form string) bool { return form != "" && strings.Contains(written, strings.ToLower(form)) })
}

func TestAReportHasNoPlantedMarker(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, fullOfMarkers)
	stack.mustRun("pulumi", "stack", "init", marker+"-stack")
	stack.mustRun("pulumi", "config", "set", "lab:token", marker+"-setting")
	name := marker + "-resource"
	stack.declareAll(strings.ReplaceAll(name+`: {THING, options: {ignoreChanges: ['labels["MARK-other"]']}, properties: {
    name: MARK-id, password: {fn::secret: "MARK-!%*"}, port: 734251, tier: gold, labels: {MARK-key: A-MARK}, policy: '{"MARK-key": ["MARK", 734251]}'}}`, "MARK", marker))
	stack.run("up")
	for path, code := range map[string]string{"policy": "state-normalized/json", `labels["` + marker + `-key"]`: "state-normalized/case"} {
		report := stack.repro([]string{name, "--path", path}, "preview")
		if report.status != 0 || !strings.Contains(report.issue, "["+code+"]") || report.reveals(marker) || report.reveals("734251") || report.reveals("-!%*") {
			t.Fatal(report)
		}
		read := stack.Command(explainCommand(), "log", "--format", "json", "-")
		read.Stdin = strings.NewReader(report.log)
		if notes := notesIn(string(must(read.Output()))); len(notes) != 1 || string(notes[0].Cause)+"/"+notes[0].Detail != code {
			t.Errorf("log says:\n%s\n%s", explain.Warning(notes), report)
		}
		// The program in the issue is valid.
		_, program, _ := strings.Cut(report.issue, "runtime: yaml\n")
		program, _, _ = strings.Cut(program, "```")
		other := newBareStack(t, fullOfMarkers)
		must(0, other.SetProgram(program))
		other.run("preview")
	}
}

func TestReproRefusesWhatItCannotMakeSafe(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, needsItsValue)
	expect := func(flags string, status int, says string) bugReport {
		t.Helper()
		report := stack.repro(strings.Fields(flags), "preview")
		if report.status != status || !strings.Contains(report.messages, says) {
			t.Errorf("%s: %s", flags, report)
		}
		return report
	}
	stack.declare("protocol: tcp, account: "+marker, "")
	stack.run("up")
	expect("other", 2, "no resource named other")
	expect("thing", 2, "needs the real value of account. If that may be public, add --values")
	if report := expect("thing --values", 0, "It has your real values at account."); !report.reveals(marker) {
		t.Error(report)
	}
	stack.declare("protocol: tcp, account: {fn::secret: "+marker+"}", "")
	expect("thing --values", 2, "needs the real value of account, which may be secret")

	script(filepath.Join(stack.Dir, "preview"), previewCommand)
	output, _ := stack.Command(explainCommand(), "repro", "thing", "--output", "report", "--", "./preview").CombinedOutput() // It must fail.
	if !strings.Contains(string(output), "add `--prove` to ask it anyway") {
		t.Errorf("around a script:\n%s", output)
	}
}

// failureText stands in for *testing.T where an assertion may fail.
type failureText struct{ strings.Builder }

func (*failureText) Helper() {}

func (f *failureText) Errorf(format string, args ...any) { fmt.Fprintf(f, format, args...) }

// remoteServer passes a replay's calls to a provider's process.
type remoteServer struct {
	pulumirpc.UnimplementedResourceProviderServer
	client pulumirpc.ResourceProviderClient
}

func (s remoteServer) Check(ctx context.Context, request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return s.client.Check(ctx, request)
}

func (s remoteServer) Diff(ctx context.Context, request *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return s.client.Diff(ctx, request)
}

var assertionIn = regexp.MustCompile(`explaintest\.(\w+)\(t.Context\(\), t, server, log, "(\w+)"\)`)

// Each case is one fault of the example. Its report must fail against the faulty type, and pass against the corrected one or say why not.
func TestAReportOnTheExampleIsItsMaintainersTest(t *testing.T) {
	t.Parallel()
	assertions := map[string]func(context.Context, explaintest.T, pulumirpc.ResourceProviderServer, io.Reader, string) bool{
		"AssertReplayClean": explaintest.AssertReplayClean, "AssertReplayEditSeen": explaintest.AssertReplayEditSeen,
	}
	const inRead, inSchema = "cannot show a fix to Create, Update or Read", "cannot show a fix to the Pulumi schema"
	for name, c := range map[string]struct {
		kind, deployed, previewed, options string
		// before is a shell line that runs after the up, and setting is the provider's team.
		before, setting string
		cause           explain.Cause
		whyNot          string
	}{
		"a block's default":  {kind: "Vm", deployed: "disks: [{label: boot}]", cause: explain.DefaultApplied},
		"a block of zeros":   {kind: "Vm", deployed: "disks: [{label: boot, speed: {read: 0}}]", cause: explain.StateOmitted, whyNot: inRead},
		"a suppressor":       {kind: "Vm", deployed: "disks: [{label: boot, speed: {read: 5}}]", previewed: "disks: [{label: boot, speed: {read: 9}}]", cause: explain.DiffSuppressed},
		"a plan modifier":    {kind: "Queue", deployed: "name: jobs, policy: '{}', tier: basic", previewed: "name: jobs, policy: '{}', tier: premium", cause: explain.DiffSuppressed},
		"a respelling":       {kind: "Queue", deployed: `name: jobs, policy: '{"retries": 3}'`, before: "pulumi refresh --yes", cause: explain.StateNormalized, whyNot: inRead},
		"an object":          {kind: "Queue", deployed: "name: jobs, policy: '{}'", previewed: "name: jobs, policy: {retries: 3}", cause: explain.ConversionFailed, whyNot: inSchema},
		"a setting's label":  {kind: "Topic", deployed: "labels: {stage: dev}", setting: "billing", cause: explain.StateExtra, whyNot: inRead},
		"a lost context":     {kind: "Topic", deployed: "labels: {stage: dev, private: secret}", cause: explain.StateOmitted, whyNot: inRead},
		"an ignored change":  {kind: "Topic", deployed: "partitions: 1", options: "ignoreChanges: [partitions]", cause: explain.PlanModified},
		"a state's upgrader": {kind: "Topic", deployed: "retentionHours: 48", before: asFirstRelease, cause: explain.StateUpgraded},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newExampleStack(t, exampleProvider())
			declare := func(properties string) {
				must(0, stack.SetProgram("resources:\n  web: {type: 'example:"+c.kind+"', properties: {"+properties+"}, options: {"+c.options+"}}\n"))
			}
			if c.setting != "" {
				stack.mustRun("pulumi", "config", "set", "example:team", c.setting)
			}
			declare(c.deployed)
			stack.run("up")
			stack.mustRun("sh", "-c", c.before)
			declare(cmp.Or(c.previewed, c.deployed))

			report := stack.repro([]string{"web"}, "preview")
			call := assertionIn.FindStringSubmatch(report.issue)
			if report.status != 0 || call == nil || !strings.Contains(report.issue, "["+string(c.cause)) || !strings.Contains(report.issue, c.whyNot) {
				t.Fatal(report)
			}
			server := remoteServer{client: connectTo(t, startByHand(t, exec.Command(exampleProvider())))}
			must(server.client.Configure(t.Context(), &pulumirpc.ConfigureRequest{}))
			var failure failureText
			if assertions[call[1]](t.Context(), &failure, server, strings.NewReader(report.log), call[2]) || !strings.Contains(failure.String(), "why this") {
				t.Errorf("against the faulty type: %s\n%s", &failure, report)
			}
			if c.whyNot == "" {
				corrected := strings.ReplaceAll(report.log, strings.ToLower(c.kind)+":"+c.kind, "fixed"+c.kind+":Fixed"+c.kind)
				assertions[call[1]](t.Context(), t, server, strings.NewReader(corrected), call[2])
			}
		})
	}
}

// asFirstRelease gives the stack's state the first version of its schema.
const asFirstRelease = `pulumi stack export | sed 's/schema_version\\":\\"1/schema_version\\":\\"0/' | pulumi stack import`
