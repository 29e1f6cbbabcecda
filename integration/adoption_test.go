package integration

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const (
	library      = "github.com/diffexplain/diffexplain"
	bridgeUsed   = "github.com/pulumi/pulumi-terraform-bridge/v3@v3.133.0"
	newestPulumi = "v3.277.0"
)

// workshop is a folder outside the checkout in which commands run.
type workshop struct {
	t   *testing.T
	dir string
	env []string
}

func (w workshop) run(program string, arguments ...string) string {
	w.t.Helper()
	command := exec.Command(program, arguments...)
	var problems strings.Builder
	command.Dir, command.Env, command.Stderr = w.dir, append(os.Environ(), w.env...), &problems
	output, err := command.Output()
	if err != nil {
		w.t.Fatalf("%s %v: %v\n%s", program, arguments, err, problems.String())
	}
	return strings.TrimSpace(string(output))
}

func (w workshop) write(name, content string) {
	must(0, os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o755))
	must(0, os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600))
}

func (w workshop) modules() map[string]string {
	versions := map[string]string{}
	for line := range strings.Lines(w.run("go", "list", "-m", "-e", "-f", "{{.Path}} {{with .Replace}}{{.Version}}{{else}}{{.Version}}{{end}}", "all")) {
		path, version, _ := strings.Cut(strings.TrimSpace(line), " ")
		versions[path] = version
	}
	return versions
}

// newForeignProvider is a copy of the example that has never heard of the library.
func newForeignProvider(t *testing.T, env []string) (w workshop, wrappedMain string) {
	w = workshop{t, t.TempDir(), env}
	source := sandbox.Checkout("examples", "provider")
	read := func(name string) string {
		return strings.ReplaceAll(string(must(os.ReadFile(filepath.Join(source, name)))), library+"/examples/provider", "example.com/provider")
	}
	for _, file := range must(filepath.Glob(source + "/[ce]*/*.*")) {
		if name := must(filepath.Rel(source, file)); !strings.HasSuffix(name, "_test.go") {
			w.write(name, read(name))
		}
	}
	w.write("main.go", withoutTheWrap.Replace(read("main.go")))
	w.run("go", "mod", "init", "example.com/provider")
	_, fork, _ := strings.Cut(read("go.mod"), "replace github.com/hashicorp/")
	fork, _, _ = strings.Cut(fork, "\n")
	w.write("go.mod", string(must(os.ReadFile(w.dir+"/go.mod")))+"\nreplace github.com/hashicorp/"+fork+"\n")
	w.run("go", "mod", "edit", "-require", bridgeUsed)
	w.run("go", "mod", "tidy")
	return w, read("main.go")
}

// snapshot commits the working tree to a new repository.
func snapshot(t *testing.T) workshop {
	repository := workshop{t: t, dir: t.TempDir()}
	for name := range strings.SplitSeq(workshop{t: t, dir: sandbox.Checkout()}.run("git", "ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		if content, err := os.ReadFile(sandbox.Checkout(name)); err == nil {
			repository.write(name, string(content))
		}
	}
	repository.run("git", "init", "--quiet")
	repository.run("git", "add", ".")
	repository.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "--quiet", "-m", "Snapshot")
	return repository
}

func TestAdoptionFromOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	repository := snapshot(t)
	commit := repository.run("git", "rev-parse", "HEAD")
	// The module cache never looks at a version twice, so each snapshot has its own.
	zipped, proxy := fmt.Sprintf("v0.0.1-test%.6x", sha256.Sum256([]byte(commit))), workshop{t: t, dir: t.TempDir()}
	stem := library + "/@v/" + zipped
	proxy.write(stem+".mod", string(must(os.ReadFile(sandbox.Checkout("go.mod")))))
	proxy.write(stem+".info", `{"Version":"`+zipped+`"}`)
	proxy.write(library+"/@v/list", zipped+"\n")
	archive := must(os.Create(filepath.Join(proxy.dir, stem+".zip")))
	must(0, zip.CreateFromDir(archive, module.Version{Path: library, Version: zipped}, repository.dir))
	must(0, archive.Close())
	proxies := strings.TrimSuffix(repository.run("go", "env", "GOPROXY"), ",direct")

	for version, env := range map[string][]string{
		zipped: {"GOPROXY=file://" + proxy.dir + "," + proxies, "GONOSUMDB=" + library},
		commit: {
			"GOPROXY=" + proxies, "GOPRIVATE=" + library, "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://" + repository.dir + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + library,
		},
	} {
		provider, wrappedMain := newForeignProvider(t, append(env, "GOBIN="+t.TempDir()))
		before := provider.modules()
		provider.write("main.go", wrappedMain)
		provider.run("go", "get", library+"@"+version)
		provider.run("go", "mod", "tidy")
		after := provider.modules()
		for path, was := range before {
			if after[path] != was {
				t.Errorf("adoption changes %s from %s to %s", path, was, after[path])
			}
		}
		if len(before) < 100 || after[library] == "" {
			t.Fatalf("%d modules before, and the library is at %q", len(before), after[library])
		}
		provider.run("go", "build", "-ldflags=-s -w", "-o", "provider", ".")
		stack := newExampleStack(t, filepath.Join(provider.dir, "provider"), "PULUMI_DIFF_EXPLAIN=1")
		stack.declareZeroSpeeds()
		stack.run("up")
		expectNotes(t, stack.run("preview").Notes, []string{"disks[0].speed state-omitted update", "disks[1].speed state-omitted update"})

		provider.run("go", "install", library+"/cmd/pulumi-diff-explain@"+after[library])
		if got := provider.run(provider.run("go", "env", "GOBIN")+"/pulumi-diff-explain", "--version"); !strings.HasSuffix(got, after[library]) {
			t.Errorf("the installed command says %q", got)
		}
	}
}

// Every other test has the SDK that its bridge pins. An unbridged provider has no such limit.
func TestTheUnbridgedPackagesBuildWithTheNewestPulumi(t *testing.T) {
	t.Parallel()
	w := workshop{t: t, dir: t.TempDir()}
	w.run("go", "mod", "init", "example.com/provider")
	w.run("go", "mod", "edit", "-require", library+"@v0.0.0", "-replace", library+"="+sandbox.Checkout())
	w.run("go", "get", "github.com/pulumi/pulumi/pkg/v3@"+newestPulumi, "github.com/pulumi/pulumi/sdk/v3@"+newestPulumi)
	w.run("go", "build", "-mod=mod", library+"/middleware", library+"/explaintest")
	if got := w.modules()["github.com/pulumi/pulumi/sdk/v3"]; got != newestPulumi {
		t.Errorf("built with %s", got)
	}
}
