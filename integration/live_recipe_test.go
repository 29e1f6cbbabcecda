//go:build live

package integration

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const actionsBot = "github-actions[bot]"

type comment struct {
	ID   int `json:"id"`
	User struct {
		Login string `json:"login"`
	} `json:"user"`
	Body string `json:"body"`
}

// pullRequest stands in for GitHub's API, with the comments of pull request 7.
type pullRequest struct {
	mutex    sync.Mutex
	comments []comment
}

func (p *pullRequest) add(author, body string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	added := comment{ID: len(p.comments), Body: body}
	added.User.Login = author
	p.comments = append(p.comments, added)
}

func (p *pullRequest) all() []comment {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.comments)
}

// serve returns the variables that make the real gh talk to this server alone.
func (p *pullRequest) serve(t *testing.T) []string {
	bodyOf := func(request *http.Request) string {
		var sent comment
		must(0, json.NewDecoder(request.Body).Decode(&sent))
		return sent.Body
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /repos/shop/infra/issues/7/comments", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		must(0, json.NewEncoder(w).Encode(p.all()))
	})
	routes.HandleFunc("POST /repos/shop/infra/issues/7/comments", func(_ http.ResponseWriter, request *http.Request) {
		p.add(actionsBot, bodyOf(request))
	})
	routes.HandleFunc("PATCH /repos/shop/infra/issues/comments/{id}", func(_ http.ResponseWriter, request *http.Request) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.comments[must(strconv.Atoi(request.PathValue("id")))].Body = bodyOf(request)
	})
	folder := t.TempDir()
	socket, server := filepath.Join(folder, "api"), &http.Server{Handler: routes}
	listener := must(net.Listen("unix", socket))
	go func() { _ = server.Serve(listener) }() // It ends with the test.
	t.Cleanup(func() { must(0, server.Close()) })
	must(0, os.WriteFile(filepath.Join(folder, "config.yml"), []byte("version: \"1\"\nhttp_unix_socket: "+socket+"\n"), 0o600))
	return []string{"GH_CONFIG_DIR=" + folder, "GH_TOKEN=fake", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0", "GITHUB_REPOSITORY=shop/infra", "NUMBER=7"}
}

// runStep runs a step of the recipe as GitHub's bash does, and returns its exit status and output.
func (s labStack) runStep(name string, env ...string) (int, string) {
	type step struct{ Name, Run string }
	var workflow struct {
		Jobs struct{ Preview struct{ Steps []step } }
	}
	must(0, yaml.Unmarshal(must(os.ReadFile(sandbox.Checkout("examples", "recipes", "pull-request.yml"))), &workflow))
	steps := workflow.Jobs.Preview.Steps
	command := s.Command("bash", "-eo", "pipefail", "-c", steps[slices.IndexFunc(steps, func(each step) bool { return each.Name == name })].Run)
	command.Env = append(command.Env, env...)
	output, _ := command.CombinedOutput()
	return command.ProcessState.ExitCode(), string(output)
}

func TestRealRecipeGatesAndKeepsToItsOwnComment(t *testing.T) {
	t.Parallel()
	stack, request := newStoryStack(t, thingInZoneA), &pullRequest{}
	stack.withPath(filepath.Dir(condaProgram("bin/gh", "gh=2")))
	stack.Env = slices.Concat(stack.Env, request.serve(t), []string{"FOLDER=infra", "STACK=dev"})
	runJob := func(isFork bool, wantStatus int) (summary string) {
		t.Helper()
		temporary := t.TempDir()
		env := []string{"RUNNER_TEMP=" + temporary, "GITHUB_STEP_SUMMARY=" + temporary + "/summary", "IS_FORK=" + strconv.FormatBool(isFork)}
		for _, step := range []struct {
			name   string
			status int
		}{{"Preview", wantStatus}, {"Comment", 0}} {
			if status, output := stack.runStep(step.name, env...); status != step.status {
				t.Fatalf("%s exits with %d:\n%s", step.name, status, output)
			}
		}
		return string(must(os.ReadFile(temporary + "/summary")))
	}

	request.add(actionsBot, "Coverage is 80%.")
	stack.declareAll("db: {THING, properties: {zone: a, note: b}}")
	runJob(false, 0)
	first := request.all()[1].Body
	request.add("octocat", first)
	request.add(actionsBot, strings.Replace(first, " dev ", " prod ", 1))
	others := request.all()

	stack.declareAll("db: {THING, properties: {zone: b}}")
	summary := runJob(false, gateMatched)
	after := request.all()
	if others[1].Body = after[1].Body; !slices.Equal(after, others) || after[1].Body == first || !strings.HasSuffix(after[1].Body, summary) {
		t.Errorf("%+v", after)
	}

	must(stack.Command(explainCommand(), "run", "--format", "json", "--output", "accepted.jsonl", "--", "pulumi", "preview").Output())
	if runJob(true, 0) == summary || !slices.Equal(request.all(), after) {
		t.Errorf("a fork's job has no summary of its own, or comments: %+v", request.all())
	}
}

func TestRealRecipeInstallsOnlyThePinnedArchive(t *testing.T) {
	t.Parallel()
	stack, tools := newLabStack(t, launch{}), t.TempDir()
	script(filepath.Join(tools, "pulumi-diff-explain"), "true")
	stack.mustRun("tar", "-czf", tools+"/archive", "-C", tools, "pulumi-diff-explain")
	script(filepath.Join(tools, "curl"), `case "$7" in */v1.2.3/pulumi-diff-explain_1.2.3_linux_amd64.tar.gz) cp `+tools+`/archive "$6";; *) exit 22;; esac`)
	stack.withPath(tools)
	right := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(tools+"/archive"))))
	for _, checksum := range []string{right, strings.Repeat("0", len(right)), ""} {
		temporary := t.TempDir()
		status, output := stack.runStep("Install", "RUNNER_TEMP="+temporary, "GITHUB_PATH="+temporary+"/path", "DIFF_EXPLAIN_VERSION=1.2.3", "DIFF_EXPLAIN_SHA256="+checksum)
		if isRight := checksum == right; (status == 0) != isRight || exists(temporary+"/diff-explain/pulumi-diff-explain") != isRight {
			t.Errorf("with the checksum %q it exits with %d:\n%s", checksum, status, output)
		}
	}
}
