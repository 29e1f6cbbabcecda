//go:build live

package integration

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// nodePrograms is the folder with node and npm.
var nodePrograms = sync.OnceValue(func() string { return filepath.Dir(condaProgram("bin/node", "nodejs=20")) })

// nodeModules installs what tools/node pins into the user's cache folder, once.
var nodeModules = sync.OnceValue(func() string {
	pinned := os.DirFS(sandbox.Checkout("tools", "node"))
	lock := must(os.ReadFile(sandbox.Checkout("tools", "node", "package-lock.json")))
	folder := filepath.Join(must(os.UserCacheDir()), "diffexplain", fmt.Sprintf("node-%.6x", sha256.Sum256(lock)))
	if !exists(folder) {
		partial := fmt.Sprint(folder, ".", os.Getpid())
		must(0, os.CopyFS(partial, pinned))
		install := exec.Command(filepath.Join(nodePrograms(), "npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		install.Dir, install.Env = partial, append(os.Environ(), "PATH="+nodePrograms()+":"+os.Getenv("PATH"))
		if output, err := install.CombinedOutput(); err != nil {
			panic(fmt.Sprintf("npm ci: %v\n%s", err, output))
		}
		must(0, os.Rename(partial, folder))
	}
	return filepath.Join(folder, "node_modules")
})

// newNodeStack has the provider that comes with Pulumi's Node.js language host. Each start adds a line to the file starts.
func newNodeStack(t *testing.T) labStack {
	stack := newProgramStack(t, true)
	stack.declareEdition(edition{})
	for _, program := range []string{"node", "npm"} {
		must(0, os.Symlink(filepath.Join(nodePrograms(), program), filepath.Join(stack.Dir, "bin", program)))
	}
	must(0, os.Symlink(nodeModules(), filepath.Join(stack.Dir, "node_modules")))
	must(0, os.CopyFS(stack.Dir, os.DirFS(filepath.Join("testdata", "node"))))
	script(filepath.Join(stack.Dir, "bin", "pulumi-resource-pulumi-nodejs"),
		"echo >>"+stack.Dir+"/starts; exec node "+nodeModules()+`/@pulumi/pulumi/cmd/dynamic-provider "$@"`)
	stack.Env = append(stack.Env, "npm_config_update_notifier=false")
	return stack
}

func TestNodePrograms(t *testing.T) {
	terraformsTerms := []string{"--replace", "leave it out", "Remove ", "ignoreChanges", "Terraform", "Computed", "Create, Update"}
	for _, c := range []programCase{
		{
			name: "a dynamic provider's code", preview: []string{"record: __provider input-changed/provider-code update"},
			says: []string{"or a value that it captures"}, never: terraformsTerms,
		},
		{name: "a dynamic provider with a diff"},
		{name: "an input that is not in outs", preview: []string{"record: size state-omitted update inferred"}, says: []string{"Return it in `outs`"}, never: terraformsTerms},
		{name: "an edit that its diff passes over", preview: []string{"record: colour diff-suppressed none inferred"}, says: []string{"`diff` method"}, never: terraformsTerms},
		{name: "an output in a template string", preview: []string{"vm: zone input-changed/output-as-string replace"}, says: []string{"pulumi.interpolate"}},
		{name: "a replacement trigger", preview: []string{"vm: option-changed/replace replace"}, says: []string{"replacementTrigger option changed"}},
		{name: "a transform", preview: []string{"web: labels.owner transformed update", "web: note ignored none"}},
		{name: "a resource inside an apply", preview: []string{replacedNet, "db: removed delete inferred"}},
		{name: "a value made of two outputs", preview: []string{editedNet, "vm: note dependency-changed update <note@net", "vm: zone input-unknown replace@fresh"}},
		{name: "children of one name", preview: []string{replacedNet, replacedNet, "shop: zone input-changed update", "stock: zone input-changed update"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			stack := newNodeStack(t)
			stack.mustRun("sh", "-c", `node program.js up "$0" && : >starts`, c.name)
			must(0, os.WriteFile(filepath.Join(stack.Dir, "package.json"), []byte(`{"scripts": {"preview": "node program.js preview"}}`), 0o600))
			command := []string{filepath.Join(stack.Dir, "bin", "npm"), "run", "preview", "--", c.name, "edited"}
			c.expect(t, stack, "npm run", []string{"--prove"}, command, c.preview)
			starts := func() int { return len(must(os.ReadFile(filepath.Join(stack.Dir, "starts")))) }
			underUs := starts()
			if c.name == "children of one name" {
				output := string(must(stack.Command(explainCommand(), append([]string{"run", "--"}, command...)...).Output()))
				if !strings.Contains(output, "shop/net, stock/net") {
					t.Errorf("the two are not told apart:\n%s", output)
				}
			} else if stack.mustRun(command...); starts() != 2*underUs {
				t.Errorf("the dynamic provider started %d times under the command, and %d without", underUs, starts()-underUs)
			}
		})
	}
}
