package integration

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/testkit/replay"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

const (
	linked          = "things that refer to each other"
	frameworkLabels = "labels on the Plugin Framework"
	takesTheToken   = "Check copies a setting"
)

// engineCases are played under the CLI, with resource options and several providers.
var engineCases = []labCase{
	{name: linked, thing: thing{fields: merged(noteAndZone.fields, fields{"labels": stringMap()})}},
	{name: frameworkLabels, thing: thing{attributes: attributes{"labels": labelMap}}},
	{name: takesTheToken, thing: thing{fields: fields{"note": text()}, info: tfbridge.ResourceInfo{
		PreCheckCallback: func(_ context.Context, inputs, settings pulumi.PropertyMap) (pulumi.PropertyMap, error) {
			return merged(inputs, pulumi.PropertyMap{"note": settings["token"]}), nil
		},
	}}},
}

// declareAll takes a line of YAML for each resource. THING stands for the lab's type, and PROVIDER for its provider's.
func (s labStack) declareAll(resources ...string) {
	expand := strings.NewReplacer("THING", "type: '"+labToken+"'", "PROVIDER", "type: 'pulumi:providers:lab'")
	must(0, s.SetProgram("resources:\n  "+expand.Replace(strings.Join(resources, "\n  "))+"\n"))
}

// expectNamed is expectNotes with each note's resource in front, and the one that causes it behind.
func expectNamed(t *testing.T, notes []explain.Note, want []string, says ...string) {
	t.Helper()
	var got, summaries []string
	for _, note := range notes {
		summaries = append(summaries, summary(note))
		got = append(got, strings.TrimSuffix(urns.Name(note.URN)+": "+summary(note)+"@"+urns.Name(note.CausedByURN), "@"))
	}
	if expectNotes(t, notes, summaries, says...); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestAResourceMovesToAnUnchangedProvider(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: linked, Kind: sdkKind})
	declare := func(provider, west string) {
		stack.declareAll("east: {PROVIDER, properties: {region: east}}", "west: {PROVIDER, properties: {region: "+west+"}}",
			"a: {THING, options: {provider: '${"+provider+"}'}}", "b: {THING, options: {provider: '${"+provider+"}'}}")
	}
	declare("east", "west")
	stack.run("up")
	declare("west", "west")
	expectNamed(t, stack.run("preview").Notes, []string{"west: region option-changed/provider replace"}, "A resource moves to this provider")
	for _, mode := range []string{"1", "0"} {
		stack.Env = append(stack.Env, "PULUMI_DIFF_EXPLAIN="+mode)
		notes, _ := stack.explain("preview")
		expectNamed(t, notes, []string{"a: option-changed/provider replace", "b: option-changed/provider replace"}, "from the provider east to west")
	}
	declare("east", "north")
	notes, _ := stack.explain("preview")
	expectNamed(t, notes, []string{"west: region provider-config-changed replace"})
}

// newVersionedStack installs the lab as each of the versions, with or without the wrap.
func newVersionedStack(t *testing.T, launches map[string]launch) labStack {
	stack := labStack{must(sandbox.NewStack(t.TempDir(), nil)), t}
	for version, l := range launches {
		script(replay.InstalledAt(stack.Dir, version), "exec env '"+l.variable()+"' "+versionVariable+"="+version+" "+must(os.Executable())+` "$@"`)
	}
	return stack
}

func TestARaisedVersionWarnsOnce(t *testing.T) {
	t.Parallel()
	l := launch{Case: linked, Kind: sdkKind}
	stack := newVersionedStack(t, map[string]launch{"0.9.0": l, labVersion: l})
	stack.Env = []string{"PULUMI_DIFF_EXPLAIN=1"}
	declare := func(version string) {
		stack.declareAll(numbered(5, func(name string) string { return name + ": {THING, options: {version: " + version + "}}" })...)
	}
	declare("0.9.0")
	stack.run("up")
	declare(labVersion)
	if warnings := stack.run("preview").Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "version changes") {
		t.Errorf("%q", warnings)
	}
}

func TestEachInstanceOfAProviderIsToldApart(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: takesTheToken, Kind: sdkKind, Bare: true})
	declare := func(first, last string) {
		stack.declareAll("first: {PROVIDER, properties: {token: "+first+"}}", "last: {PROVIDER, properties: {token: "+last+"}, options: {dependsOn: ['${first}']}}",
			"a: {THING, options: {provider: '${first}', dependsOn: ['${last}']}}", "b: {THING, options: {provider: '${last}'}}")
	}
	declare("p", "q")
	stack.run("up")
	declare("r", "q")
	notes, _ := stack.explain("preview")
	expectNamed(t, notes, []string{"first: token provider-config-changed update", "a: note provider-config-changed update proved <token@first"})
	declare("q", "p")
	notes, _ = stack.explain("preview")
	expectNamed(t, notes, []string{
		"first: token provider-config-changed update", "a: note provider-config-changed update proved <token@first",
		"last: token provider-config-changed update", "b: note provider-config-changed update proved <token@last",
	})
}

func TestAWrappedVersionDoesNotSilenceABareOne(t *testing.T) {
	t.Parallel()
	stack := newVersionedStack(t, map[string]launch{"0.9.0": {Case: "case", Kind: sdkKind, Bare: true}, labVersion: {Case: "case", Kind: sdkKind}})
	stack.declareAll("wrapped: {THING, properties: {value: tcp}, options: {version: "+labVersion+"}}",
		"bare: {THING, properties: {value: tcp}, options: {version: 0.9.0, dependsOn: ['${wrapped}']}}")
	stack.run("up")
	notes, _ := stack.explain("preview")
	expectNamed(t, notes, []string{"wrapped: value state-normalized/case update", "bare: value state-normalized/case update proved"})
}

func TestReplaceOnChangesAgreesWithPulumisStep(t *testing.T) {
	t.Parallel()
	for _, name := range []string{linked, frameworkLabels} {
		for _, c := range [][3]string{{"labels: {env: a}", "labels: {env: b}", "labels.env"}, {"", "labels: {other: a}", "labels.env"}, {"labels: {env: a}", "labels: {env: b}", "labels"}} {
			t.Run(fmt.Sprint(name, c), func(t *testing.T) {
				t.Parallel()
				stack := newLabStack(t, launch{Case: name, Kind: caseNamed(name).kind(), Bare: true})
				stack.declare(c[0], "")
				stack.run("up")
				stack.declare(c[1], "replaceOnChanges: ["+c[2]+"]")
				replaces := stack.run("preview").Changes[apitype.OpReplace] > 0
				if notes, result := stack.explain("preview"); len(notes) != 1 || (notes[0].Cause == explain.ReplaceOnChanges) != replaces || (notes[0].Effect == explain.EffectReplace) != replaces {
					t.Errorf("Pulumi replaces: %v\n%s", replaces, result.notes)
				}
			})
		}
	}
}

func TestALookupIsNoImport(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: "the bridge drops one side of a conflict", Kind: sdkKind})
	stack.declareAll("thing: {THING, get: {id: thing}}")
	if result := stack.run("preview"); len(result.Warnings) > 0 {
		t.Errorf("%q", result.Warnings)
	}
}

func TestTheEnginesOwnReasonsForAReplacement(t *testing.T) {
	t.Parallel()
	const root, newRoot = "root: {THING, properties: {zone: a}}", "root: {THING, properties: {zone: b}}"
	const replaced = "root: zone input-changed replace proved"
	for name, c := range map[string]struct {
		before, after, want []string
		says                string
	}{
		"an ignored edit goes into the new resource": {
			before: []string{"root: {THING, properties: {zone: a, note: a}}"}, after: []string{"root: {THING, properties: {zone: b, note: b}, options: {ignoreChanges: [note]}}"},
			want: []string{replaced}, says: "also gets your program's values",
		},
		"deletedWith": {
			before: []string{root, "a: {THING, options: {deletedWith: '${root}'}}"}, after: []string{newRoot, "a: {THING, options: {deletedWith: '${root}'}}"},
			want: []string{replaced, "a: option-changed/deletedWith replace <@root"}, says: "deletedWith option names root",
		},
		"replaceWith": {
			before: []string{root, "a: {THING, options: {replaceWith: ['${root}']}}"}, after: []string{newRoot, "a: {THING, options: {replaceWith: ['${root}']}}"},
			want: []string{replaced, "a: option-changed/replaceWith replace <@root"}, says: "replaceWith option names root",
		},
		"a lookup becomes managed": {
			before: []string{"a: {THING, get: {id: thing}}"}, after: []string{"a: {THING}"}, want: []string{"a: option-changed/external replace"}, says: "import option",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: linked, Kind: sdkKind, Bare: true})
			stack.declareAll(c.before...)
			stack.run("up")
			stack.declareAll(c.after...)
			notes, _ := stack.explain("preview")
			expectNamed(t, notes, c.want, c.says)
		})
	}
}

// Before it deletes a resource first, the engine asks what unknown inputs would do to each dependent.
func TestADependentThatIsOnlyProbedGetsNoWarning(t *testing.T) {
	t.Parallel()
	for property, want := range map[string][]string{"note": nil, "zone": {"a: zone input-unknown replace"}} {
		stack := newLabStack(t, launch{Case: linked, Kind: sdkKind})
		stack.declareAll("root: {THING, properties: {note: a}, options: {deleteBeforeReplace: true}}", "a: {THING, properties: {"+property+": '${root.note}'}}")
		stack.run("up")
		expectNamed(t, stack.run("up", "--replace", "**::root").Notes, want)
	}
}
