package integration

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const (
	driftsAndFillsIn = "drift beside what the provider fills in"
	gainsALabel      = "a label is added outside"
	refreshedSince   = "A refresh since the last up"
)

// historyCases are played only under the command.
var historyCases = []labCase{
	{name: driftsAndFillsIn, thing: thing{
		fields: fields{"tier": text(), "size": optional(schema.TypeInt), "class": with(text(), computed)}, stores: values{"class": "cold"}, reads: values{"tier": "iron"},
	}},
	{name: gainsALabel, thing: thing{fields: fields{"labels": stringMap()}, reads: values{"labels": values{"a": "b", "extra": "c"}}}},
}

func TestTheHistoryTellsAnEditFromARefresh(t *testing.T) {
	t.Parallel()
	const program = "tier: gold, size: 1"
	// The provider is asked only about the stack that has a fix to test.
	told, edited := []string{"tier state-differs update", "size input-changed update proved"}, []string{"size input-changed update"}
	open := []string{"tier input-changed update", "size input-changed update"}
	for name, c := range map[string]struct {
		program, env string
		before       []string
		operation    string
		wrapped      bool
		want, says   []string
		never        string
	}{
		"no refresh":                {want: edited, says: []string{"the last update recorded.  recurs:no"}, never: mayBeNoEdit},
		"no refresh, with the wrap": {wrapped: true, want: edited, says: []string{"recurs:no"}, never: mayBeNoEdit},
		"a refresh":                 {before: []string{"refresh"}, want: told, says: []string{refreshedSince, "recurs:no"}, never: mayBeNoEdit},
		"a refresh, with the wrap":  {before: []string{"refresh"}, wrapped: true, want: told, says: []string{refreshedSince}, never: mayBeNoEdit},
		"compressed checkpoints":    {before: []string{"refresh"}, env: "PULUMI_DIY_BACKEND_GZIP=true", want: told},
		"the run's own up is not the last one": {
			before: []string{"refresh"}, operation: "up", want: told, says: []string{refreshedSince},
		},
		"an up after the refresh": {before: []string{"refresh", "up"}, want: edited, says: []string{"recurs:no"}},
		"an up that did not reach it": {
			before: []string{"refresh", "up --target **::demo-dev"}, want: open, says: []string{mayBeNoEdit}, never: refreshedSince,
		},
		"an encrypted value": {
			program: "tier: {'fn::secret': gold}, size: 1", before: []string{"refresh"}, want: []string{open[0], edited[0]},
			says: []string{mayBeNoEdit, "recurs:no"}, never: "gold",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: driftsAndFillsIn, Kind: sdkKind, Bare: !c.wrapped}, cmp.Or(c.env, "LAB_UNUSED="))
			stack.declare(cmp.Or(c.program, program), "")
			for _, operation := range append([]string{"up"}, c.before...) {
				stack.run(strings.Fields(operation)...)
			}
			stack.declare(strings.Replace(cmp.Or(c.program, program), "size: 1", "size: 2", 1), "")
			notes, result := stack.explain(cmp.Or(c.operation, "preview"))
			if expectNotes(t, notes, c.want, c.says...); c.never != "" && strings.Contains(result.notes, c.never) {
				t.Errorf("a note says %q:\n%s", c.never, result.notes)
			}
		})
	}
}

func TestARefreshLaterInAScriptIsNotTakenForAnUp(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: driftsAndFillsIn, Kind: sdkKind, Bare: true})
	stack.declare("tier: gold", "")
	stack.run("up")
	stack.run("refresh")
	script := "pulumi preview --non-interactive && pulumi refresh --run-program --yes --non-interactive"
	must(stack.Command(explainCommand(), "run", "--prove", "--format", "json", "--output", stack.Dir+"/notes", "--", "sh", "-c", script).Output())
	expectNotes(t, notesIn(string(must(os.ReadFile(stack.Dir+"/notes")))), []string{"tier state-differs update"}, refreshedSince)
}

func TestTheHistoryIsThatOfPulumisOwnStackAndFolder(t *testing.T) {
	t.Parallel()
	// Only Pulumi can unpack zstd, so there the command asks it, as it does for any backend but file://.
	for _, packing := range []string{"PULUMI_DIY_BACKEND_ZSTD=false", "PULUMI_DIY_BACKEND_ZSTD=true"} {
		stack := newLabStack(t, launch{Case: driftsAndFillsIn, Kind: sdkKind, Bare: true}, packing)
		stack.declare("tier: gold", "")
		stack.run("up")
		stack.run("up", "--target", "**::demo-dev")
		// The last whole up is then on the second page.
		folder := filepath.Join(stack.Dir, "backend", ".pulumi", "history", "demo", "dev")
		files := slices.DeleteFunc(must(filepath.Glob(folder+"/*.history.json*")), func(name string) bool { return strings.HasSuffix(name, ".attrs") })
		last := slices.Max(files)
		if strings.HasSuffix(last, ".zst") != strings.HasSuffix(packing, "true") {
			t.Fatalf("%s gave %s", packing, last)
		}
		for _, copied := range numbered(60, func(name string) string { return strings.Replace(last, ".history.", name+".history.", 1) }) {
			must(0, os.WriteFile(copied, must(os.ReadFile(last)), 0o600))
		}
		must(stack.Command("pulumi", "stack", "init", "other").Output())
		stack.declare("tier: lead", "")
		command := stack.Command(explainCommand(), append([]string{"run", "--format", "json", "--output", stack.Dir + "/notes", "--", "pulumi"},
			sandbox.Unattended([]string{"preview", "-C", stack.Dir, "--stack", "dev"})...)...)
		command.Dir = t.TempDir()
		must(command.Output())
		expectNotes(t, notesIn(string(must(os.ReadFile(stack.Dir+"/notes")))), []string{"tier input-changed update"}, "recurs:no")
	}
}

func TestAnImportIsNoEdit(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: driftsAndFillsIn, Kind: sdkKind, Bare: true})
	stack.run("import", labToken, "thing", "thing", "--generate-code=false", "--protect=false")
	stack.declare("tier: iron", "")
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, nil)

	stack.declare("tier: iron, class: cold", "")
	stack.run("up")
	stack.declare("tier: iron", "")
	notes, _ = stack.explain("preview")
	expectNotes(t, notes, []string{"class computed-kept none"})
}

func TestWhatTheLastUpStoredComesBack(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: "another word", Kind: sdkKind, Bare: true})
	stack.declare("value: tcp", "")
	stack.run("up")
	for _, before := range []string{"preview", "refresh"} {
		stack.run(before)
		notes, _ := stack.explain("preview")
		expectNotes(t, notes, []string{"value state-differs update proved"}, "The last update stored it that way.", "recurs:likely")
	}
}

func TestIgnoredDriftIsNoIgnoredEdit(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: driftsAndFillsIn, Kind: sdkKind, Bare: true})
	stack.declare("tier: gold", "ignoreChanges: [tier]")
	stack.run("up")
	notes, _ := stack.explain("preview", "--refresh")
	expectNotes(t, notes, []string{"tier drift update"})
	stack.run("refresh")
	notes, _ = stack.explain("preview")
	expectNotes(t, notes, nil)

	stack.declare("tier: lead", "ignoreChanges: [tier]")
	notes, _ = stack.explain("preview")
	expectNotes(t, notes, []string{"tier ignored none"})
}

func TestWhatTheLastUpIgnoredIsNoPermanentDiff(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: gainsALabel, Kind: sdkKind, Bare: true})
	stack.declare("labels: {a: b}", "ignoreChanges: [labels]")
	for _, operation := range []string{"up", "refresh", "up"} {
		stack.run(operation)
	}
	stack.declare("labels: {a: b}", "")
	notes, _ := stack.explain("preview")
	expectNotes(t, notes, []string{"labels.extra state-extra update proved"}, "recurs:unknown", "to remove it")
}

func TestARespellingIsAnEditOnlyAfterAnUp(t *testing.T) {
	t.Parallel()
	imported := newLabStack(t, launch{Case: driftsAndFillsIn, Kind: sdkKind, Bare: true})
	imported.run("import", labToken, "thing", "thing", "--generate-code=false", "--protect=false")
	imported.declare("tier: IRON", "")
	notes, _ := imported.explain("preview")
	expectNotes(t, notes, []string{"tier state-normalized/case update proved"}, "The import read it that way.")

	wrapped := newLabStack(t, launch{Case: driftsAndFillsIn, Kind: sdkKind})
	wrapped.declare("tier: gold", "")
	wrapped.run("up")
	wrapped.declare("tier: GOLD", "")
	notes, _ = wrapped.explain("preview")
	expectNotes(t, notes, []string{"tier input-changed update proved"}, "recurs:no")
}

func TestWhatStackImportWroteIsNotTakenForTheLastUps(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, "edited: {THING, properties: {note: first}}", "other: {THING, properties: {note: a}}")
	// It is among the inputs and the outputs.
	for range 2 {
		stack.editState(`"note": "first"`, `"note": "by hand"`)
	}
	stack.declareAll("edited: {THING, properties: {note: second}}", "other: {THING, properties: {note: b}}")
	notes, _ := stack.explain("preview")
	expectNamed(t, notes, []string{"edited: note input-changed update", "other: note input-changed update"})
	for _, note := range notes {
		if isSure := note.Recurs == explain.RecursNo; isSure != strings.HasSuffix(note.URN, "::other") {
			t.Errorf("%+v", note)
		}
	}
}
