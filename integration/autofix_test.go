package integration

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const (
	respellsProtocol = "the protocol is stored in upper case"
	// awkwardText has what would be code or an interpolation if it were not written as a literal.
	awkwardText = "${A.B} $$ \"'\\\n`X`"
)

var autofixCases = []labCase{
	{name: respellsProtocol, thing: thing{
		fields: fields{"protocol": text(), "note": text(), "name": with(text(), forceNew, defaulting("thing"))},
		stores: values{"protocol": "TCP"}, idFrom: "name",
	}},
	{name: awkwardText, thing: thing{fields: fields{"greeting": text()}, stores: values{"greeting": awkwardText}}},
}

// fixed is what came of the command fix.
type fixed struct {
	patch, messages string
	status          int
}

func (f fixed) String() string {
	return fmt.Sprintf("exit status %d:\n%s\n%s", f.status, f.messages, f.patch)
}

var plainPreview = strings.Fields(previewCommand)

func (s labStack) fix(flags string, command ...string) fixed {
	run := s.Command(explainCommand(), slices.Concat([]string{"fix"}, strings.Fields(flags), []string{"--"}, command)...)
	var patch, messages bytes.Buffer
	run.Stdout, run.Stderr = &patch, &messages
	_ = run.Run() // The status is returned.
	return fixed{patch.String(), messages.String(), run.ProcessState.ExitCode()}
}

func (s labStack) read(file string) string {
	return string(must(os.ReadFile(filepath.Join(s.Dir, file))))
}

func (s labStack) expectNothingToFix(command ...string) {
	s.t.Helper()
	if again := s.fix("--write", command...); again.status != 0 || again.patch != "" {
		s.t.Errorf("a second run has more to do: %s", again)
	}
}

func TestFixEndsADiffAndARenameInYAML(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, respellsProtocol)
	const web = "web: {THING, properties: {protocol: tcp}}"
	stack.declareAll(web, "table: {THING, properties: {protocol: TCP, name: shop-orders}}")
	stack.run("up")
	stack.declareAll(web, "orders: {THING, properties: {protocol: TCP, name: shop-orders}, options: {protect: false}}")
	want := strings.NewReplacer("tcp", "TCP", "false", "false, aliases: [{name: 'table'}]").Replace(stack.read("Pulumi.yaml"))
	if result := stack.fix("--write", plainPreview...); result.status != 0 || stack.read("Pulumi.yaml") != want {
		t.Fatal(result)
	}
	stack.expectClean("after fix")
	stack.expectNothingToFix(plainPreview...)
}

func TestFixWritesAValueAsALiteral(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, awkwardText)
	stack.declare(fmt.Sprintf("greeting: %q", strings.ReplaceAll(strings.ToLower(awkwardText), "$", "$$")), "")
	stack.run("up")
	if result := stack.fix("--write", plainPreview...); result.status != 0 {
		t.Fatal(result)
	}
	stack.expectClean("after fix")
}

func TestFixLeavesComputedAndSecretValuesUnlessItMayIgnoreThem(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, respellsProtocol)
	stack.declareAll("first: {THING, properties: {protocol: TCP, note: tcp}}", "computed: {THING, properties: {protocol: '${first.note}'}}")
	stack.run("up")
	expectLeftAlone := func(says string) fixed {
		before, result := stack.read("Pulumi.yaml"), stack.fix("--write", plainPreview...)
		if result.status != 0 || stack.read("Pulumi.yaml") != before || !strings.Contains(result.messages, says) {
			t.Error(result)
		}
		return result
	}
	expectLeftAlone("the value is computed")

	stack.declareAll("hidden: {THING, properties: {protocol: {fn::secret: tcp}}}")
	stack.run("up")
	if result := expectLeftAlone("the value may be secret"); strings.Contains(strings.ToLower(result.String()), "tcp") {
		t.Error(result)
	}
	if result := stack.fix("--write --allow hides-changes", plainPreview...); !strings.Contains(result.patch, "ignoreChanges") {
		t.Error(result)
	}
	stack.expectClean("with ignoreChanges")
}

func TestAnInterruptDuringTheSecondPreviewRestoresTheProgram(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		d := newDeployment(t, launch{Case: respellsProtocol, Kind: sdkKind, Bare: true})
		d.declare("protocol: tcp", "")
		d.run("up")
		before := d.read("Pulumi.yaml")
		// The second preview cannot end before the signal has come.
		script(filepath.Join(d.Dir, "preview"), `grep -q TCP Pulumi.yaml && touch "$`+gateVariable+`/edited" && exec sleep 100; exec `+previewCommand)
		d.start("exec " + explainCommand() + " fix --write -- ./preview")
		d.awaitGate("edited")
		must(0, syscall.Kill(-d.command.Process.Pid, signal))
		if status := d.wait(); status != 2 || d.read("Pulumi.yaml") != before || !strings.Contains(d.output.String(), "every file is restored") {
			t.Errorf("%v: exit status %d:\n%s", signal, status, &d.output)
		}
	}
}

func TestFixDoesNotRepeatAScriptThatUpdates(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, respellsProtocol)
	stack.declare("protocol: tcp", "")
	stack.run("up")
	before, result := stack.read("Pulumi.yaml"), stack.fix("--write", "sh", "-c", "echo >>runs; "+upCommand)
	if result.status != 2 || stack.read("runs") != "\n" || stack.read("Pulumi.yaml") != before || !strings.Contains(result.patch, "TCP") {
		t.Error(result)
	}
}
