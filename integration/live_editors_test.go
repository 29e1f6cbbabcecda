//go:build live

package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/source"
	generated "github.com/diffexplain/diffexplain/internal/testkit/programs"
)

// withParsers gives the editors Node.js and Python, and returns a project's folder that has Pulumi's Node.js SDK.
func withParsers(t testing.TB) string {
	t.Setenv("PATH", nodePrograms()+":"+os.Getenv("PATH"))
	t.Setenv("NODE_PATH", nodeModules())
	t.Setenv("PULUMI_PYTHON_CMD", condaProgram("bin/python3", "python=3.9"))
	folder := t.TempDir()
	must(0, os.Symlink(nodeModules(), filepath.Join(folder, "node_modules")))
	return folder
}

// standIn runs a program's text with a script that records its resources.
func standIn(interpreter, script string) func(string) (map[string]generated.Declared, error) {
	return func(text string) (declared map[string]generated.Declared, err error) {
		command := exec.Command(interpreter, filepath.Join("testdata", "standins", script))
		command.Stdin = strings.NewReader(text)
		output, err := command.CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
		return declared, json.Unmarshal(output, &declared)
	}
}

func TestEditorsMakeRandomEdits(t *testing.T) {
	folder := withParsers(t)
	node, python := standIn("node", "run.js"), standIn(os.Getenv("PULUMI_PYTHON_CMD"), "run.py")
	for language, run := range map[generated.Language]func(string) (map[string]generated.Declared, error){
		generated.TypeScript: node, generated.JavaScript: node, generated.Python: python,
	} {
		for seed := range uint64(8) {
			if err := generated.NewTrial(language, seed, 150).Check(t.Context(), folder, run); err != nil {
				t.Errorf("%s, seed %d: %.6000v", language, seed, err)
				break
			}
		}
	}
}

func TestEditorsWriteWhatAPersonWould(t *testing.T) {
	folder := withParsers(t)
	label := source.Change{Schema: generated.Schema, Steps: []source.Step{{Path: evidence.ParsePath("bootDisk.diskLabel"), Old: "a", New: "A"}}}
	tag := source.Change{Schema: generated.Schema, Steps: []source.Step{{Path: evidence.ParsePath("tags.CostCenter"), New: "a"}}}
	ignore := source.Change{Options: source.Options{IgnoreChanges: []string{"diskSize"}}}
	unparent := source.Change{Options: source.Options{Alias: &note.AliasParts{NoParent: true}}}
	for _, c := range []struct {
		file   string
		change source.Change
		// after is the edited text, or the reason to leave it alone.
		before, after string
	}{
		{"a.ts", label, "new Thing('web', { bootDisk: { diskLabel: 'a' } });", "new Thing('web', { bootDisk: { diskLabel: 'A' } });"},
		{"a.ts", label, "new Thing('web', { bootDisk });", "computed"},
		{"a.ts", label, "new Thing('web', { bootDisk: { diskLabel: `${a}` } });", "computed"},
		{"a.ts", label, "new Thing('web', { bootDisk: { diskLabel: 'a', ...more } });", "computed"},
		{"a.ts", label, "new Thing('web', {", "does not parse"},
		{"a.ts", ignore, "new Thing('web', {}, { parent });", "new Thing('web', {}, { parent, ignoreChanges: ['diskSize'] });"},
		{"a.ts", unparent, `new Thing("web", {});`, "import * as pulumi from \"@pulumi/pulumi\";\nnew Thing(\"web\", {}, { aliases: [{ parent: pulumi.rootStackResource }] });"},
		{"a.js", ignore, `new Thing("web", {}, opts);`, "const pulumi = require(\"@pulumi/pulumi\");\nnew Thing(\"web\", {}, pulumi.mergeOptions(opts, { ignoreChanges: [\"diskSize\"] }));"},
		{"a.py", label, "Thing('web', boot_disk={'disk_label': 'a'})", "Thing('web', boot_disk={'disk_label': 'A'})"},
		{"a.py", label, "Thing('web', ThingArgs(boot_disk=DiskArgs(disk_label='a')))", "Thing('web', ThingArgs(boot_disk=DiskArgs(disk_label='A')))"},
		{"a.py", label, "Thing('web', boot_disk={'diskLabel': 'a'})", "Thing('web', boot_disk={'diskLabel': 'A'})"},
		{"a.py", label, "Thing('web', boot_disk={'disk_label': f'{a}'})", "computed"},
		{"a.py", label, "Thing('web', boot_disk={'disk_label': ('a'\n  '')})", "Thing('web', boot_disk={'disk_label': ('A')})"},
		{"a.py", tag, "Thing('web', tags=dict(env='a'))", "Thing('web', tags=dict(env='a', CostCenter='a'))"},
		{"a.py", tag, "Thing('web', tags={'env': ('a')})", "computed"},
		{"a.py", ignore, "Thing('web', **common)", "computed"},
		{"a.py", ignore, "Thing('web')", "import pulumi\nThing('web', opts=pulumi.ResourceOptions(ignore_changes=['disk_size']))"},
		{"a.py", ignore, "import pulumi as p; Thing('web', opts=o)", "import pulumi as p; Thing('web', opts=p.ResourceOptions.merge(o, p.ResourceOptions(ignore_changes=['disk_size'])))"},
	} {
		file := filepath.Join(folder, c.file)
		request := source.Request{Target: source.Target{Name: "web", Type: "Thing", Line: 1}, Changes: []source.Change{c.change}}
		edits, outcomes, err := source.Edit(t.Context(), source.EditorFor(file), file, c.before, []source.Request{request})
		if err == nil {
			err = outcomes[0].Refusal
		}
		if got := must(udiff.Apply(c.before, edits)); got != c.after && !strings.Contains(fmt.Sprint(err), c.after) {
			t.Errorf("%s became %s: %v", c.before, got, err)
		}
	}
}

// BenchmarkEditors edits most resources of one file. It compares that with a bare preview of 1,000 resources.
func BenchmarkEditors(b *testing.B) {
	folder := withParsers(b)
	stack := newExampleStack(b, bareExample(), "PULUMI_EXPERIMENTAL=true", "PULUMI_SKIP_CHECKPOINTS=true")
	stack.declareInGo(declaration{Type: "example:index/vm:Vm", Count: 1000, Properties: values{"size": "small"}})
	stack.run("up")
	preview := median([]float64{timed(stack.previewWith()), timed(stack.previewWith()), timed(stack.previewWith())})
	for _, language := range []generated.Language{generated.YAML, generated.TypeScript, generated.Python} {
		for _, resources := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(language, "/", resources), func(b *testing.B) {
				file, trial := filepath.Join(folder, string(language)), generated.NewTrial(language, 0, resources)
				seconds := timed(func() {
					if edits, _, err := source.Edit(b.Context(), source.EditorFor(file), file, trial.Text, trial.Requests); len(edits) < resources/2 {
						b.Fatal(err)
					}
				})
				b.ReportMetric(seconds, "edit-s")
				b.ReportMetric(seconds/preview, "x-preview-of-1000")
			})
		}
	}
}
