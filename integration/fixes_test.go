package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// follower carries out fixes as a program would that knows only the report's format.
type follower struct {
	labStack
	program resource.PropertyValue
	options string
	ignore  []string
	// notes runs a preview and returns its notes, by the wrap or by the command.
	notes func() []explain.Note
}

func newFollower(stack labStack, program, options string, byCommand bool) *follower {
	f := &follower{labStack: stack, program: resource.NewPropertyValue(properties(program).AsMap()), options: options}
	f.notes = func() []explain.Note {
		if byCommand {
			notes, _ := f.explain("preview")
			return notes
		}
		return must(f.Run("preview")).Notes
	}
	f.write()
	return f
}

func (f *follower) write() {
	text := string(must(json.Marshal(f.program.Mappable())))
	f.declare(text[1:len(text)-1], strings.TrimPrefix(f.options+", "+ignoring(f.ignore...), ", "))
}

// state reads the resource's recorded inputs and its outputs, with the command that the fixes name.
func (f *follower) state() (inputs, outputs values) {
	var state struct {
		Deployment struct {
			Resources []struct{ Inputs, Outputs values }
		}
	}
	must(0, json.Unmarshal(must(f.Command("pulumi", "stack", "export").Output()), &state))
	if resources := state.Deployment.Resources; len(resources) > 0 {
		return resources[len(resources)-1].Inputs, resources[len(resources)-1].Outputs
	}
	return nil, nil
}

func (f *follower) carryOut(fixes []explain.Fix) {
	f.t.Helper()
	for _, fix := range fixes {
		if fix.Action == explain.ActionRun {
			f.mustRun("env", "PULUMI_SKIP_CONFIRMATIONS=true", "sh", "-c", fix.Command)
		}
	}
	recorded, outputs := f.state()
	fixed := carryOut(values{"properties": f.program.Mappable()}, fixes, recorded, outputs)
	f.program = resource.NewPropertyValue(fixed["properties"])
	entries, _ := fixed["options"].(values)["ignoreChanges"].([]any)
	for _, entry := range entries {
		f.ignore = append(f.ignore, entry.(string))
	}
	f.write()
}

// expectCure carries out the first fix of each note of a preview, and expects the next preview to change nothing.
func (f *follower) expectCure(unchanged ...apitype.OpType) {
	f.t.Helper()
	notes := f.notes()
	var firsts []explain.Fix
	for _, note := range notes {
		if fixes := sandbox.Fixes(note); len(fixes) > 0 && !slices.ContainsFunc(firsts, func(fix explain.Fix) bool { return reflect.DeepEqual(fix, fixes[0]) }) {
			firsts = append(firsts, fixes[0])
		}
	}
	if err := sandbox.CheckAdvice(notes); err != nil || len(firsts) == 0 {
		f.t.Fatalf("no fix, or %v:\n%s", err, explain.Warning(notes))
	}
	f.carryOut(firsts)
	result := f.run("preview")
	for step := range result.Changes {
		if step != apitype.OpSame && !slices.Contains(unchanged, step) {
			f.t.Errorf("%s\nAfter that:\n%s", explain.Warning(notes), result.Output)
		}
	}
}

// isPermanent asks the bare provider whether an unedited program still has a diff after two more applies.
func (c labCase) isPermanent(t *testing.T) bool {
	if c.edited != "" || c.later != nil || c.step != preview || c.mode != "" || c.config != [2]string{} || c.env != [2]string{} {
		return false
	}
	r := lifecycle.New(configure(t, c.server(c.kind()), "", ""), labToken, "thing")
	r.IgnoreChanges = c.ignore
	for range 3 {
		must(0, r.Up(t.Context(), properties(c.program)))
	}
	return must(r.Preview(t.Context(), properties(c.program))).Changes
}

// Only the provider's author can end these: the program cannot set the output, and ignoreChanges does not reach it.
var incurable = []string{"CustomizeDiff recomputes an output", "a plan modifier changes an output"}

// From outside a Transform cannot be seen, so the command offers state's value, which is then transformed again.
const needsTheWrap = "a Transform that changes on each pass"

func TestTheFirstFixCuresEveryPermanentDiff(t *testing.T) {
	t.Parallel()
	permanent := slices.DeleteFunc(slices.Concat(shownCases, hiddenCases, defaultCases, adviceCases, truthCases), func(c labCase) bool { return !c.isPermanent(t) })
	if len(permanent) < 30 {
		t.Fatalf("only %d cases are permanent", len(permanent))
	}
	launches := []launch{{Case: "case", Kind: plainKind}, {Case: respelledCollation, Kind: plainKind}}
	for _, c := range sample(permanent, labCase.firstCause) {
		launches = append(launches, launch{Case: c.name, Kind: c.kind()})
		if c.name != needsTheWrap {
			launches = append(launches, launch{Case: c.name, Kind: c.kind(), Bare: true})
		}
	}
	for _, l := range launches {
		t.Run(fmt.Sprint(l.Case, "/", l.Kind, map[bool]string{true: "/command"}[l.Bare]), func(t *testing.T) {
			t.Parallel()
			c := caseNamed(l.Case)
			f := newFollower(newLabStack(t, l), c.program, "", l.Bare)
			f.run("up")
			f.ignore = slices.Clone(c.ignore)
			if f.write(); !slices.Contains(incurable, c.name) {
				f.expectCure()
			} else if notes := f.notes(); len(notes) != 1 || notes[0].Fixes != nil {
				t.Errorf("a fix is offered:\n%s", explain.Warning(notes))
			}
		})
	}
}

func TestTheFirstFixCuresAnUpgrade(t *testing.T) {
	t.Parallel()
	for _, name := range []string{addsDefault, addsOutput} {
		for _, byCommand := range []bool{false, true} {
			t.Run(fmt.Sprint(name, map[bool]string{true: "/command"}[byCommand]), func(t *testing.T) {
				t.Parallel()
				stack := newVersionedStack(t, map[string]launch{
					"0.9.0": {Case: name, Kind: sdkKind, Bare: byCommand}, labVersion: {Case: name, Kind: sdkKind, Later: true, Bare: byCommand},
				})
				f := newFollower(stack, caseNamed(name).program, "version: 0.9.0", byCommand)
				f.run("up")
				f.options = "version: " + labVersion
				f.write()
				if f.run("refresh"); f.run("preview").Changes[apitype.OpReplace] != 1 {
					t.Fatal("a plain refresh was enough, so this case shows nothing")
				}
				f.expectCure()
			})
		}
	}
}

func TestAnImportIsNotReplacedForWhatReadLeavesOut(t *testing.T) {
	t.Parallel()
	for _, c := range unreadCases {
		for _, byCommand := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, map[bool]string{true: "/command"}[byCommand]), func(t *testing.T) {
				t.Parallel()
				f := newFollower(newLabStack(t, launch{Case: c.name, Kind: c.kind(), Bare: byCommand}), "note: a, seed: b", "import: thing", byCommand)
				seen, guessed := []string{"seed import-missing replace"}, []string{"seed import-missing replace inferred"}
				if proved := []string{"seed import-missing replace proved"}; byCommand {
					seen, guessed = proved, proved
				}
				if strings.Contains(c.name, "optional") {
					expectNotes(t, f.notes(), guessed, "fixes:ignore-changes seed.")
					f.expectCure(apitype.OpImport, apitype.OpCreate)
					f.run("up")
					f.expectClean("after the import")
					return
				}
				says := []string{"fixes:.", "`pulumi stack import`"}
				expectNotes(t, f.notes(), seen, says...)
				must(f.Run("import", labToken, "thing", "thing", "--generate-code=false", "--protect=false"))
				f.options = ""
				f.write()
				expectNotes(t, f.notes(), guessed, says...)
			})
		}
	}
}

// Only the stack's history tells an earlier `pulumi import` from an edit, so the wrap needs the command too.
func TestASeparateImportIsNotReplacedForWhatReadLeavesOut(t *testing.T) {
	t.Parallel()
	for _, c := range unreadCases {
		for _, isBare := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, map[bool]string{false: "/wrapped"}[isBare]), func(t *testing.T) {
				t.Parallel()
				f := newFollower(newLabStack(t, launch{Case: c.name, Kind: c.kind(), Bare: isBare}), "note: a, seed: b", "", true)
				must(f.Run("import", labToken, "thing", "thing", "--generate-code=false", "--protect=false"))
				proved := []string{"seed import-missing replace proved"}
				switch {
				case strings.Contains(c.name, "optional"):
					expectNotes(t, f.notes(), proved, "fixes:ignore-changes seed.")
					f.expectCure()
					f.run("up")
					f.expectClean("after the fix")
				case isBare:
					expectNotes(t, f.notes(), proved, "fixes:.", "could not read it. The provider cannot")
				default:
					// The wrap finds a required one by itself, and its note stands.
					expectNotes(t, f.notes(), []string{"seed import-missing replace inferred"}, "fixes:.")
				}
			})
		}
	}
}

func TestAProviderThatIsNotBridgedGetsAdviceThatFitsIt(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{storedElsewhere: "stringData state-omitted update inferred", "another word": "value state-differs update inferred"} {
		c := caseNamed(name)
		c.stores = merged(c.stores, values{"stringData": nil})
		var collected collector
		r := lifecycle.New(configure(t, c.server(plainKind, collected.option()), "", ""), labToken, "thing")
		must(0, r.Up(t.Context(), properties(c.program)))
		must(r.Preview(t.Context(), properties(c.program)))
		notes := collected.take()
		expectNotes(t, notes, []string{want})
		if err := sandbox.CheckTerms(notes, string(plainKind)); err != nil || strings.Contains(sandbox.Actions(notes[0]), "remove") {
			t.Errorf("%v\n%s", err, explain.Warning(notes))
		}
	}
}

func TestTheCommandFitsFixesToWhatOnlyItKnows(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, options, before, operation, want, says string
	}{
		{name: driftIsIgnored, options: ignoring("tier"), operation: "refresh", want: "tier drift update", says: "`pulumi up` does not undo it. To restore"},
		{
			name: "another word", options: "replaceOnChanges: [value]", want: "value replace-on-changes/state-differs replace proved",
			says: "fixes:match-state value !discards-value, ignore-changes value.",
		},
		{name: plainLabels, before: "pulumi state taint --yes " + labURN, want: "option-changed/taint replace", says: "`pulumi state untaint " + labURN + " --stack dev`"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFollower(newLabStack(t, launch{Case: c.name, Kind: sdkKind, Bare: true}), caseNamed(c.name).program, "", true)
			f.declare(caseNamed(c.name).program, c.options)
			f.run("up")
			must(f.Command("sh", "-c", c.before).Output())
			notes, _ := f.explain(cmp.Or(c.operation, "preview"))
			if expectNotes(t, notes, []string{c.want}, c.says); c.before != "" {
				f.expectCure()
			}
		})
	}
}

const labURN = "urn:pulumi:dev::demo::" + labToken + "::thing"

func TestAGroupsFixCoversAllItsPaths(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: twoRespelled, Kind: sdkKind, Bare: true})
	stack.declare(caseNamed(twoRespelled).program, "")
	stack.run("up")
	for _, format := range []string{"text", "markdown"} {
		text := strings.Join(strings.Fields(strings.ReplaceAll(stack.explainAs(format, "preview").notes, "`", "")), " ")
		if strings.Count(text, "State has") != 1 || !strings.Contains(text, "set a and b to") || !strings.Contains(text, `["a", "b"]`) {
			t.Error(text)
		}
	}
}

func TestAFixForDriftLeavesOutWhatIsIgnored(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: twoDrift, Kind: sdkKind, Bare: true})
	stack.declare(caseNamed(twoDrift).program, ignoring("a"))
	stack.run("up")
	notes, _ := stack.explain("refresh")
	expectNotes(t, notes, []string{"a drift update", "b drift update"}, "fixes:apply, match-state b !adopts-drift.")
}
