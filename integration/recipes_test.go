package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/internal/sandbox"
)

// withPath puts a folder in front of the stack's PATH, and the command and Pulumi behind it.
func (s labStack) withPath(folder string) {
	s.Env = append(s.Env, "PATH="+strings.Join([]string{folder, filepath.Dir(explainCommand()), filepath.Dir(s.Command("pulumi").Path), os.Getenv("PATH")}, ":"))
}

// The steps that need GitHub are left out, and gh is a script that keeps the comment.
func TestThePullRequestRecipe(t *testing.T) {
	t.Parallel()
	var workflow struct {
		Jobs struct {
			Preview struct{ Steps []struct{ Name, Run string } }
		}
	}
	must(0, yaml.Unmarshal(must(os.ReadFile(sandbox.Checkout("examples", "recipes", "pull-request.yml"))), &workflow))
	stack, tools := newStoryStack(t, "db: {THING, properties: {zone: a}}"), t.TempDir()
	script(filepath.Join(tools, "gh"), `[ "$1 $2 $3 $4" = "pr comment 7 --body-file" ] && cp "$5" comment`)
	stack.withPath(tools)
	stack.Env = append(stack.Env, "STACK=dev", "NUMBER=7")
	expectJob := func(wantStatus int, wantComment string) {
		t.Helper()
		statuses := map[string]int{}
		for _, step := range workflow.Jobs.Preview.Steps {
			if step.Name == "Preview" || step.Name == "Comment" {
				command := stack.Command("bash", "-e", "-c", step.Run)
				_ = command.Run() // The status is checked.
				statuses[step.Name] = command.ProcessState.ExitCode()
			}
		}
		comment := string(must(os.ReadFile(filepath.Join(stack.Dir, "comment"))))
		if statuses["Preview"] != wantStatus || statuses["Comment"] != 0 || !strings.Contains(comment, wantComment) {
			t.Errorf("%v:\n%s", statuses, comment)
		}
	}
	stack.declareAll("db: {THING, properties: {zone: a, note: b}}")
	expectJob(0, "**No action needed:** 1 resource")
	stack.declareAll("db: {THING, properties: {zone: b}}")
	expectJob(20, "**Replaces:** 1 resource")
	must(stack.Command(explainCommand(), "run", "--format", "json", "--output", "accepted.jsonl", "--", "pulumi", "preview").Output())
	expectJob(0, "Accepted notes, not shown: 1.")
}

func TestTheAutomationRecipe(t *testing.T) {
	t.Parallel()
	program, stack := filepath.Join(programs(), "automation"), newExampleStack(t, bareExample())
	must(0, sandbox.Build(sandbox.Checkout("examples", "provider"), program, "./automation"))
	stack.withPath(filepath.Join(stack.Dir, "plugins"))
	// A Pulumi that is built from source has no version.
	stack.Env = append(stack.Env, "PULUMI_AUTOMATION_API_SKIP_VERSION_CHECK=true")
	if output, err := stack.Command(program, "up", "10.0.0.0/16").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	command := stack.Command(explainCommand(), "run", "--fail-on", "replace", "--", program, "preview", "10.1.0.0/16")
	if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 20 || !strings.Contains(string(output), "production/net, staging/net: your edit of cidr") {
		t.Errorf("exit status %d:\n%s", command.ProcessState.ExitCode(), output)
	}
}
