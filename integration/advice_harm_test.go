package integration

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// These tests hold advice that once lost data. Their expectations are model-labelled.

const (
	shrinkingReplaces = "a size drifts up, and shrinking it replaces"
	sizeDrifts        = "a size drifts"
	imageDrifts       = "an image in a set drifts"
	grantAppears      = "a refresh finds one more grant"
	versionedSecret   = "a write-only value with a version"
	namedByProgram    = "the ID is the name"
)

var safetyCases = []labCase{
	{name: sizeDrifts, thing: thing{fields: fields{"size": optional(schema.TypeInt)}, reads: values{"size": 20}}},
	{name: shrinkingReplaces, thing: thing{
		fields: fields{"size": optional(schema.TypeInt)}, reads: values{"size": 20},
		customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if stored, wanted := d.GetChange("size"); wanted.(int) < stored.(int) {
				return d.ForceNew("size")
			}
			return nil
		},
	}},
	{name: imageDrifts, thing: thing{
		fields: fields{"container": blocksIn(schema.TypeSet, fields{"image": text(), "command": text()}), "note": text()},
		reads:  values{"container": []any{values{"image": "web:2", "command": "serve"}}, "note": "drifted"},
	}},
	{name: grantAppears, thing: thing{fields: fields{"roles": stringsIn(schema.TypeSet)}, reads: values{"roles": []any{"readers"}}}},
	{name: versionedSecret, thing: thing{fields: fields{
		"user": text(), "password_wo": {Type: schema.TypeString, Optional: true, WriteOnly: true}, "password_wo_version": optional(schema.TypeInt),
	}}},
	{name: namedByProgram, thing: thing{idFrom: "name", fields: fields{
		"name": with(text(), forceNew), "zone": with(text(), forceNew), "arn": with(text(), output),
	}, stores: values{"arn": "arn:thing"}}},
}

// viewers are the ways in which a user gets notes.
var viewers = []struct {
	name                string
	isBare, usesCommand bool
}{{"the wrap", false, false}, {"the command", true, true}, {"both", false, true}}

func (s labStack) notesBy(usesCommand bool, arguments ...string) []explain.Note {
	s.t.Helper()
	if usesCommand {
		notes, _ := s.explain(arguments...)
		return notes
	}
	return s.run(arguments...).Notes
}

func fixesWith(notes []explain.Note, action explain.Action) (fixes []explain.Fix) {
	for _, note := range notes {
		for _, fix := range sandbox.Fixes(note) {
			if fix.Action == action {
				fixes = append(fixes, fix)
			}
		}
	}
	return fixes
}

func TestAnUpThatWouldReplaceHasThatRiskAndIsNotFirst(t *testing.T) {
	t.Parallel()
	const safe, risky = "apply, match-state size !adopts-drift", "match-state size !adopts-drift, apply !replaces"
	for _, c := range []struct{ name, thing, options, want string }{
		{"CustomizeDiff", shrinkingReplaces, "", risky},
		{"replaceOnChanges", sizeDrifts, "replaceOnChanges: [size]", risky},
		{"replaceOnChanges on another property", sizeDrifts, "replaceOnChanges: [other]", safe},
		{"in place", sizeDrifts, "", safe},
	} {
		for _, viewer := range viewers {
			// No call tells a provider of the option.
			if c.options != "" && !viewer.usesCommand {
				continue
			}
			t.Run(c.name+"/"+viewer.name, func(t *testing.T) {
				t.Parallel()
				stack := newLabStack(t, launch{Case: c.thing, Kind: sdkKind, Bare: viewer.isBare})
				stack.declare("size: 10", c.options)
				stack.run("up")
				notes := stack.notesBy(viewer.usesCommand, "refresh")
				if len(notes) != 1 || sandbox.Actions(notes[0]) != c.want {
					t.Errorf("want %s:\n%s", c.want, explain.Warning(notes))
				}
				if replaces := stack.run("preview").Changes["replace"] > 0; replaces != (c.want == risky) {
					t.Errorf("Pulumi would replace it: %v", replaces)
				}
			})
		}
	}
}

func TestNoIgnoreChangesCoversOtherValuesOfTheProgram(t *testing.T) {
	t.Parallel()
	for _, viewer := range viewers {
		t.Run(viewer.name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: imageDrifts, Kind: sdkKind, Bare: viewer.isBare})
			declare := func(command, options string) {
				stack.declare("note: a, containers: [{image: 'web:1', command: "+command+"}]", options)
			}
			declare("serve", "")
			stack.run("up")
			offered := offeredIgnores(stack.notesBy(viewer.usesCommand, "preview", "--refresh"))
			if offered = slices.Compact(offered); !slices.Equal(offered, []string{"note"}) {
				t.Errorf("ignoreChanges is offered for %q", offered)
			}
			declare("migrate", ignoring(offered...))
			if result := stack.run("preview"); result.Clean() {
				t.Errorf("the next release plans nothing:\n%s", result.Output)
			}
		})
	}
}

func TestNoIgnoreChangesCoversTheNeighboursOfAVolatileValue(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: imageDrifts, Kind: sdkKind, Bare: true})
	// Each reading of this file gives another text.
	const random = "{fn::readFile: /proc/sys/kernel/random/uuid}"
	stack.declare("note: "+random+", containers: [{image: "+random+", command: serve}]", "")
	stack.run("up")
	notes := notesIn(stack.explainWith([]string{"--format=json", "--twice"}, "preview").notes)
	volatile := slices.DeleteFunc(notes, func(note explain.Note) bool { return note.Cause != explain.InputVolatile })
	if offered := offeredIgnores(volatile); len(volatile) < 2 || !slices.Equal(offered, []string{"note"}) {
		t.Errorf("ignoreChanges is offered for %q:\n%s", offered, explain.Warning(volatile))
	}
}

func TestOnlyTheWrapSaysThatAnotherResourceMayHaveSetIt(t *testing.T) {
	t.Parallel()
	for _, viewer := range viewers {
		t.Run(viewer.name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: grantAppears, Kind: sdkKind, Bare: viewer.isBare})
			stack.declare("", "")
			stack.run("up")
			notes := stack.notesBy(viewer.usesCommand, "refresh")
			if len(notes) != 1 || notes[0].Cause != explain.Drift {
				t.Fatal(explain.Warning(notes))
			}
			if restoresFirst := sandbox.Fixes(notes[0])[0].Action == explain.ActionApply; restoresFirst != viewer.usesCommand {
				t.Error(explain.Warning(notes))
			}
			// No field has this. The command has seen that the stack has no other resource.
			if warns := strings.Contains(strings.ToLower(notes[0].Message), "another resource"); warns == viewer.usesCommand {
				t.Error(explain.Warning(notes))
			}
		})
	}
}

func TestAWriteOnlyEditNeedsItsVersionChanged(t *testing.T) {
	t.Parallel()
	for _, viewer := range viewers {
		t.Run(viewer.name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: versionedSecret, Kind: sdkKind, Bare: viewer.isBare})
			stack.declare("user: a, passwordWo: {fn::secret: first}, passwordWoVersion: 1", "")
			stack.run("up")
			for program, isDropped := range map[string]bool{
				"user: b, passwordWo: {fn::secret: second}, passwordWoVersion: 1": true,
				"user: b, passwordWo: {fn::secret: second}, passwordWoVersion: 2": false,
				"user: b, passwordWo: {fn::secret: first}, passwordWoVersion: 1":  false,
			} {
				stack.declare(program, "")
				notes := stack.notesBy(viewer.usesCommand, "preview")
				hasNote := slices.ContainsFunc(notes, func(note explain.Note) bool {
					return note.Path == "passwordWo" && note.Effect == explain.EffectNone && strings.Contains(note.Fix, "passwordWoVersion")
				})
				if hasNote != isDropped {
					t.Errorf("%s:\n%s", program, explain.Warning(notes))
				}
			}
		})
	}
}

func TestAnAliasIsFreeOfRiskOnlyForOneObject(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		thing, before, after string
		want                 explain.Risk
	}{
		"the ID is the name": {namedByProgram, "name: orders", "name: orders", ""},
		"automatic names":    {addressed, "note: a", "note: a", "takes-over"},
		"another secret":     {namedByProgram, "name: orders, zone: {fn::secret: a}", "name: orders, zone: {fn::secret: b}", explain.RiskReplaces},
		"an unknown input":   {namedByProgram, "name: orders, zone: a", "name: orders, zone: '${fresh.arn}'", explain.RiskReplaces},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newLabStack(t, launch{Case: c.thing, Kind: sdkKind, Bare: true})
			stack.declareAll("payroll: {THING, properties: {" + c.before + "}}")
			stack.run("up")
			stack.declareAll("website: {THING, properties: {"+c.after+"}}", "fresh: {THING, properties: {name: fresh, zone: z}}")
			notes, _ := stack.explain("preview")
			aliases := fixesWith(notes, explain.ActionAddAlias)
			if len(aliases) != 1 || aliases[0].Risk != c.want || strings.HasPrefix(notes[0].Fix, "If ") != (c.want != "") {
				t.Errorf("%+v\n%s", aliases, explain.Warning(notes))
			}
		})
	}
}

func TestTheWarningAboutAnImportIsInEveryFormat(t *testing.T) {
	t.Parallel()
	optional := unreadCases[slices.IndexFunc(unreadCases, func(c labCase) bool { return strings.Contains(c.name, "optional") })]
	stack := newLabStack(t, launch{Case: optional.name, Kind: optional.kind(), Bare: true})
	stack.declare("note: a, seed: b", "")
	must(stack.Run("import", labToken, "thing", "thing", "--generate-code=false", "--protect=false"))
	log := filepath.Join(stack.Dir, "grpc.json")
	for program, wantsWarning := range map[string]bool{"note: a, seed: b": true, "note: b": false} {
		stack.declare(program, "")
		stack.mustRun("sh", "-c", `rm -f "$0"; PULUMI_DEBUG_GRPC="$0" pulumi preview --non-interactive`, log)
		for _, format := range []string{"json", "text", "markdown"} {
			output := string(must(stack.Command(explainCommand(), "log", "--format", format, log).Output()))
			if strings.Contains(output, string(explain.ImportMissing)) != wantsWarning {
				t.Errorf("%s, as %s:\n%s", program, format, output)
			}
		}
	}
}
