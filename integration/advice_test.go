package integration

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// These tests are about advice that takes an experiment, or the engine. Their expectations are model-labelled.

const (
	migrates         = "a switch avoids the replacement"
	hasNoSwitch      = "no switch avoids the replacement"
	writeOnlyPair    = "a write-only value with a version"
	movesToSuccessor = "a deprecated property has a successor"
	revokedOutside   = "drift that forces replacement"
	respellsAndEdits = "a respelled value beside an ordinary one"
)

func replacesEngineUnless(switchName string) thing {
	return thing{
		fields: fields{"engine": text(), "force": optional(schema.TypeBool), "migrate": optional(schema.TypeBool)},
		customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if isOn, _ := d.Get(switchName).(bool); isOn || !d.HasChange("engine") || d.Id() == "" {
				return nil
			}
			return d.ForceNew("engine")
		},
	}
}

var wayOutCases = []labCase{
	{name: migrates, thing: replacesEngineUnless("migrate")},
	{name: hasNoSwitch, thing: replacesEngineUnless("engine")},
	{name: writeOnlyPair, thing: thing{fields: fields{
		"password_wo": {Type: schema.TypeString, Optional: true, WriteOnly: true}, "password_wo_version": optional(schema.TypeInt),
	}}},
	{name: movesToSuccessor, thing: thing{fields: fields{
		"vault_uri": with(text(), forceNew, func(s *schema.Schema) { s.Deprecated = "Use vault_id." }), "vault_id": text(),
	}}},
	{name: revokedOutside, thing: thing{fields: fields{"grants": with(stringsIn(schema.TypeSet), forceNew)}, reads: values{"grants": []any{"usage"}}}},
	{name: respellsAndEdits, thing: thing{fields: fields{"value": text(), "note": text(), "zone": with(text(), forceNew)}, stores: values{"value": "TCP"}}},
}

// editedNotes deploys a program around a provider without the wrap, and explains the preview of another.
func editedNotes(t *testing.T, name, before, after string) (labStack, []explain.Note) {
	stack := newBareStack(t, name)
	stack.declare(before, "")
	stack.run("up")
	stack.declare(after, "")
	notes, _ := stack.explain("preview")
	return stack, notes
}

func TestAHarmlessWayOutIsFound(t *testing.T) {
	t.Parallel()
	for reason, c := range map[string]struct {
		name, before, after string
		want                []string
		fixes, followed     string
	}{
		"a switch": {
			name: migrates, before: "engine: a", after: "engine: b", want: []string{"engine input-changed replace proved"},
			fixes: "set migrate", followed: "engine: b, migrate: true",
		},
		"no switch": {name: hasNoSwitch, before: "engine: a", after: "engine: b", want: []string{"engine input-changed replace proved"}},
		"a version": {
			name: writeOnlyPair, before: "passwordWo: a, passwordWoVersion: 1", after: "passwordWo: b, passwordWoVersion: 1",
			want: []string{"passwordWo diff-suppressed none inferred"}, fixes: "set passwordWoVersion", followed: "passwordWo: b, passwordWoVersion: 2",
		},
		"a value that moves": {
			name: movesToSuccessor, before: "vaultUri: main", after: "vaultId: main", fixes: "ignore-changes vaultUri",
			want: []string{"vaultUri input-changed/deprecated replace proved", "vaultId input-changed update <vaultUri"},
		},
		"another value": {
			name: movesToSuccessor, before: "vaultUri: main", after: "vaultId: spare",
			want: []string{"vaultUri input-changed replace proved", "vaultId input-changed update proved"},
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			stack, notes := editedNotes(t, c.name, c.before, c.after)
			expectNotes(t, notes, c.want)
			if got := sandbox.Actions(notes[0]); got != c.fixes || (got != "" && !sandbox.Fixes(notes[0])[0].Tried) {
				t.Fatal(explain.Warning(notes))
			}
			if c.fixes == "" {
				return
			}
			if c.followed != "" {
				stack.declare(c.followed, "")
			} else {
				stack.declare(c.after, ignoring(sandbox.Fixes(notes[0])[0].Paths...))
			}
			if result := stack.run("up"); result.Changes["update"] != 1 || result.Changes["replace"] != 0 {
				t.Error(result.Output)
			}
		})
	}
}

func TestDriftThatReplacesIsStillAChoice(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, revokedOutside)
	stack.declare("grants: [create, usage]", "")
	stack.run("up")
	notes, _ := stack.explain("preview", "--refresh")
	if len(notes) != 2 {
		t.Fatal(explain.Warning(notes))
	}
	for _, note := range notes {
		if sandbox.Actions(note) != "remove grants[0] !adopts-drift, apply !replaces" || !strings.Contains(note.Fix, "`pulumi up --refresh --stack dev`") {
			t.Error(explain.Warning(notes))
		}
	}
}

func TestNoFixSendsTheUserToStateForWhatItLacks(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, driftsAndFillsIn)
	stack.declare("tier: gold", "")
	stack.run("up")
	for _, operation := range []string{"preview --refresh", "refresh"} {
		notes, _ := stack.explain(strings.Fields(operation)...)
		fix, isSaved := notes[0].Fix, operation == "refresh"
		if sandbox.Actions(notes[0]) == "" || strings.Contains(fix, "stack export") != isSaved || strings.Contains(fix, "up --refresh") == isSaved {
			t.Errorf("%s: %s", operation, fix)
		}
	}

	importing := newBareStack(t, unreadDefaults)
	importing.declare("name: web, drainTimeout: 5m", "import: thing")
	notes, _ := importing.explain("preview")
	expectNotes(t, notes[len(notes)-1:], []string{"size import-missing/not-in-program update proved"}, "the value in the cloud")
}

func TestAnAliasWorksOnEveryStack(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, thingInZoneA)
	stack.mustRun("pulumi", "stack", "init", "prod")
	stack.run("up")
	stack.declareAll("orders: {THING, properties: {zone: a}}")
	notes, _ := stack.explain("preview", "--stack", "dev")
	if strings.Contains(notes[0].Fix, "urn:") {
		t.Error(notes[0].Fix)
	}
	alias := must(json.Marshal(aliasOption(*sandbox.Fixes(notes[0])[0].AliasParts)))
	stack.declareAll("orders: {THING, properties: {zone: a}, options: {aliases: [" + string(alias) + "]}}")
	stack.expectClean("on the other stack")
}

func TestACommandActsOnTheStackThatWasExplained(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, `"it's": {THING, properties: {zone: a}}`)
	stack.mustRun("pulumi", "state", "taint", "--yes", "urn:pulumi:dev::demo::"+labToken+"::it's")
	stack.mustRun("pulumi", "stack", "init", "other")
	notes, _ := stack.explain("preview", "-s", "dev")
	stack.mustRun("sh", "-c", sandbox.Fixes(notes[0])[0].Command+" --yes")
	notes, _ = stack.explain("preview", "-s", "dev")
	expectNotes(t, notes, nil)
}

func TestFollowingAnIgnoreChangesBringsSilence(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, driftsAndFillsIn)
	stack.declare("tier: gold, size: 1", "")
	stack.run("up")
	stack.declare("tier: gold, size: 1", ignoring("tier"))
	stack.run("up", "--refresh")
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, nil)

	const staleValues = "also sends the values in ignoreChanges"
	stack.declare("tier: gold, size: 2", ignoring("tier"))
	for _, flags := range [][]string{nil, {"--refresh"}} {
		text := strings.Join(strings.Fields(stack.explainAs("text", append([]string{"preview"}, flags...)...).notes), " ")
		if strings.Contains(text, "[ignored]") || strings.Contains(text, "Updating thing "+staleValues) != (flags == nil) {
			t.Errorf("%q: %s", flags, text)
		}
	}

	stack.declare("tier: lead, size: 1", ignoring("tier"))
	notes, _ = stack.explain("preview")
	expectNotes(t, notes, []string{"tier ignored none"})
}

func TestAProviderIsAskedOnlyWhereItsAnswerCanMatter(t *testing.T) {
	t.Parallel()
	stack, notes := editedNotes(t, respellsAndEdits, "value: TCP, note: a, zone: a", "value: TCP, note: b, zone: a")
	expectNotes(t, notes, []string{"note input-changed update"})
	proved := stack.explainWith([]string{"--format=json", "--prove"}, "preview")
	expectNotes(t, notesIn(proved.notes), []string{"note input-changed update proved"})
	stack.declare("value: TCP, note: a, zone: b", "")
	notes, _ = stack.explain("preview")
	expectNotes(t, notes, []string{"zone input-changed replace proved"})

	_, notes = editedNotes(t, respellsAndEdits, "value: tcp", "value: tcp")
	expectNotes(t, notes, []string{"value state-normalized/case update proved"})
}
