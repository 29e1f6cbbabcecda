package history

import (
	"context"
	"encoding/json"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// timeout bounds one command, which usually takes half a second.
const timeout = 20 * time.Second

// CLI is the Pulumi that was run, and where. It is a [Backend] for any stack.
type CLI struct {
	Program string
	// Dir is its --cwd, and Stack its --stack or empty.
	Dir, Stack string
}

func (c CLI) entries(ctx context.Context) iter.Seq2[entry, error] {
	const pageSize = 50
	return func(yield func(entry, error) bool) {
		for page, full := 1, true; full; page++ {
			var listed []entry
			if err := c.json(ctx, &listed, "history", "--json", "--page-size", strconv.Itoa(pageSize), "--page", strconv.Itoa(page)); err != nil {
				yield(entry{}, err)
				return
			}
			for _, e := range listed {
				if !yield(e, nil) {
					return
				}
			}
			full = len(listed) == pageSize
		}
	}
}

// checkpoint asks Pulumi Cloud, the one backend that numbers its operations.
func (c CLI) checkpoint(ctx context.Context, e entry) (State, error) {
	if e.Version == 0 {
		return nil, errDoesNotTell
	}
	return c.export(ctx, "--version", strconv.Itoa(e.Version))
}

func (c CLI) current(ctx context.Context) (State, error) { return c.export(ctx) }

func (c CLI) export(ctx context.Context, flags ...string) (State, error) {
	var exported struct{ Deployment deployment }
	err := c.json(ctx, &exported, append([]string{"export"}, flags...)...)
	return exported.Deployment.byURN(), err
}

// json runs a `pulumi stack` command that only reads, with no terminal to prompt at, and decodes its output.
func (c CLI) json(ctx context.Context, target any, arguments ...string) error {
	arguments = slices.Insert(arguments, 0, "stack")
	if c.Stack != "" {
		arguments = append(arguments, "--stack="+c.Stack)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := process.Unattended(ctx, c.Program, append(arguments, "--non-interactive", "--cwd="+c.Dir)...)
	// The user's options are for their own command, and their logs for its calls.
	command.Env = slices.DeleteFunc(append(os.Environ(), "PULUMI_SKIP_UPDATE_CHECK=true"), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "PULUMI_DEBUG_GRPC" || strings.HasPrefix(name, "PULUMI_OPTION_")
	})
	output, err := command.Output()
	if err != nil {
		return err
	}
	return json.Unmarshal(output, target)
}
