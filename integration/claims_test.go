package integration

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/finding"
)

// These tests are about claims that only the stack's past, or the engine, can bear out. Their expectations are model-labelled.

const (
	keepsItsSize     = "an update that keeps the old size"
	refusesLargeSize = "an update that the cloud refuses"
	unreadDefaults   = "an import that does not read defaults"
	deprecatedField  = "an import of a deprecated field"
	unnamedWriteOnly = "a write-only value with an ordinary name"
	policyPack       = "pulumi-analyzer-policy-lab"
)

var pastCases = []labCase{
	{name: keepsItsSize, thing: storing("10Gi")},
	{name: refusesLargeSize, thing: thing{fields: fields{"size": optional(schema.TypeInt)}, called: func(operation string) error {
		if operation == "update" {
			return errors.New("too large")
		}
		return nil
	}}},
	{name: unreadDefaults, thing: thing{reads: values{"name": "web", "size": 3}, fields: fields{
		"name": text(), "size": optional(schema.TypeInt), "drain_timeout": with(text(), defaulting("5m")),
		"limits": oneBlock(fields{"rate": with(optional(schema.TypeInt), defaulting(10)), "burst": with(optional(schema.TypeInt), defaulting(20))}),
	}}},
	{name: deprecatedField, thing: thing{reads: values{"name": "web", "zone": "a"}, fields: fields{
		"name": text(), "zone": with(text(), defaulting("a"), func(s *schema.Schema) { s.Deprecated = "Use region." }),
	}}},
	{name: unnamedWriteOnly, thing: thing{fields: fields{"password": {Type: schema.TypeString, Optional: true, WriteOnly: true}}}},
}

func newBareStack(t *testing.T, name string, env ...string) labStack {
	return newLabStack(t, launch{Case: name, Kind: sdkKind, Bare: true}, env...)
}

func (s labStack) importThing() {
	s.run("import", labToken, "thing", "thing", "--generate-code=false", "--protect=false")
}

func TestAnEditThatWasNeverAppliedIsToldFromARewrite(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, keepsItsSize)
	stack.declare("value: 20Gi", "")
	stack.run("up")
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, []string{"value state-differs update proved"})
	stack.declare("value: 10Gi", "")
	stack.run("up")
	stack.declare("value: 20Gi", "")
	notes, _ = stack.explain("up")
	expectNotes(t, notes, []string{"value input-changed update", "value apply-inconsistent none inferred"})
	notes, _ = stack.explain("preview")
	expectNotes(t, notes, []string{"value state-differs/not-applied update proved"}, "recurs:likely")
}

func TestStateMayHoldWhatTheCloudRefused(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, refusesLargeSize)
	stack.declare("size: 1", "")
	stack.run("up")
	stack.declare("size: 999", "")
	must(stack.Run("up"))
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, []string{"option-changed/retry update"}, "refused", "`pulumi refresh --stack dev`")
}

func TestAnImportIsItsOwnSituation(t *testing.T) {
	t.Parallel()
	for _, isBare := range []bool{true, false} {
		stack := newLabStack(t, launch{Case: unreadDefaults, Kind: sdkKind, Bare: isBare})
		stack.importThing()
		stack.declare("name: api, limits: {rate: 5}", "")
		notes, result := stack.explain("preview")
		for i := range notes {
			notes[i].Certainty = explain.Observed
			notes[i].Detail = strings.TrimSuffix(notes[i].Detail, "schema")
		}
		expectNotes(t, notes, []string{
			"drainTimeout default-applied update", "limits import-missing update", "name input-changed update", "size import-missing/not-in-program update",
		}, "did not read it. The next update", "overwrites the value that was imported", "removes it")
		if text := stack.judgeText(result.notes); strings.Contains(text, "your edit") || strings.Contains(text, "No action") || strings.Contains(text, "come back") {
			t.Error(text)
		}
		stack.run("up")
		stack.declare("name: web, limits: {rate: 5}", "")
		_, result = stack.explain("preview")
		if text := stack.judgeText(result.notes); !strings.Contains(text, "your edit") || !strings.Contains(text, "No action") {
			t.Errorf("after an up:\n%s", text)
		}
	}
}

// judgeText shows a report as text.
func (s labStack) judgeText(report string) string {
	command := s.Command(explainCommand(), "log", "-")
	command.Stdin = strings.NewReader(report)
	return string(must(command.Output()))
}

func TestAnImportDropsADeprecatedField(t *testing.T) {
	t.Parallel()
	notes, _ := newBareStack(t, deprecatedField).explain("import", labToken, "thing", "thing", "--generate-code=false")
	expectNotes(t, notes, []string{"zone import-missing/deprecated none inferred"})
}

func TestThePulumiSchemaTellsWhatIsWriteOnly(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, unnamedWriteOnly)
	stack.declare("password: a", "")
	stack.run("up")
	stack.declare("password: b", "")
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, []string{"password diff-suppressed none inferred"}, "write-only")
}

func TestWhatTheHistoryCannotRuleOutStaysOpen(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before func(labStack)
		want   string
	}{
		"a failed up under the project's refresh": {want: "tier state-differs update", before: func(s labStack) {
			const refreshing = "options: {refresh: always}\nresources:\n  thing: {type: '" + labToken + "', properties: {tier: gold, size: %s}}\n"
			must(0, s.SetProgram(fmt.Sprintf(refreshing, "[wrong, type]")))
			must(s.Run("up"))
			must(0, s.SetProgram(fmt.Sprintf(refreshing, "1")))
		}},
		"a target in a variable": {want: "tier input-changed update", before: func(s labStack) {
			s.run("refresh")
			s.mustRun("env", "PULUMI_OPTION_TARGET=**::demo-dev", "pulumi", "up", "--yes", "--skip-preview")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newBareStack(t, driftsAndFillsIn)
			stack.declare("tier: gold, size: 1", "")
			stack.run("up")
			c.before(stack)
			notes, _ := stack.explain("preview", "--refresh=false")
			if len(notes) != 1 || notes[0].Recurs != explain.RecursUnknown || notes[0].Certainty == explain.Proved || strings.Contains(notes[0].Message, "last update recorded") {
				t.Errorf("%+v", notes)
			}
		})
	}
}

func TestTheHistoryIsThatOfTheStackInTheLog(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, driftsAndFillsIn)
	stack.declare("tier: gold, size: 1", "")
	stack.run("up")
	stack.run("refresh")
	// The selected stack's history ends with an up, after which any difference would be an edit.
	stack.mustRun("pulumi", "stack", "init", "other")
	stack.run("up")
	// It stands in for `pulumi env run`, which needs Pulumi Cloud.
	standIn := filepath.Join(stack.Dir, "esc", "pulumi")
	script(standIn, `if [ "$1" = env ]; then shift 4; exec "$@"; fi; exec pulumi "$@"`)
	lines := stack.judge("run", "--", standIn, "env", "run", "production", "--", "pulumi", "preview", "-s", "dev").lines
	if len(lines) != 1 || lines[0].Cause != explain.StateDiffers || !strings.Contains(lines[0].Message, "A refresh since the last up") {
		t.Errorf("%+v", lines)
	}
}

func TestGitShowsThatNobodyEditedTheProgram(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, driftsAndFillsIn, "GIT_CONFIG_GLOBAL="+os.DevNull)
	write := func(name, text string) { must(0, os.WriteFile(filepath.Join(stack.Dir, name), []byte(text), 0o600)) }
	write(".gitignore", "*\n!Pulumi.yaml\n")
	write("tier.txt", "gold")
	stack.declare("tier: {'fn::readFile': tier.txt}", "")
	stack.mustRun("sh", "-c", "git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm first")
	stack.run("up")
	write("tier.txt", "lead")
	if text := stack.explainAs("text", "preview").notes; strings.Contains(text, "your edit") || !strings.Contains(text, "according to git") {
		t.Error(text)
	}
	stack.declare("tier: lead", "")
	if text := stack.explainAs("text", "preview").notes; !strings.Contains(text, "your edit") {
		t.Errorf("after an edit:\n%s", text)
	}
}

// remediator is a policy pack that gives every thing the tier silver.
type remediator struct {
	pulumirpc.UnimplementedAnalyzerServer
}

func servePolicyPack() {
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer()
	pulumirpc.RegisterAnalyzerServer(server, remediator{})
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	must(0, server.Serve(listener))
}

func (remediator) GetAnalyzerInfo(context.Context, *emptypb.Empty) (*pulumirpc.AnalyzerInfo, error) {
	return &pulumirpc.AnalyzerInfo{Name: "costs", Version: "1"}, nil
}

func (remediator) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (remediator) Analyze(context.Context, *pulumirpc.AnalyzeRequest) (*pulumirpc.AnalyzeResponse, error) {
	return &pulumirpc.AnalyzeResponse{}, nil
}

func (remediator) Remediate(_ context.Context, request *pulumirpc.AnalyzeRequest) (*pulumirpc.RemediateResponse, error) {
	if request.GetType() != labToken {
		return &pulumirpc.RemediateResponse{}, nil
	}
	request.GetProperties().GetFields()["tier"] = structpb.NewStringValue("silver")
	return &pulumirpc.RemediateResponse{Remediations: []*pulumirpc.Remediation{{PolicyName: "cheap-tier", PolicyPackName: "costs", Properties: request.GetProperties()}}}, nil
}

func TestAPolicysValueIsNoEdit(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, driftsAndFillsIn)
	stack.declare("tier: gold, size: 1", "")
	stack.run("up")
	pack := filepath.Join(stack.Dir, policyPack)
	must(0, os.Symlink(must(os.Executable()), pack))
	stack.declare("tier: gold, size: 2", "")
	notes, _ := stack.explain("preview", "--policy-pack", pack)
	expectNotes(t, notes, []string{"tier transformed/policy update", "size input-changed update"}, "cheap-tier")
}

func TestAResourceThatIsAlreadyDeleted(t *testing.T) {
	t.Parallel()
	const triggered = "db: {THING, properties: {zone: a}, options: {replacementTrigger: one}}"
	stack := newStoryStack(t, triggered)
	const live = `"urn": "urn:pulumi:dev::demo::` + labToken + `::db",`
	stack.editState(live, live+`"pendingReplacement": true,`)
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, []string{"option-changed/pending replace"}, "already gone")
}

func TestWhatBlocksOrBeginsAReplacement(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		option, autonaming string
		want               []finding.Caveat
	}{
		"nothing":         {},
		"import option":   {option: "import: thing", want: []finding.Caveat{finding.ImportBlocks}},
		"a verbatim name": {autonaming: "{mode: verbatim}", want: []finding.Caveat{finding.DeletesFirst}},
		"a random name":   {autonaming: "{pattern: '${name}-${hex(6)}'}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: addressed, Kind: sdkKind, Bare: true})
			declare := func(zone, option string) {
				program := "resources:\n  db: {type: '" + labToken + "', properties: {zone: " + zone + "}, options: {" + option + "}}\n"
				if c.autonaming != "" {
					program += "config: {'pulumi:autonaming': {value: " + c.autonaming + "}}\n"
				}
				must(0, stack.SetProgram(program))
			}
			declare("a", "")
			stack.run("up")
			declare("b", c.option)
			// Without events, the calls alone must show it.
			stack.mustRun("env", "PULUMI_DEBUG_GRPC=log", "pulumi", "preview")
			if lines := stack.judge("log", "log").lines; len(lines) == 0 || !slices.Equal(lines[0].Where().Caveats, c.want) {
				t.Errorf("%+v", lines)
			}
		})
	}
}

func TestWhatPulumiDoesNotDeleteIsNotRemoved(t *testing.T) {
	t.Parallel()
	const db = "urn:pulumi:dev::demo::" + labToken + "::db"
	// With an event log of its own, the script leaves the steps to be read from state.
	gate := func(stack labStack, want int, operation string) {
		stack.expectStatus(want, "run", "--fail-on=delete", "--", "sh", "-c", "pulumi "+operation+" --event-log own-events")
	}
	stack := newStoryStack(t, thingInZoneA, anotherThing)
	stack.declareAll(anotherThing)
	gate(stack, gateMatched, "preview")
	stack.editState(`"urn": "`+db+`",`, `"urn": "`+db+`", "viewOf": "urn:pulumi:dev::demo::`+labToken+`::other",`)
	gate(stack, 0, "preview")
	stack.editState(`"viewOf"`, `"ignored"`)
	stack.mustRun("pulumi", "state", "delete", "--yes", db)
	gate(stack, 0, "up --yes --skip-preview")
}
