package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// Stack is a Pulumi YAML project with its own home, backend and cloud, all in one folder.
type Stack struct {
	Dir string
	// Env is added to the environment of every command.
	Env []string

	pulumi  string
	base    []string
	plugins string
}

// NewStack sets up an empty stack in dir. plugins maps each provider's name to its program.
func NewStack(dir string, plugins map[string]string) (*Stack, error) {
	pulumi, err := pulumiProgram()
	if err != nil {
		return nil, err
	}
	s := &Stack{Dir: dir, pulumi: pulumi}
	for _, folder := range []string{"home", "backend", "cloud", "plugins"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(plugins)) {
		s.plugins += fmt.Sprintf("    - {name: %s, path: plugins}\n", name)
		if err := os.Symlink(plugins[name], filepath.Join(dir, "plugins", "pulumi-resource-"+name)); err != nil {
			return nil, err
		}
	}
	s.base = append(CleanEnvironment(),
		"PATH="+filepath.Dir(s.pulumi)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"PULUMI_HOME="+filepath.Join(dir, "home"), "PULUMI_BACKEND_URL=file://"+filepath.Join(dir, "backend"),
		"PULUMI_SKIP_UPDATE_CHECK=true", "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"EXAMPLE_CLOUD="+filepath.Join(dir, "cloud"))
	secrets, environment := secretsProvider()
	s.base = append(s.base, environment...)
	if err := s.SetProgram(""); err != nil {
		return nil, err
	}
	if output, err := s.Command(s.pulumi, "stack", "init", "dev", "--secrets-provider", secrets).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("pulumi stack init: %w\n%s", err, output)
	}
	return s, nil
}

// CleanEnvironment is this process's environment without anything that would steer Pulumi or tracing.
func CleanEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "PULUMI_") || strings.HasPrefix(variable, "OTEL_") || strings.HasPrefix(variable, "TRACEPARENT=")
	})
}

// SetProgram replaces the program: the YAML that follows a project's name and runtime.
func (s *Stack) SetProgram(program string) error {
	project := "name: demo\nruntime: yaml\n"
	if s.plugins != "" {
		project += "plugins:\n  providers:\n" + s.plugins
	}
	return os.WriteFile(filepath.Join(s.Dir, "Pulumi.yaml"), []byte(project+program), 0o600)
}

// Command prepares any program to run in the stack's folder and environment, with pulumi on its PATH.
func (s *Stack) Command(program string, arguments ...string) *exec.Cmd {
	if program == "pulumi" {
		program = s.pulumi
	}
	command := exec.Command(program, arguments...)
	command.Dir = s.Dir
	command.Env = slices.Concat(s.base, s.Env)
	return command
}

// Result is what one Pulumi operation did.
type Result struct {
	Output   string
	ExitCode int
	// Warnings has the text of each warning, after the name of its resource.
	Warnings []string
	// Changes counts the steps by operation, such as "update".
	Changes map[apitype.OpType]int
	// Notes is the report, and Report its text.
	Notes  []explain.Note
	Report string
}

// Clean reports whether the operation succeeded and changed nothing.
func (r Result) Clean() bool {
	return r.ExitCode == 0 && len(r.Changes) == 1 && r.Changes[apitype.OpSame] > 0
}

// Run runs an operation such as "preview", without prompts, and with a report and an event log.
func (s *Stack) Run(arguments ...string) (Result, error) {
	reportFile := filepath.Join(s.Dir, "report.jsonl")
	eventFile := filepath.Join(s.Dir, "events.jsonl")
	if err := errors.Join(os.RemoveAll(reportFile), os.RemoveAll(eventFile)); err != nil {
		return Result{}, err
	}
	command := s.Command("pulumi", slices.Concat(Unattended(arguments), []string{"--event-log", eventFile})...)
	command.Env = slices.Concat(s.base, []string{"PULUMI_DEBUG_COMMANDS=true", "PULUMI_DIFF_EXPLAIN_REPORT=" + reportFile}, s.Env)
	output, err := command.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		return Result{}, err
	}
	result := Result{Output: string(output), ExitCode: command.ProcessState.ExitCode()}
	// Neither file exists when there was nothing to put in it.
	events, _ := os.ReadFile(eventFile)
	notes, _ := os.ReadFile(reportFile)
	return result, errors.Join(result.readEvents(events), result.readReport(notes))
}

// Unattended adds the flags that make an operation ask nothing and, unless it has --yes already, skip its preview.
func Unattended(arguments []string) []string {
	flags := []string{"--non-interactive"}
	if arguments[0] != "preview" && !slices.Contains(arguments, "--preview-only") && !slices.Contains(arguments, "--yes") {
		flags = append(flags, "--yes", "--skip-preview")
	}
	return slices.Concat(arguments, flags)
}

func (r *Result) readEvents(events []byte) error {
	for line := range bytes.Lines(events) {
		var event apitype.EngineEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return err
		}
		if summary := event.SummaryEvent; summary != nil {
			r.Changes = summary.ResourceChanges
		}
		if diagnostic := event.DiagnosticEvent; diagnostic != nil && diagnostic.Severity == "warning" {
			r.Warnings = append(r.Warnings, urns.Name(diagnostic.URN)+": "+strings.TrimSpace(plainMessage(diagnostic.Message)))
		}
	}
	slices.Sort(r.Warnings)
	return nil
}

// plainMessage removes the tags that the engine puts around a plugin's message.
func plainMessage(message string) string {
	return strings.NewReplacer("<{%reset%}>", "", "\x1b[0m", "").Replace(message)
}

func (r *Result) readReport(lines []byte) error {
	r.Report = string(lines)
	for text := range bytes.Lines(lines) {
		line, err := report.Parse(text)
		if err != nil {
			return err
		}
		r.Notes = append(r.Notes, line.Note)
	}
	return nil
}

// IsolateEnvironment removes from this process's environment what [CleanEnvironment] leaves out.
func IsolateEnvironment() {
	clean := CleanEnvironment()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if !slices.Contains(clean, variable) {
			_ = os.Unsetenv(name) // It cannot fail for a name that is set.
		}
	}
}
