package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/analysis"
	"github.com/diffexplain/diffexplain/internal/intercept"
	"github.com/diffexplain/diffexplain/internal/plugins"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

const logVariable = "PULUMI_DEBUG_GRPC"

// recording is the files in which one run is recorded.
type recording struct {
	log, events, handoff string
	// logStart is where this run begins in a log that the user asked for, to which Pulumi appends.
	logStart int64
	project  string
}

// flagValue finds the value of one of Pulumi's flags.
func flagValue(arguments []string, names ...string) string {
	for i, argument := range arguments {
		name, value, joined := strings.Cut(argument, "=")
		if slices.Contains(names, name) && joined {
			return value
		} else if slices.Contains(names, name) && i+1 < len(arguments) {
			return arguments[i+1]
		}
	}
	return ""
}

// prepare builds the command. A gRPC log or an event log that the user has asked for is read where it is, and left there.
func prepare(folder string, arguments []string, standing bool) (recording, *exec.Cmd) {
	r := recording{log: os.Getenv(logVariable), events: flagValue(arguments, "--event-log"), handoff: filepath.Join(folder, "notes.json")}
	r.project, _ = filepath.Abs(flagValue(arguments, "-C", "--cwd")) // Without it a provider's mapping is missed, no more.
	inProject := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(r.project, path)
	}
	environment := append(os.Environ(), intercept.HandoffVariable+"="+r.handoff)
	if mode := os.Getenv(intercept.ModeVariable); standing {
		environment = append(environment, intercept.ModeVariable+"="+mode+",all")
	}
	if r.log == "" {
		r.log = filepath.Join(folder, "grpc.json")
		environment = append(environment, logVariable+"="+r.log)
	} else if info, err := os.Stat(inProject(r.log)); err == nil {
		r.logStart = info.Size()
	}
	operation := slices.IndexFunc(arguments, func(word string) bool {
		return slices.Contains([]string{"preview", "pre", "up", "update", "refresh", "import", "destroy"}, word)
	})
	isPulumi := strings.TrimSuffix(filepath.Base(arguments[0]), ".exe") == "pulumi"
	// `pulumi stack import` and its kin have no event log.
	if r.events == "" && isPulumi && operation > 0 && (operation == 1 || strings.HasPrefix(arguments[1], "-") && arguments[operation-1] != "stack") {
		r.events = filepath.Join(folder, "events.json")
		// Last, because the word may also be the value of an earlier flag.
		end := slices.Index(append(slices.Clone(arguments), "--"), "--")
		arguments = slices.Insert(slices.Clone(arguments), end, "--event-log="+r.events)
		environment = append(environment, "PULUMI_DEBUG_COMMANDS=true")
	}
	if r.log = inProject(r.log); r.events != "" {
		r.events = inProject(r.events)
	}
	child := exec.Command(arguments[0], arguments[1:]...)
	child.Env = environment
	return r, child
}

// analyse reads the recording. Starting a provider for its mapping takes seconds, so the log is first read
// without, and again only if a provider turns out to have something to explain.
func (r recording) analyse(ctx context.Context, command *cobra.Command, standing bool) (*analysis.Analysis, error) {
	a, err := r.read(ctx, standing, nil)
	var mapped schemas
	for _, name := range slices.Sorted(maps.Keys(a.Providers)) {
		provider := a.Providers[name]
		if provider.Wrapped || !provider.Imports && !slices.ContainsFunc(a.Lines(), func(line report.Line) bool { return urns.Package(line.URN) == name }) {
			continue
		}
		if err := mapped.fetch(ctx, r.project, provider); err != nil && ctx.Err() == nil {
			complain(command, fmt.Sprintf("The notes on %s go without its Terraform schema: %v.", name, err))
		}
	}
	if len(mapped) > 0 {
		a, err = r.read(ctx, standing, mapped)
	}
	if r.events != "" {
		err = errors.Join(err, readIfThere(r.events, 0, a.ReadEvents))
	}
	return a, err
}

func (r recording) read(ctx context.Context, standing bool, mapped schemas) (*analysis.Analysis, error) {
	a := analysis.New(standing, mapped.find)
	read := func(input io.Reader) error { return a.ReadLog(ctx, input) }
	// The wrapped providers' own notes come first, so that the log's are not made as well.
	return a, errors.Join(readIfThere(r.handoff, 0, read), readIfThere(r.log, r.logStart, read))
}

func readIfThere(name string, start int64, read func(io.Reader) error) error {
	err := readFile(name, func(input io.Reader) error {
		if _, err := io.CopyN(io.Discard, input, start); err != nil {
			return err
		}
		return read(input)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (s *schemas) fetch(ctx context.Context, project string, provider *analysis.Provider) error {
	program, err := plugins.Find(project, provider.Plugin, provider.PluginVersion)
	if err != nil {
		return err
	}
	data, err := plugins.Mapping(ctx, program, project, provider.Parameters)
	if err != nil || len(data) == 0 {
		return err
	}
	return s.read(bytes.NewReader(data))
}
