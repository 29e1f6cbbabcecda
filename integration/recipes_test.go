package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// withPath puts a folder in front of the stack's PATH, and the command and Pulumi behind it.
func (s labStack) withPath(folder string) {
	s.Env = append(s.Env, "PATH="+strings.Join([]string{folder, filepath.Dir(explainCommand()), filepath.Dir(s.Command("pulumi").Path), os.Getenv("PATH")}, ":"))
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
