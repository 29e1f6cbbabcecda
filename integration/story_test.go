package integration

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const addressed = "things with an automatic name and an address that stays"

var storyCases = []labCase{{name: addressed, thing: autoNamed(thing{
	fields: merged(noteAndZone.fields, fields{"name": with(text(), forceNew), "arn": with(text(), output)}), stores: values{"arn": "arn:thing"},
})}}

func newStoryStack(t *testing.T, resources ...string) labStack {
	stack := newLabStack(t, launch{Case: addressed, Kind: sdkKind, Bare: true})
	stack.declareAll(resources...)
	stack.run("up")
	return stack
}

func TestTheAliasOfARenameGivesACleanPreview(t *testing.T) {
	t.Parallel()
	for how, declaration := range map[string]string{"a new name": "name: orders, options: {ALIAS}", "a new parent": "options: {parent: '${group}', ALIAS}"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			const group, user = "group: {THING, properties: {note: group}}", "user: {THING, properties: {zone: '${table.arn}'}}"
			stack := newStoryStack(t, group, "table: {THING, properties: {note: a}}", user)
			declare := func(alias string) {
				stack.declareAll(group, "table: {THING, properties: {note: a}, "+strings.Replace(declaration, "ALIAS", "aliases: ["+alias+"]", 1)+"}", user)
			}
			declare("")
			notes, _ := stack.explain("preview")
			expectNotes(t, notes, []string{"renamed delete inferred", "zone dependency-changed replace <"}, "under "+how, "because it is renamed")
			if how == "a new name" {
				stack.expectCommandExample(t, explain.Renamed)
			}
			declare(string(must(json.Marshal(aliasOption(*sandbox.Fixes(notes[0])[0].AliasParts)))))
			stack.expectClean("with the alias")
		})
	}
}

func TestADeleteIsListedWithWhatDependedOnIt(t *testing.T) {
	t.Parallel()
	const user = "user: {THING, properties: {note: 'arn:thing'}}"
	stack := newStoryStack(t, "table: {THING}", "user: {THING, properties: {note: '${table.arn}'}}")
	stack.declareAll(user)
	stack.expectCommandExample(t, explain.Removed)
	if gated := stack.explainWith([]string{"--fail-on", "replace,delete"}, "preview"); gated.status != 20 {
		t.Errorf("exit status %d:\n%s", gated.status, gated.notes)
	}
	for _, operation := range []string{"preview", "up"} {
		notes, _ := stack.explain(operation)
		expectNamed(t, notes, []string{"table: removed delete"}, "It was used by user.", map[string]string{"preview": "deletes it", "up": "has deleted it"}[operation])
	}
	notes, _ := stack.explain("destroy")
	expectNamed(t, notes, []string{"user: removed delete"}, "pulumi destroy")
}

func TestAResourceInsideAnApplyIsOnlyPerhapsDeleted(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: addressed, Kind: sdkKind, Bare: true})
	declare := func(zone string) {
		stack.declareInGo(declaration{Count: 1, Properties: values{"zone": zone}}, declaration{Count: 1, Properties: values{"note": "db"}, InApply: true})
	}
	declare("a")
	stack.run("up")
	declare("b")
	notes, _ := stack.explain("preview")
	expectNamed(t, notes, []string{"r0: zone input-changed replace proved", "r1: removed delete inferred"}, "inside an `apply`")
	expectNamed(t, stack.upWithPreview(), []string{"r0: zone input-changed replace proved"})
}

func (s labStack) upWithPreview() []explain.Note {
	notes, _ := s.explain("up", "--yes")
	return notes
}

func TestAnUpdateSupersedesItsPreview(t *testing.T) {
	t.Parallel()
	const machine = "vm: {THING, properties: {zone: '${net.arn}'}}"
	stack := newStoryStack(t, "net: {THING, properties: {zone: a}}", machine)
	stack.declareAll("net: {THING, properties: {zone: b}}", machine)
	notes, _ := stack.explain("preview")
	expectNamed(t, notes, []string{"net: zone input-changed replace proved", "vm: zone dependency-changed replace <zone@net"})
	expectNamed(t, stack.upWithPreview(), []string{"net: zone input-changed replace proved"})
}

func TestAReplacementSaysHowItIsUnusual(t *testing.T) {
	t.Parallel()
	for option, want := range map[string]string{
		"protect": "(blocked by protect)", "retainOnDelete": "(the old one stays in the cloud)", "deleteBeforeReplace": "(the old one is deleted first)", "": "",
	} {
		t.Run("option "+option, func(t *testing.T) {
			t.Parallel()
			options := strings.TrimPrefix(option+": true", ": true")
			stack := newStoryStack(t, "a: {THING, properties: {zone: a}, options: {"+options+"}}")
			stack.declareAll("a: {THING, properties: {zone: b}, options: {" + options + "}}")
			output, _ := stack.Command(explainCommand(), "run", "--", "pulumi", "preview").Output()
			if row := strings.TrimSpace("a: your edit of zone "+want) + "\n"; !bytes.Contains(output, []byte(row)) {
				t.Errorf("no %q in:\n%s", row, output)
			}
		})
	}
}

func TestPulumisJSONKeepsStandardOutput(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, "a: {THING, properties: {zone: a}}")
	stack.declareAll("a: {THING, properties: {zone: b}}")
	for flags, isPure := range map[string]bool{"-- pulumi preview --json": true, "-- pulumi preview -j": true, "--format text -- pulumi preview --json": false} {
		var stderr bytes.Buffer
		command := stack.Command(explainCommand(), slices.Concat([]string{"run"}, strings.Fields(flags))...)
		command.Stderr = &stderr
		if stdout := must(command.Output()); json.Valid(stdout) != isPure || strings.Contains(stderr.String(), "[input-changed]") != isPure {
			t.Errorf("%s:\n%s\n%s", flags, stdout, &stderr)
		}
	}
}

func TestNoGateOnDeletesPassesWithoutEvents(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, "a: {THING}", "kept: {THING}")
	stack.declareAll("b: {THING, properties: {note: b}}", "kept: {THING}")
	// The script keeps its events to itself, so only the state in our own backend can tell. The other has a stack of the same name.
	own, other := "file://"+filepath.Join(stack.Dir, "backend"), "file://"+filepath.Join(newStoryStack(t, "c: {THING}").Dir, "backend")
	for backend, want := range map[string]struct {
		status int
		says   string
	}{own: {20, "a: not in your program [removed]"}, other: {2, "--fail-on cannot pass"}, "file://" + t.TempDir(): {2, "--fail-on cannot pass"}} {
		command := stack.Command(explainCommand(), "run", "--fail-on", "delete", "--", "sh", "-c", "PULUMI_BACKEND_URL="+own+" "+previewCommand+" --event-log elsewhere")
		command.Env = append(command.Env, "PULUMI_BACKEND_URL="+backend)
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != want.status || !bytes.Contains(output, []byte(want.says)) {
			t.Errorf("with the backend %s:\n%s", backend, output)
		}
	}
}
