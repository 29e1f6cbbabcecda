//go:build live

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// safelyFixable returns the notes that fix must end: permanent diffs and renames with an edit that has no risk.
func safelyFixable(run liveRun) (fixable []explain.Note) {
	isSafeEdit := func(fix explain.Fix) bool {
		return fix.Risk == "" && slices.Contains([]explain.Action{explain.ActionMatchState, explain.ActionRemove, explain.ActionAddAlias}, fix.Action)
	}
	for _, notes := range run.notesOn {
		for _, note := range notes {
			isPermanent := isRootOfUpdate(note) && comesBack(note)
			if (isPermanent || note.Cause == explain.Renamed) && slices.ContainsFunc(sandbox.Fixes(note), isSafeEdit) {
				fixable = append(fixable, note)
			}
		}
	}
	return fixable
}

// expectFixToWork runs fix --write on a step's program, and then takes its edits back. Without -all it does so only for
// a step with a cause that the suite has not had fixed yet.
func (p *play) expectFixToWork(step liveStep, command []string, run liveRun) {
	fixable, hasNews := safelyFixable(run), false
	for _, note := range fixable {
		kind := fmt.Sprint("fix ", note.Cause)
		hasNews = hasNews || *everyCase || !p.followedKinds[kind]
		p.followedKinds[kind] = true
	}
	if !hasNews {
		return
	}
	defer p.stack.write(p.edited(step))
	program := p.stack.project + string(must(yaml.Marshal(values{"resources": p.edited(step).Mappable()})))
	must(0, os.WriteFile(filepath.Join(p.stack.Dir, "Pulumi.yaml"), []byte(program), 0o600))

	log := filepath.Join(p.t.TempDir(), "log")
	preview := append([]string{"pulumi"}, sandbox.Unattended(command)...)
	result := p.stack.with("PULUMI_DEBUG_GRPC="+log).fix("--write", preview...)
	if left := safelyFixable(p.stack.explainSteps(command...)); result.status != 0 || len(left) > 0 {
		p.t.Errorf("%s: fix has left:\n%s\n%s", step.Name, explain.Warning(left), result)
	}
	p.t.Logf("%s: fix ended %d notes:\n%s", step.Name, len(fixable), result.patch)
	for line := range strings.Lines(string(must(os.ReadFile(log)))) {
		writes := strings.Contains(line, `Provider/Create"`) || strings.Contains(line, `Provider/Update"`) || strings.Contains(line, `Provider/Delete"`)
		if writes && !strings.Contains(line, `"preview":true`) {
			p.t.Errorf("%s: fix has changed the service: %s", step.Name, line)
		}
	}
	p.stack.expectNothingToFix(preview...)
}

var nodePreview = []string{"node", "main.js", "preview"}

// deployTypeScript runs an up of index.ts, which may import ./thing.
func (s labStack) deployTypeScript(files map[string]string) {
	must(0, os.CopyFS(s.Dir, os.DirFS(filepath.Join("testdata", "typescript"))))
	must(0, os.Symlink(nodeModules(), filepath.Join(s.Dir, "node_modules")))
	s.withVersionedPulumi()
	must(0, os.Symlink(filepath.Join(nodePrograms(), "node"), filepath.Join(s.Dir, "bin", "node")))
	s.writeFiles(files)
	s.mustRun("sh", "-c", "node main.js up")
}

func (s labStack) writeFiles(files map[string]string) {
	for name, text := range files {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(s.Dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(s.Dir, name), []byte(text), 0o600))
	}
}

func TestNodeProgramsAreFixed(t *testing.T) {
	t.Parallel()
	const program = `import { Thing } from "./thing";
import { declare } from "./lib/node_modules/kit";

new Thing("web", {
    protocol: 'tcp', // As the firewall wants it.
});
new Thing("table", { protocol: "TCP", name: "shop-orders" });
for (const name of ["blue", "green"]) new Thing(name, { protocol: "tcP" });

for (const [name, protocol] of [["left", "tcp"], ["right", "TCP"]]) new Thing(name, { protocol });
const shared = "tcp";
new Thing("sharer", { protocol: shared });
new Thing("other", { protocol: "TCP", note: shared });
declare(Thing);
`
	const dependency = `exports.declare = (Thing) => new Thing("child", { protocol: "tcp" });`
	stack := newBareStack(t, respellsProtocol)
	stack.declareEdition(edition{})
	stack.deployTypeScript(map[string]string{"index.ts": program, "lib/node_modules/kit/index.js": dependency})
	stack.writeFiles(map[string]string{"index.ts": strings.Replace(program, "table", "orders", 1)})

	result := stack.fix("--write", nodePreview...)
	want := strings.NewReplacer("'tcp'", "'TCP'", "tcP", "TCP", "table", "orders", `-orders" }`, `-orders" }, { aliases: [{ name: "table" }] }`).Replace(program)
	if result.status != 0 || stack.read("index.ts") != want || stack.read("lib/node_modules/kit/index.js") != dependency {
		t.Fatal(result)
	}
	for name, reason := range map[string]string{"left": "the same line declares", "sharer": "the value is computed, or shared", "child": "it is declared in a dependency"} {
		_, below, _ := strings.Cut(result.messages, "\n  "+name+" ")
		if _, next, _ := strings.Cut(below, "\n"); !strings.HasPrefix(next, "    Not edited, because "+reason) {
			t.Errorf("%s: %s", name, result)
		}
	}
	stack.expectNothingToFix(nodePreview...)

	// The program runs, and the editor finds no node.
	stack.writeFiles(map[string]string{"index.ts": want + `new Thing("late", { protocol: "tcp" });`})
	stack.mustRun("sh", "-c", "node main.js up")
	stack.Env = append(stack.Env, "PATH=/nonexistent")
	withPath := []string{"/usr/bin/env", "PATH=" + filepath.Join(stack.Dir, "bin") + ":" + os.Getenv("PATH")}
	if result := stack.fix("", append(withPath, nodePreview...)...); result.status != 0 || strings.Count(result.messages, "node was not found") != 1 {
		t.Error(result)
	}
}

func TestRealTypeScriptIsFixed(t *testing.T) {
	t.Parallel()
	stack := newLiveStack(t, "postgresql:Database")
	stack.Env = append(stack.Env, "PGUSER=admin", "PGSSLMODE=disable")
	parameters := stack.parameters("postgresql")
	stack.deployTypeScript(map[string]string{
		"index.ts": `import { Database } from "./sdk";` + "\n\n" + `export const id = new Database("orders", { name: "orders", encoding: "utf8" }).id;` + "\n",
		"sdk.ts": `import * as pulumi from "@pulumi/pulumi";
const reference = pulumi.runtime.registerPackage({
    baseProviderName: "terraform-provider", baseProviderVersion: "0.0.0-dev", baseProviderDownloadUrl: "",
    packageName: "postgresql", packageVersion: "` + parameters.Version + `", base64Parameter: "` + parameters.Value + `",
});
export class Database extends pulumi.CustomResource {
    constructor(name: string, inputs: object) { super("postgresql:index/database:Database", name, inputs, {}, false, reference); }
}`,
	})
	const identity = "select 1/count(*) from pg_database where datname = 'orders' and shobj_description(oid, 'pg_database') = 'the first'"
	must(0, stack.send(outsideChange{SQL: "comment on database orders is 'the first'"}))
	if result := stack.fix("--write", nodePreview...); result.status != 0 || !strings.Contains(stack.read("index.ts"), `encoding: "UTF8" })`) {
		t.Fatal(result)
	}
	stack.expectNothingToFix(nodePreview...)
	stack.mustRun("sh", "-c", "node main.js up")
	if err := stack.send(outsideChange{SQL: identity}); err != nil {
		t.Errorf("the database was replaced: %v", err)
	}
}

// parameters returns what a generated SDK passes to the dynamic provider.
func (s *liveStack) parameters(name string) (found struct{ Version, Value string }) {
	var declared struct {
		Parameterization *struct{ Version, Value string }
	}
	declared.Parameterization = &found
	must(0, yaml.Unmarshal(must(os.ReadFile(must(filepath.Glob(filepath.Join(s.Dir, "sdks", name, "*.yaml")))[0])), &declared))
	return found
}
