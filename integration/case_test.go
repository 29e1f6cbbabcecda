package integration

import (
	"cmp"
	"encoding/json"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"
	"gopkg.in/yaml.v3"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
	"github.com/diffexplain/diffexplain/middleware"
)

// step is the command whose notes a case is about.
type step string

const (
	preview             step = ""
	refresh             step = "refresh"
	up                  step = "up"
	previewAfterRefresh step = "refresh, then preview"
	previewAfterUp      step = "up, then preview"
	previewWithRefresh  step = "preview --refresh"
)

// labCase creates a thing from a program, lets something change, and takes one step. The expected notes are model-labelled.
type labCase struct {
	name string
	thing
	// later changes the provider, as a new version does.
	later func(*thing)
	// program and edited are the properties in YAML. An empty edited leaves the program as it is.
	program, edited string
	// config and env hold the provider's configuration and environment, before and after.
	config, env [2]string
	ignore      []string
	step        step
	mode        string
	// never holds what no note may say.
	never []string
	fails bool

	// want has a line for each note: see summary.
	want []string
	says []string
	// atFloor takes the place of want and says under the oldest bridge that we support, where that behaves otherwise.
	atFloor *[2][]string
	// fixed is the program with the value that only the user can know, for a fix that asks for one.
	fixed string
	// cli also runs the case under the real CLI, and tries its ignoreChanges there.
	cli bool
}

// steppedCases are those that say all that happens to them.
func steppedCases() []labCase {
	return slices.Concat(shownCases, hiddenCases, defaultCases, refreshCases, quietCases, proveCases, adviceCases, truthCases, claimCases)
}

func allCases() []labCase {
	return slices.Concat(steppedCases(), historyCases, engineCases, unreadCases, importCases, processCases, harmCases, askingCases, valueCases, storyCases,
		safetyCases, pastCases, wayOutCases, gateCases, leakCases, autofixCases, reproCases, []labCase{programThing})
}

// expected goes by the bridge that this test is built with. scripts/test builds it with the oldest too.
func (c labCase) expected() (want, says []string) {
	// A test's build information lists no modules, but the path of the bridge's source has its version.
	entry := reflect.ValueOf(tfbridge.Main).Pointer()
	if source, _ := runtime.FuncForPC(entry).FileLine(entry); c.atFloor != nil && strings.Contains(source, bridgeUsed) {
		return c.atFloor[0], c.atFloor[1]
	}
	return c.want, c.says
}

func caseNamed(name string) labCase {
	cases := allCases()
	return cases[slices.IndexFunc(cases, func(c labCase) bool { return c.name == name })]
}

func (c labCase) thingAt(later bool) thing {
	th := c.thing
	if later && c.later != nil {
		c.later(&th)
	}
	return th
}

// summary is "path cause[/detail] effect", then any certainty but observed, then "<" and a knock-on's root.
func summary(n explain.Note) string {
	text := strings.TrimSuffix(n.Path+" "+string(n.Cause)+"/"+n.Detail, "/") + " " + string(n.Effect)
	if n.Certainty != explain.Observed {
		text += " " + string(n.Certainty)
	}
	if n.Role == explain.RoleKnockOn {
		text += " <" + n.CausedBy
	}
	return strings.TrimSpace(text)
}

func expectNotes(t testing.TB, notes []explain.Note, want []string, says ...string) {
	t.Helper()
	if err := sandbox.CheckAdvice(notes); err != nil {
		t.Error(err)
	}
	var got []string
	var sentences string
	for _, note := range notes {
		got = append(got, summary(note))
		sentences += note.Message + " " + note.Fix + " recurs:" + string(note.Recurs) + " tf:" + note.TFPath + " fixes:" + sandbox.Actions(note) + ". provider:" + note.ProviderFix + "\n"
	}
	if difference := gocmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); difference != "" {
		t.Errorf("notes (-want +got):\n%s\n%s", difference, sentences)
	}
	for _, phrase := range says {
		if !strings.Contains(sentences, phrase) {
			t.Errorf("no note says %q:\n%s", phrase, sentences)
		}
	}
}

// unknown is how the engine sends a value that is not known yet.
const unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"

func properties(program string) *structpb.Struct {
	var parsed values
	must(0, yaml.Unmarshal([]byte("{"+program+"}"), &parsed))
	return must(structpb.NewStruct(parsed))
}

// collector receives a server's notes.
type collector struct {
	mutex sync.Mutex
	notes []explain.Note
}

func (c *collector) option() middleware.Option {
	return middleware.WithNotes(func(notes []explain.Note) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.notes = append(c.notes, notes...)
	})
}

func (c *collector) take() []explain.Note {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	notes := c.notes
	c.notes = nil
	return notes
}

// silently is a mode that sends no warnings, since there is no engine to take them.
func silently(mode string) middleware.Option {
	if mode == "" {
		return middleware.WithMode("")
	}
	for _, cause := range explain.Causes() {
		mode += ",-" + string(cause)
	}
	return middleware.WithMode(mode)
}

func configure(t testing.TB, server pulumirpc.ResourceProviderServer, old, config string) pulumirpc.ResourceProviderServer {
	t.Helper()
	if old != config {
		must(server.DiffConfig(t.Context(), &pulumirpc.DiffRequest{
			Urn: "urn:pulumi:test::test::pulumi:providers:lab::default", Olds: properties(old), OldInputs: properties(old), News: properties(config),
		}))
	}
	must(server.Configure(t.Context(), &pulumirpc.ConfigureRequest{Args: properties(config), SendsOldInputs: true}))
	return server
}

// inProcess plays the case with a new server for each command, as the CLI starts a new process.
func (c labCase) inProcess(t *testing.T, k kind) []explain.Note {
	t.Helper()
	var notes collector
	r := lifecycle.New(nil, labToken, "thing")
	start := func(phase int) {
		if name, value, set := strings.Cut(c.env[phase], "="); set {
			t.Setenv(name, value)
		}
		notes.take()
		r.Server = configure(t, c.thingAt(phase == 1).server(k, notes.option(), silently(c.mode)), c.config[0], c.config[phase])
	}
	start(0)
	must(0, r.Up(t.Context(), properties(c.program)))
	if created := notes.take(); c.mode != "all" && len(created) > 0 {
		t.Errorf("a create gave notes: %v", created)
	}
	r.IgnoreChanges = c.ignore
	program := properties(cmp.Or(c.edited, c.program))
	start(1)
	var err error
	switch c.step {
	case refresh, previewAfterRefresh, previewWithRefresh:
		_, err = r.Refresh(t.Context())
	case up, previewAfterUp:
		err = r.Up(t.Context(), program)
	case preview:
	}
	if c.step == previewAfterRefresh || c.step == previewAfterUp {
		start(1)
	}
	if c.step != refresh && c.step != up && err == nil {
		_, err = r.Preview(t.Context(), program)
	}
	if (err != nil) != c.fails {
		t.Fatalf("the step's error is %v", err)
	}
	return notes.take()
}

func TestCasesThroughTheBridge(t *testing.T) {
	for _, c := range steppedCases() {
		for _, k := range []kind{c.kind(), muxedKind} {
			t.Run(c.name+"/"+string(k), func(t *testing.T) {
				notes := c.inProcess(t, k)
				want, says := c.expected()
				expectNotes(t, notes, want, says...)
				for _, phrase := range c.never {
					if text := explain.Warning(notes); strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
						t.Errorf("a note says %q:\n%s", phrase, text)
					}
				}
				if err := sandbox.CheckTerms(notes, string(c.kind())); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

// labStack is a stack whose provider is this test program.
type labStack struct {
	*sandbox.Stack
	t testing.TB
}

func newLabStack(t testing.TB, l launch, env ...string) labStack {
	t.Helper()
	stack := must(sandbox.NewStack(t.TempDir(), map[string]string{"lab": must(os.Executable())}))
	stack.Env = append([]string{l.variable(), "PULUMI_DIFF_EXPLAIN=keys"}, env...)
	return labStack{stack, t}
}

func (s labStack) declare(program, options string) {
	must(0, s.SetProgram("resources:\n  thing: {type: '"+labToken+"', properties: {"+program+"}, options: {"+options+"}}\n"))
}

func (s labStack) run(arguments ...string) sandbox.Result {
	s.t.Helper()
	result := must(s.Run(arguments...))
	if result.ExitCode != 0 {
		s.t.Fatalf("pulumi %v failed:\n%s", arguments, result.Output)
	}
	return result
}

func (s labStack) expectClean(why string) {
	s.t.Helper()
	if result := s.run("preview"); !result.Clean() {
		s.t.Errorf("the preview is not clean %s:\n%s", why, result.Output)
	}
}

// ignoring is the resource option for the paths, which may be none.
func ignoring(paths ...string) string {
	return "ignoreChanges: " + string(must(json.Marshal(append([]string{}, paths...))))
}

// offeredIgnores returns every path that the notes offer to ignore.
func offeredIgnores(notes []explain.Note) (paths []string) {
	for _, note := range notes {
		for _, fix := range sandbox.Fixes(note) {
			if fix.Action == explain.ActionIgnoreChanges {
				paths = append(paths, fix.Paths...)
			}
		}
	}
	return paths
}

func TestCasesUnderTheCLI(t *testing.T) {
	t.Parallel()
	forCLI := slices.DeleteFunc(allCases(), func(c labCase) bool { return !c.cli })
	for _, c := range sample(forCLI, labCase.firstCause) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: c.name, Kind: c.kind()}, cmp.Or(c.env[0], "LAB_UNUSED="))
			stack.declare(c.program, "")
			if created := stack.run("up"); len(created.Warnings) > 0 {
				t.Errorf("a create gave warnings: %v", created.Warnings)
			}
			stack.Env = append(stack.Env, launch{Case: c.name, Kind: c.kind(), Later: true}.variable(),
				cmp.Or(c.env[1], "LAB_UNUSED="), "PULUMI_DIFF_EXPLAIN=keys,"+c.mode)
			program := cmp.Or(c.edited, c.program)
			stack.declare(program, ignoring(c.ignore...))
			var result sandbox.Result
			for command := range strings.SplitSeq(cmp.Or(string(c.step), "preview"), ", then ") {
				result = must(stack.Run(strings.Fields(command)...))
			}
			if failed := result.ExitCode != 0; failed != c.fails || (len(result.Warnings) > 0) != (len(c.want) > 0) {
				t.Errorf("exit status %d with %d warnings:\n%s", result.ExitCode, len(result.Warnings), result.Output)
			}
			expectNotes(t, result.Notes, c.want, c.says...)
			if offered := offeredIgnores(result.Notes); len(offered) > 0 {
				stack.declare(program, ignoring(offered...))
				stack.expectClean("with " + ignoring(offered...))
			}
			if c.fixed != "" {
				stack.declare(c.fixed, "")
				stack.expectClean("with the program fixed")
			}
		})
	}
}

func notesOf(notes []explain.Note, rpcs ...string) []explain.Note {
	return slices.DeleteFunc(slices.Clone(notes), func(n explain.Note) bool { return !slices.Contains(rpcs, n.RPC) })
}
