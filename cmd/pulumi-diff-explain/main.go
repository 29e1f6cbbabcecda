// Command pulumi-diff-explain says why Pulumi shows a diff, for providers that one cannot rebuild.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// The exit statuses. Pulumi uses 1 to 10.
const (
	statusBadInput = 2
	statusMatched  = 20
)

// exitStatus ends the command with a status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() { os.Exit(execute(newCommand())) }

func execute(command *cobra.Command) int {
	err := contain(command.Execute)
	var status exitStatus
	if err == nil || errors.As(err, &status) {
		return int(status)
	}
	complain(command, err.Error())
	return statusBadInput
}

// contain turns a panic of ours into an error. Its value may hold anything, so it is not shown.
func contain(step func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = grpclog.ErrInternal
		}
	}()
	return step()
}

func complain(command *cobra.Command, message string) {
	fmt.Fprintln(command.ErrOrStderr(), "pulumi-diff-explain: "+plaintext.Line(message))
}

func newCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "pulumi-diff-explain",
		Short: "Explain why Pulumi updates, replaces or deletes a resource",
		Long: `Explain why Pulumi updates, replaces or deletes a resource, or ignores an edit, and what to do
about it. It works with any installed provider, and never prints a secret.

The exit status is 2 for bad usage or input, 20 when --fail-on matches, and Pulumi's own when that fails.`,
		Example: "  pulumi-diff-explain run -- pulumi preview\n  pulumi-diff-explain up\n  pulumi-diff-explain cause state-omitted",
		Version: version(), SilenceUsage: true, SilenceErrors: true, DisableSuggestions: true,
	}
	root.AddCommand(newRunCommand(), newUpCommand(), newFixCommand(), newReproCommand(), newLogCommand(), newCauseCommand())
	return root
}

// released is set by the build of a release.
var released string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && released == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return cmp.Or(released, "(devel)")
}
