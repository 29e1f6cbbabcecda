package history

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/process"
)

// timeout bounds one command, which usually takes half a second.
const timeout = 20 * time.Second

// CLI is the Pulumi that was run, and where.
type CLI struct {
	Program string
	// Dir is its --cwd, and Stack its --stack or empty.
	Dir, Stack string
	// Project and StackName are as the run's URNs have them.
	Project, StackName string
}

// json runs a command that only reads, with no terminal to prompt at, and decodes its output.
func (c CLI) json(ctx context.Context, target any, arguments ...string) error {
	if arguments[0] == "stack" && c.Stack != "" {
		arguments = append(arguments, "--stack="+c.Stack)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := exec.CommandContext(ctx, c.Program, append(arguments, "--non-interactive", "--cwd="+c.Dir)...)
	// The user's options are for their own command, and their logs for its calls.
	command.Env = slices.DeleteFunc(append(os.Environ(), "PULUMI_SKIP_UPDATE_CHECK=true"), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "PULUMI_DEBUG_GRPC" || strings.HasPrefix(name, "PULUMI_OPTION_")
	})
	process.Detach(command)
	process.EndWithUs(command)
	command.Cancel, command.WaitDelay = func() error { return process.KillDetached(command) }, time.Second
	output, err := command.Output()
	if err != nil {
		return err
	}
	return json.Unmarshal(output, target)
}
