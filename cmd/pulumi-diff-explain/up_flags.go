package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// checkFlagsOfUp refuses a flag that only one of the two steps takes. The installed Pulumi is the judge: it parses its
// flags before it prints its help.
func checkFlagsOfUp(ctx context.Context, preview *invocation) error {
	flags := preview.arguments[2:]
	switch set := preview.flags.set; {
	case set.Changed("yes"):
		return errors.New("--yes is a flag of pulumi-diff-explain up; put it before --")
	case set.Changed("help"):
		return errors.New("for Pulumi's own flags, run `pulumi up --help`")
	}
	for _, operation := range []string{"preview", "up"} {
		if _, err := askPulumi(ctx, slices.Concat([]string{operation, "--help"}, flags)...); err != nil {
			return fmt.Errorf("the flags after -- must suit both `pulumi preview` and `pulumi up`: %w", err)
		}
	}
	return nil
}

// pinStack returns the flag that names the selected stack, as another may be selected before the update. It returns nil
// if the user has named one.
func pinStack(ctx context.Context, preview *invocation) ([]string, error) {
	if preview.flags.value("stack") != "" {
		return nil, nil
	}
	name, err := askPulumi(ctx, "stack", "--show-name", "--fully-qualify-stack-names", "--non-interactive", "--cwd", preview.project)
	if err != nil {
		return nil, fmt.Errorf("the stack is not known; select one, or give -- --stack NAME: %w", err)
	}
	return []string{"--stack", name}, nil
}

// askPulumi runs a command that changes nothing. Its error has Pulumi's own last line.
func askPulumi(ctx context.Context, arguments ...string) (string, error) {
	output, err := process.Unattended(ctx, pulumiProgram, arguments...).Output()
	var failure *exec.ExitError
	if errors.As(err, &failure) {
		lines := bytes.Split(bytes.TrimSpace(failure.Stderr), []byte("\n"))
		return "", errors.New(cmp.Or(strings.TrimPrefix(string(lines[len(lines)-1]), "error: "), failure.String()))
	}
	return strings.TrimSpace(string(output)), err
}
