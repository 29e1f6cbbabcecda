package process

import (
	"context"
	"os/exec"
	"time"
)

// Unattended prepares a command that has no terminal to prompt at. When ctx ends it is killed with its children.
func Unattended(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	Detach(command)
	EndWithUs(command)
	command.Cancel = func() error { return KillDetached(command) }
	command.WaitDelay = time.Second
	return command
}
