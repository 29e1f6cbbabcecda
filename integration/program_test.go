package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

// expectEffectsOfSteps holds what the notes say will happen to each existing resource against the events in a file,
// which it then removes.
func (s labStack) expectEffectsOfSteps(t *testing.T, notes []explain.Note) {
	t.Helper()
	gravity := []explain.Effect{explain.EffectUpdate, explain.EffectReplace, explain.EffectDelete}
	steps, told := map[string]explain.Effect{}, map[string]explain.Effect{}
	add := func(effects map[string]explain.Effect, urn string, effect explain.Effect) {
		if slices.Index(gravity, effect) > slices.Index(gravity, effects[urn]) && !urns.IsStack(urn) {
			effects[urn] = effect
		}
	}
	file := filepath.Join(s.Dir, stepsFile)
	for line := range bytes.Lines(must(os.ReadFile(file))) {
		var event apitype.EngineEvent
		if must(0, json.Unmarshal(line, &event)); event.ResourcePreEvent != nil {
			add(steps, event.ResourcePreEvent.Metadata.URN, explain.Effect(event.ResourcePreEvent.Metadata.Op))
		}
	}
	must(0, os.Remove(file))
	for _, note := range notes {
		if note.Cause == explain.Renamed {
			note.URN = note.CausedByURN
		}
		add(told, note.URN, note.Effect)
	}
	if !maps.Equal(steps, told) {
		t.Errorf("Pulumi's steps are %v,\nand the notes say %v", steps, told)
	}
}

// explainAround runs any command under ours, and returns its notes without the difference between observed and proved.
func (s labStack) explainAround(t *testing.T, flags, command []string) []explain.Note {
	t.Helper()
	file := filepath.Join(s.Dir, "notes")
	output, status := s.explainRecorded(t, file, append([]string{"--format=json"}, flags...), command)
	if status != 0 || bytes.Contains(output, []byte("pulumi-diff-explain:")) {
		t.Fatalf("exit status %d:\n%s", status, output)
	}
	notes := notesIn(string(must(os.ReadFile(file))))
	for i := range notes {
		if notes[i].Certainty == explain.Proved {
			notes[i].Certainty = explain.Observed
		}
	}
	return notes
}

func (s labStack) mustRun(command ...string) {
	s.t.Helper()
	if output, err := s.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		s.t.Fatalf("%v\n%s", err, output)
	}
}

func newProgramStack(t *testing.T, bare bool) labStack {
	stack := newLabStack(t, launch{Case: programThing.name, Kind: sdkKind, Bare: bare}, "PULUMI_DEBUG_COMMANDS=true")
	stack.withVersionedPulumi()
	return stack
}

// deployed returns a stack that has the case's program before its edit, and whose project has it after.
func (c programCase) deployed(t *testing.T, bare bool) labStack {
	stack := newProgramStack(t, bare)
	stack.declareEdition(edition{c.name, true})
	operations := []operation{{edition: edition{c.name, false}, Kind: "up"}}
	if c.other != "" {
		operations = []operation{{edition: edition{c.name, false}, Kind: "up", Stack: c.other}, operations[0], {edition: edition{c.name, true}, Kind: "up", Stack: c.other}}
	}
	stack.mustRun(automation(operations...)...)
	return stack
}

func (c programCase) operation(kind string) (o operation, command []string) {
	o = operation{edition: edition{c.name, true}, Kind: kind, Listens: true}
	command = []string{"pulumi", kind, "--non-interactive", "--stack", "dev"}
	if c.target != "" {
		o.Target, command = []string{"**::" + c.target}, append(command, "--target", "**::"+c.target)
	}
	if c.exclude != "" {
		o.Exclude, command = []string{"**::" + c.exclude}, append(command, "--exclude", "**::"+c.exclude)
	}
	return o, command
}

func (c programCase) expect(t *testing.T, stack labStack, way string, flags, command, want []string) {
	t.Run(way, func(t *testing.T) {
		notes := stack.explainAround(t, flags, command)
		expectNamed(t, notes, want, c.says...)
		stack.expectEffectsOfSteps(t, notes)
		for _, phrase := range c.never {
			for _, note := range notes {
				if strings.Contains(note.Path+note.Message+note.Fix+" recurs:"+string(note.Recurs), phrase) {
					t.Errorf("a note says %q: %+v", phrase, note)
				}
			}
		}
	})
}

// causes lists those that the case expects.
func (c programCase) causes() string {
	expected := strings.Join(slices.Concat(c.preview, c.twice, c.up), " ")
	return fmt.Sprint(slices.DeleteFunc(explain.Causes(), func(cause explain.Cause) bool {
		return cause == explain.InputChanged || !strings.Contains(expected, string(cause))
	}))
}

// Each case must give the same notes however Pulumi is started. The Automation API keeps its events to itself.
func TestWhatTheProgramDid(t *testing.T) {
	t.Parallel()
	ownEvents := []string{"--event-log", stepsFile}
	for _, c := range sample(programCases, programCase.causes) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			stack := c.deployed(t, true)
			inline, preview := c.operation("preview")
			if c.preview != nil {
				c.expect(t, stack, "inline", nil, automation(inline), c.preview)
				c.expect(t, stack, "pulumi", nil, slices.Concat(preview, ownEvents), c.preview)
			}
			if c.twice != nil {
				c.expect(t, stack, "twice", []string{"--twice"}, slices.Concat(preview, ownEvents), c.twice)
			}
			if _, up := c.operation("up"); c.up != nil {
				c.expect(t, stack, "up", nil, slices.Concat(up, ownEvents, []string{"--yes"}), c.up)
			}
		})
	}
}

func programNamed(name string) programCase {
	return programCases[slices.IndexFunc(programCases, func(c programCase) bool { return c.name == name })]
}

func TestAWrappedProvidersNotesGetTheProgramsCauses(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"an edited output", "a transform tags every resource", "a file's content"} {
		c := programNamed(name)
		inline, _ := c.operation("preview")
		c.expect(t, c.deployed(t, false), name, nil, automation(inline), c.preview)
	}
}

// With another backend in our own environment, only the script's events can show these steps.
func TestAScriptIsAskedForItsEvents(t *testing.T) {
	t.Parallel()
	c := programNamed("a replacement trigger")
	stack := c.deployed(t, true)
	const operations = `export PULUMI_BACKEND_URL=file://$PWD/backend; pulumi preview -s dev --non-interactive; pulumi stack init other; pulumi preview -s other --non-interactive`
	stack.mustRun("pulumi", "preview", "--non-interactive", "--event-log", stepsFile)
	stack.Env = append(stack.Env, "PULUMI_BACKEND_URL=file://"+t.TempDir(), "PULUMI_DEBUG_COMMANDS=")
	c.expect(t, stack, "two stacks", []string{"--fail-on", "delete"}, []string{"sh", "-c", operations}, c.preview)
}

func TestNoGateOnDeletesPassesOnPartOfTheEvents(t *testing.T) {
	t.Parallel()
	stack := programNamed("what comes and goes").deployed(t, true)
	stack.Env = append(stack.Env, "PULUMI_BACKEND_URL=file://"+t.TempDir())
	const script = `PULUMI_BACKEND_URL=file://$PWD/backend pulumi preview -s dev --non-interactive --event-log own; grep -m1 resourcePreEvent own >"$PULUMI_OPTION_EVENT_LOG"`
	command := stack.Command(explainCommand(), "run", "--fail-on", "delete", "--", "sh", "-c", script)
	if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 2 || !bytes.Contains(output, []byte("--fail-on cannot pass")) {
		t.Errorf("%v\n%s", command.ProcessState, output)
	}
}

func TestAPreviewStandsUntilAnUpdateCarriesItOut(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		program, then string
		want          []string
	}{
		"a refresh":     {"what comes and goes", "refresh --run-program", programNamed("what comes and goes").preview},
		"a targeted up": {"an excluded edit", "up --target '**::web'", []string{"web: note input-changed update", "db: note input-changed update", "db: note not-targeted none", "fresh: not-targeted none"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := "pulumi preview --non-interactive && pulumi " + c.then + " --yes --non-interactive"
			expectNamed(t, programNamed(c.program).deployed(t, true).explainAround(t, nil, []string{"sh", "-c", script}), c.want)
		})
	}
}

func TestAnEventLogThatTheCallerAskedForIsKept(t *testing.T) {
	t.Parallel()
	c := programNamed("what comes and goes")
	stack := c.deployed(t, true)
	c.expect(t, stack, "by a flag", nil, []string{"sh", "-c", "pulumi preview --non-interactive --event-log " + stepsFile}, c.preview)
	stack.Env = append(stack.Env, "PULUMI_OPTION_EVENT_LOG="+stepsFile)
	c.expect(t, stack, "by the variable", nil, []string{"sh", "-c", "pulumi preview --non-interactive"}, c.preview)
}

func TestSeveralOperationsInOneRun(t *testing.T) {
	t.Parallel()
	const comesAndGoes, timestamp, edit = "what comes and goes", "a timestamp", "an edit is the same twice"
	before := func(name, kind string) operation { return operation{edition: edition{name, false}, Kind: kind} }
	after := func(name, kind string) operation {
		return operation{edition: edition{name, true}, Kind: kind, Listens: true}
	}
	in := func(stack string, o operation) operation {
		o.Stack = stack
		return o
	}
	for name, c := range map[string]struct {
		operations []operation
		want, says []string
	}{
		"an up, and the preview of an edit": {
			operations: []operation{before(comesAndGoes, "up"), after(comesAndGoes, "preview")}, want: programNamed(comesAndGoes).preview,
		},
		"an edit between two operations is not volatile": {
			operations: []operation{before(edit, "up"), before(edit, "refresh"), after(edit, "preview"), after(edit, "up")},
			want:       []string{"db: zone input-changed replace"}, says: []string{"recurs:no"},
		},
		"a preview and its up": {
			operations: []operation{before(timestamp, "up"), after(timestamp, "preview"), after(timestamp, "up")},
			want:       []string{"web: labels.deployed input-volatile update inferred", "web: labels.team input-changed update"}, says: []string{"recurs:likely"},
		},
		"two stacks": {
			operations: []operation{before(edit, "up"), in("two", before(comesAndGoes, "up")), after(edit, "preview"), in("two", after(comesAndGoes, "up"))},
			want:       append([]string{"db: zone input-changed replace"}, programNamed(comesAndGoes).preview...), says: []string{"This looks like two/table"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newProgramStack(t, true)
			stack.declareEdition(edition{})
			programCase{says: c.says}.expect(t, stack, "inline", nil, automation(c.operations...), c.want)
		})
	}
}

func TestADestroyAfterAnUpIsNoRemoval(t *testing.T) {
	t.Parallel()
	stack, e := newProgramStack(t, true), edition{Case: "an edit is the same twice"}
	stack.declareEdition(e)
	notes := stack.explainAround(t, nil, automation(operation{edition: e, Kind: "up"}, operation{edition: e, Kind: "destroy"}))
	expectNamed(t, notes, []string{"db: removed delete"}, "pulumi destroy")
}

func TestIgnoringAVolatileInputEndsItsDiff(t *testing.T) {
	t.Parallel()
	const database = "db: {THING, properties: {zone: {'fn::readFile': /proc/sys/kernel/random/uuid}}"
	stack := newStoryStack(t, database+"}")
	notes := stack.explainAround(t, []string{"--twice"}, []string{"pulumi", "preview"})
	expectNamed(t, notes, []string{"db: zone input-volatile replace"}, "fixes:match-state zone, ignore-changes zone.")
	stack.declareAll(database + ", options: {ignoreChanges: [zone]}}")
	stack.expectClean("with ignoreChanges")
}

func TestTheManualsExamplesOfProgramCauses(t *testing.T) {
	t.Parallel()
	for cause, name := range map[explain.Cause]string{
		explain.InputVolatile: "a random name", explain.Transformed: "a transform overwrites an edit", explain.NotTargeted: "an excluded edit",
	} {
		c, flags := programNamed(name), map[explain.Cause][]string{explain.InputVolatile: {"--twice"}}[cause]
		arguments := map[explain.Cause][]string{explain.NotTargeted: {"--exclude", "**::db"}}[cause]
		c.deployed(t, true).expectExampleWith(t, cause, flags, arguments)
	}
}
