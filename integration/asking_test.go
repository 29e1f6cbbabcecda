package integration

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const (
	refusesSettings = "Configure fails"
	forgivesCase    = "the respelling is forgiven"
	hangsInPlan     = "every plan hangs"
	storesBadly     = "state holds what Check refuses"
	diesInPlan      = "the first plan kills the provider"

	tested   = "value state-normalized/case update proved"
	untested = "value state-normalized/case update"
)

// askingCases are mostly what a provider that respells may have turned into when it is started again.
var askingCases = []labCase{
	{name: refusesSettings, thing: thing{fields: fields{"value": text()}, configuring: func() error { return errors.New(marker + " has expired") }}},
	{name: forgivesCase, thing: thing{fields: fields{"value": with(text(), suppressing(strings.EqualFold))}}},
	{name: storesBadly, thing: thing{stores: values{"value": "other"}, fields: fields{"value": with(text(), func(s *schema.Schema) {
		s.ValidateFunc = validation.StringLenBetween(1, 1)
	})}}},
	{name: hangsInPlan, thing: thing{fields: fields{"value": text()}, customize: func(context.Context, *schema.ResourceDiff, any) error {
		touch(gateFile("asked"))
		select {}
	}}},
	{name: diesInPlan, thing: thing{fields: fields{"value": text()}, customize: func(context.Context, *schema.ResourceDiff, any) error {
		return syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}}},
}

// whenStarted has a line of shell run ahead of the provider.
func (s labStack) whenStarted(line string) {
	program := filepath.Join(s.Dir, "plugins", "pulumi-resource-lab")
	must(0, os.Remove(program))
	script(program, line+"\nexec "+must(os.Executable())+` "$@"`)
}

// whenRestarted does so only when it is the command that starts the provider.
func (s labStack) whenRestarted(line string) {
	s.whenStarted(`if [ -n "$PULUMI_TF_DEBUG_GRPC" ]; then ` + line + "; fi")
}

func becoming(name string) string {
	return "export '" + launch{Case: name, Kind: sdkKind, Bare: true}.variable() + "'"
}

// respellingDeployment has a permanent diff, in a provider without the wrap.
func respellingDeployment(t *testing.T) *deployment {
	d := newDeployment(t, launch{Case: respellsOnSDK, Kind: sdkKind, Bare: true})
	d.declare("value: tcp", "")
	d.run("up")
	return d
}

const previewCommand = "pulumi preview --non-interactive"

// ask runs the command with more arguments, and expects it to succeed and to leave no process or file.
func (d *deployment) ask(arguments string) (notes []explain.Note, output string) {
	d.t.Helper()
	d.output = transcript{}
	d.start("exec $RUN --format json --output notes " + arguments)
	return d.answer()
}

func (d *deployment) answer() (notes []explain.Note, output string) {
	d.t.Helper()
	if status := d.wait(); status != 0 {
		d.t.Fatalf("exit status %d:\n%s", status, &d.output)
	}
	d.expectCreated()
	d.await("the last process to end", func() bool { return len(d.processes(must(os.Executable())))+len(d.processes(explainCommand())) == 0 })
	return notesIn(string(must(os.ReadFile(filepath.Join(d.Dir, "notes"))))), d.output.String()
}

// The restarted provider has the wrap, whose spans show what it is sent.
func TestAskingSendsOnlyHarmlessCalls(t *testing.T) {
	t.Parallel()
	d, r := respellingDeployment(t), newReceiver(t)
	d.whenRestarted("export PULUMI_DIFF_EXPLAIN= '" + respelling(sdkKind).variable() + "' " + strings.Join(r.env(), " ") +
		`; [ ! -t 0 ] && [ ! -t 2 ] && [ "$(cut -d' ' -f6,7 /proc/$$/stat)" = "$$ 0" ] && echo >>"$LAB_GATE/started"`)
	notes, _ := d.ask("-- " + upCommand)
	expectNotes(t, notesOf(notes, "Diff"), []string{tested}, "(tested)")
	spans, _ := r.take()
	calls := slices.DeleteFunc(slices.Sorted(maps.Keys(spans)), func(name string) bool { return !strings.HasPrefix(spans[name][0].GetName(), rpcPrefix) })
	if want := []string{"Cancel", "Check", "Configure", "Diff", "GetMapping", "Handshake"}; !slices.Equal(calls, want) || len(spans["Configure"]) != 1 {
		t.Errorf("the calls were %v, with Configure %d times", calls, len(spans["Configure"]))
	}
	if starts, _ := os.ReadFile(filepath.Join(d.gate, "started")); len(starts) != 1 {
		t.Errorf("it was started %d times in a session of its own with no terminal", len(starts))
	}
}

func TestAProviderThatARefreshConfiguredIsAsked(t *testing.T) {
	t.Parallel()
	notes, _ := respellingDeployment(t).ask("-- " + previewCommand + " --refresh")
	expectNotes(t, notes, []string{tested})
}

func TestAProviderWithNothingToExplainIsNotStartedAgain(t *testing.T) {
	t.Parallel()
	d := respellingDeployment(t)
	d.whenRestarted(`touch "$LAB_GATE/started"`)
	d.declare("value: Tcp", "")
	if notes, _ := d.ask("-- " + previewCommand); len(notes) > 0 || exists(filepath.Join(d.gate, "started")) {
		t.Errorf("it was, or there are notes:\n%s", explain.Warning(notes))
	}
}

func TestAProviderThatCannotBeAskedCostsOneMessage(t *testing.T) {
	t.Parallel()
	for says, line := range map[string]string{
		"it did not start":                   "exit 1",
		"it could not be configured again":   becoming(refusesSettings),
		"it now gives different answers":     becoming(forgivesCase),
		"it stopped before it answered":      becoming(diesInPlan),
		"answers: it did not answer in 15s.": becoming(hangsInPlan),
	} {
		t.Run(says, func(t *testing.T) {
			t.Parallel()
			d := newDeployment(t, launch{Case: respellsOnSDK, Kind: sdkKind, Bare: true})
			d.declareAll("a: {THING, properties: {value: tcp}}", "b: {THING, properties: {value: tcp}}")
			d.run("up")
			d.whenRestarted(line)
			notes, output := d.ask("-- " + previewCommand)
			expectNotes(t, notes, []string{untested, untested})
			if strings.Count(output, "pulumi-diff-explain:") != 1 || !strings.Contains(output, says) || len(leaks(output)) > 0 {
				t.Error(output)
			}
			if waited := strings.Contains(output, "Waiting for the answers of the provider lab"); !waited && line == becoming(hangsInPlan) {
				t.Errorf("no progress was shown:\n%s", output)
			}
		})
	}
}

func TestCtrlCStopsAsking(t *testing.T) {
	t.Parallel()
	d := respellingDeployment(t)
	d.whenRestarted(becoming(hangsInPlan))
	d.start("exec $RUN --format json --output notes -- " + previewCommand)
	d.awaitGate("asked")
	d.signalGroup(syscall.SIGINT)
	notes, output := d.answer()
	if expectNotes(t, notes, []string{untested}); !strings.Contains(output, "Interrupted") || strings.Contains(output, "did not answer") {
		t.Error(output)
	}
}

func TestKillingTheCommandLeavesNoProvider(t *testing.T) {
	t.Parallel()
	d := respellingDeployment(t)
	d.whenRestarted(becoming(hangsInPlan) + "; " + must(os.Executable()) + ` "$@" >/dev/null & true`)
	d.start("exec $RUN -- " + previewCommand)
	d.awaitGate("asked")
	d.signal(syscall.SIGKILL)
	d.wait()
	d.await("the provider, its child and its folder to go", func() bool {
		return len(d.processes(must(os.Executable())))+len(must(filepath.Glob(d.temporary+"/diff-explain*"))) == 0
	})
}

func TestWhoIsAsked(t *testing.T) {
	t.Parallel()
	const mapsVariables = "p: {PROVIDER, options: {envVarMappings: {LAB_FIRST: LAB_TIER}}}"
	for _, c := range []struct {
		kind             kind
		provider, script string
		// inProvider runs when Pulumi starts the provider.
		inProvider string
		why        string
	}{
		{kind: plainKind, why: "it has no Terraform mapping"},
		{kind: sdkKind, provider: mapsVariables, why: "envVarMappings"},
		// A local backend refuses an environment, so it is added once Pulumi has read the file.
		{kind: sdkKind, inProvider: `grep -q ^environment Pulumi.dev.yaml || echo "environment: [team/dev]" >>Pulumi.dev.yaml`, why: "Pulumi ESC"},
		{kind: sdkKind, script: previewCommand + `; trap "exit 0" INT; kill -INT $PPID; while true; do sleep 0.01; done`, why: "the run was interrupted"},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			d := newDeployment(t, launch{Case: respellsOnSDK, Kind: c.kind, Bare: true})
			if d.declare("value: tcp", ""); c.provider != "" {
				d.declareAll(c.provider, "a: {THING, properties: {value: tcp}, options: {provider: '${p}'}}")
			}
			d.run("up")
			if c.inProvider != "" {
				d.whenStarted(c.inProvider)
			}
			command := "-- " + previewCommand
			if c.script != "" {
				command = "-- sh -c '" + c.script + "'"
			}
			for flag, want := range map[string]string{"": untested, "--prove": tested} {
				d.mustRun("sed", "-i", "/^environment/d", "Pulumi.dev.yaml")
				notes, output := d.ask(flag + " " + command)
				isAsked := want == tested
				if c.kind == plainKind && !isAsked {
					// Only a bridged provider's preview shows its plan.
					want += " inferred"
				}
				expectNotes(t, notes, []string{want})
				if strings.Contains(output, c.why) == isAsked {
					t.Errorf("with %q:\n%s", flag, output)
				}
			}
		})
	}
}

func TestProveFalseConfiguresNoProvider(t *testing.T) {
	t.Parallel()
	d := respellingDeployment(t)
	d.whenRestarted(becoming(refusesSettings))
	notes, output := d.ask("--prove=false -- " + previewCommand)
	if expectNotes(t, notes, []string{untested}, "tf:value"); strings.Contains(output, "pulumi-diff-explain:") {
		t.Error(output)
	}
}

// With another instance's settings the provider would answer otherwise, which costs a message.
func TestEachInstanceIsAskedWithItsOwnSettings(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: "default tags change", Kind: sdkKind, Bare: true})
	declare := func(tag string) {
		stack.declareAll("p: {PROVIDER, properties: {defaultTags: {team: p}}}", "q: {PROVIDER, properties: {defaultTags: {owner: q}}}",
			"a: {THING, properties: {tags: {a: "+tag+"}}, options: {provider: '${p}'}}", "b: {THING, properties: {tags: {a: "+tag+"}}, options: {provider: '${q}'}}")
	}
	declare("x")
	stack.run("up")
	declare("z")
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, slices.Repeat([]string{"tags.a input-changed update proved", "tagsAll.a plan-modified update proved <tags.a"}, 2))
}

func TestAFixThatFailsIsNotOffered(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: storesBadly, Kind: sdkKind, Bare: true})
	stack.declare("value: a", "")
	stack.run("up")
	fixesWith := func(flag string) string {
		notes := notesIn(stack.explainWith([]string{"--format=json", flag}, "preview").notes)
		return sandbox.Actions(notes[0])
	}
	if guessed, tried := fixesWith("--prove=false"), fixesWith("--prove"); !strings.Contains(guessed, "match-state") || strings.Contains(tried, "match-state") {
		t.Errorf("without asking %q, and with it %q", guessed, tried)
	}
}
