package integration

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// programs is where this run's builds go.
var programs = sync.OnceValue(func() string { return filepath.Dir(exampleProvider()) })

var explainCommand = sync.OnceValue(func() string {
	program := filepath.Join(programs(), "pulumi-diff-explain")
	must(0, sandbox.Build(sandbox.Checkout(), program, "./cmd/pulumi-diff-explain"))
	return program
})

// withoutTheWrap puts the example's one line, and that line's import, back.
var withoutTheWrap = strings.NewReplacer("pfbridge.MainWithMuxer", "tfbridge.MainWithMuxer",
	library+"/middleware/pfbridge", "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge")

var bareExample = sync.OnceValue(func() string {
	source, bare := sandbox.Checkout("examples", "provider", "main.go"), filepath.Join(programs(), "bare")
	must(0, os.WriteFile(bare+".txt", []byte(withoutTheWrap.Replace(string(must(os.ReadFile(source))))), 0o600))
	must(0, os.WriteFile(bare+".json", must(json.Marshal(values{"Replace": values{source: bare + ".txt"}})), 0o600))
	must(0, sandbox.Build(filepath.Dir(source), bare, "-overlay", bare+".json", "."))
	return bare
})

type explained struct {
	notes, output string
	status        int
}

func (s labStack) explainAs(format string, arguments ...string) explained {
	s.t.Helper()
	return s.explainWith([]string{"--format", format}, arguments...)
}

// explainWith runs Pulumi under the command, and checks that it complains of nothing and leaves nothing behind.
func (s labStack) explainWith(flags []string, arguments ...string) explained {
	s.t.Helper()
	file, temporary := filepath.Join(s.Dir, "notes"), s.t.TempDir()
	output, status := s.explainRecorded(s.t, file, flags, append([]string{"pulumi"}, sandbox.Unattended(arguments)...), "TMPDIR="+temporary)
	if left := must(filepath.Glob(filepath.Join(temporary, "*diff-explain*"))); len(left) > 0 || bytes.Contains(output, []byte("pulumi-diff-explain:")) {
		s.t.Errorf("left behind: %v\n%s", left, output)
	}
	return explained{string(must(os.ReadFile(file))), string(output), status}
}

func (s labStack) explain(arguments ...string) ([]explain.Note, explained) {
	s.t.Helper()
	result := s.explainAs("json", arguments...)
	return notesIn(result.notes), result
}

func notesIn(lines string) (notes []explain.Note) {
	for line := range strings.Lines(lines) {
		notes = append(notes, must(report.Parse([]byte(line))).Note)
	}
	return notes
}

// expectCommandExample checks a manual page against the whole of a preview's notes.
func (s labStack) expectCommandExample(t *testing.T, cause explain.Cause) {
	t.Helper()
	s.expectExampleWith(t, cause, nil, nil)
}

func (s labStack) expectExampleWith(t *testing.T, cause explain.Cause, flags, arguments []string) {
	t.Helper()
	notes := s.explainWith(flags, append([]string{"preview"}, arguments...)...).notes
	line := strings.Join(slices.Concat([]string{"$ pulumi-diff-explain run"}, flags, []string{"-- pulumi preview"}, arguments), " ")
	expectExample(t, cause, strings.ReplaceAll(line, "**::db", "'**::db'")+"\n...\n"+withoutSummary(notes))
}

// withoutSummary also leaves out the closing lines.
func withoutSummary(text string) string {
	return text[strings.Index(text, "\n\n")+2 : strings.LastIndex(text, "\n\n")]
}

func TestRunExplainsAProviderWithoutTheWrap(t *testing.T) {
	t.Parallel()
	const suppressed = "disks[0].speed.read diff-suppressed none proved"
	omitted := []string{"disks[0].speed state-omitted update proved", "disks[1].speed state-omitted update proved"}
	want := map[string][]string{
		"permanent-diff":    slices.Concat(omitted, omitted, []string{"disks[0].speed apply-inconsistent none inferred", "disks[1].speed apply-inconsistent none inferred"}),
		"ignored-edit":      {suppressed, suppressed, suppressed, "size input-changed update proved"},
		"failed-conversion": {"policy conversion-failed error"},
		"drift":             {"storageClass drift update", "storageClass drift update"},
		"import-conflict":   {"cleanupPolicy.nameRegexDelete import-conflict none inferred"},
		"equivalent-value":  {"option-changed/protect none"},
		"replacement-chain": {"cidr input-changed replace proved", "parent dependency-changed replace <cidr", "subnet dependency-changed replace <cidr"},
	}
	says := map[string][]string{
		"permanent-diff":    {"tf:disk.0.speed"},
		"import-conflict":   {"read this value but left it out"},
		"replacement-chain": {"its subnet is unknown, because subnet is replaced, because its parent is unknown, because network is replaced, because its cidr changed"},
	}
	pages := map[string]explain.Cause{"equivalent-value": explain.OptionChanged, "replacement-chain": explain.DependencyChanged}
	for _, s := range sandbox.Scenarios() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			stack := newExampleStack(t, bareExample())
			var all []explain.Note
			must(0, s.Play(stack.Stack, func(step sandbox.Step, arguments []string) error {
				notes, result := stack.explain(arguments...)
				if failed := result.status != 0; failed != (s.Name == "failed-conversion") {
					t.Errorf("exit status %d:\n%s", result.status, result.output)
				}
				if step.Story != "" {
					all = append(all, notes...)
				}
				return nil
			}))
			expectNotes(t, all, want[s.Name], says[s.Name]...)
			if s.Name == "replacement-chain" && (all[0].Path != "cidr" || all[2].CausedByURN != all[0].URN) {
				t.Errorf("the root is not first, or not named: %+v", all)
			}
			if cause, shown := pages[s.Name]; shown {
				stack.expectCommandExample(t, cause)
			}
		})
	}
}

func TestRunPrefersTheWrapsNotesAndShowsThemOnce(t *testing.T) {
	t.Parallel()
	own := filepath.Join(t.TempDir(), "report")
	stack := newExampleStack(t, exampleProvider())
	stack.declareZeroSpeeds()
	stack.run("up")
	stack.Env = []string{"PULUMI_DIFF_EXPLAIN=prove", "PULUMI_DIFF_EXPLAIN_REPORT=" + own}
	notes, result := stack.explain("preview")
	expectNotes(t, notes, []string{"disks[0].speed state-omitted update proved", "disks[1].speed state-omitted update proved"})
	if strings.Contains(result.output, "state-omitted") || bytes.Count(must(os.ReadFile(own)), []byte("\n")) != 2 {
		t.Errorf("the notes were also warnings, or the user's own report is wrong:\n%s", result.output)
	}
}

func TestRunExplainsResourceOptions(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind, Bare: true})
	stack.declare("note: a, labels: {a: b}", "")
	stack.run("up")
	for _, c := range []struct {
		program, options string
		arguments, want  []string
	}{
		{program: "note: a, labels: {a: b}", options: "ignoreChanges: [note], replaceOnChanges: [note]"},
		{program: "note: b, labels: {a: b}", options: "ignoreChanges: [note]", want: []string{"note ignored none"}},
		{program: "note: a, labels: {a: b}", options: "retainOnDelete: true", want: []string{"option-changed/retainOnDelete none"}},
		{program: "note: a, labels: {a: b}", arguments: []string{"--replace", "**::thing"}, want: []string{"option-changed/replace replace"}},
		{
			program: "note: b, labels: {a: c}", options: "replaceOnChanges: ['labels.*']",
			want: []string{"note input-changed update proved", "labels.a replace-on-changes/input-changed replace proved"},
		},
	} {
		stack.declare(c.program, c.options)
		notes, _ := stack.explain(append([]string{"preview"}, c.arguments...)...)
		expectNotes(t, notes, c.want)
	}
	stack.expectCommandExample(t, explain.ReplaceOnChanges)
}
