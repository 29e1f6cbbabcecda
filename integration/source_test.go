package integration

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/explaintest"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
)

func keepsAll(_, stored, _ string, _ *schema.ResourceData) bool { return stored != "" }

func shouts(value any) string { return strings.ToUpper(fmt.Sprint(value)) }

func suggests() (any, error) { return "b", nil }

func worksOut(context.Context, tfbridge.ComputeDefaultOptions) (any, error) { return "b", nil }

func stirs(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.SetNewComputed("etag") }

// keeper has its method on a pointer, and keeperInside gets it from a field.
type (
	keeper       struct{ planmodifier.Describer }
	keeperInside struct{ *keeper }
	suggester    struct{ defaults.Describer }
)

func (*keeper) Description(context.Context) string   { return "" }
func (suggester) Description(context.Context) string { return "" }

func (*keeper) PlanModifyString(_ context.Context, request planmodifier.StringRequest, response *planmodifier.StringResponse) {
	if !request.StateValue.IsNull() {
		response.PlanValue = request.StateValue
	}
}

func (suggester) DefaultString(_ context.Context, _ defaults.StringRequest, response *defaults.StringResponse) {
	response.PlanValue = types.StringValue("b")
}

// lineOf returns the code that a source names.
func lineOf(source *explain.Source) string {
	return strings.Split(string(must(os.ReadFile(source.File))), "\n")[source.Line-1]
}

// previewOf creates a thing, and returns the notes of a preview of the edited program, or of the same.
func previewOf(t *testing.T, th thing, k kind, program, edited string) []explain.Note {
	var notes collector
	r := lifecycle.New(configure(t, th.server(k, notes.option()), "", ""), labToken, "thing")
	must(0, r.Up(t.Context(), properties(program)))
	must(r.Preview(t.Context(), properties(cmp.Or(edited, program))))
	return notes.take()
}

func TestANoteNamesTheFunctionThatItBlames(t *testing.T) {
	value := func(change func(*schema.Schema)) fields { return fields{"value": with(text(), change)} }
	etag := fields{"value": text(), "etag": with(text(), output)}
	attribute := func(a pfschema.StringAttribute) attributes {
		a.Optional, a.Computed = true, true
		return attributes{"value": a}
	}
	kept := func(modifiers ...planmodifier.String) attributes {
		return attribute(pfschema.StringAttribute{PlanModifiers: modifiers})
	}
	const edit, removal, same = "value: b", " ", ""
	for name, c := range map[string]struct {
		thing
		program, edited string
		// function ends the function's name, and code is in its line.
		function, code string
		nearest        bool
	}{
		"a suppressor": {thing{fields: value(func(s *schema.Schema) { s.DiffSuppressFunc = keepsAll })}, "value: a", edit, ".keepsAll", "func keepsAll", false},
		"a suppressor on the block above": {
			thing{fields: fields{"rules": with(blocksIn(schema.TypeList, fields{"port": text()}), func(s *schema.Schema) {
				s.DiffSuppressFunc = func(key, stored, _ string, _ *schema.ResourceData) bool { return stored != "" && key != "rules.#" }
			})}},
			"rules: [{port: a}]", "rules: [{port: b}]", "", "s.DiffSuppressFunc = func", false,
		},
		"a StateFunc": {
			thing{fields: value(func(s *schema.Schema) { s.StateFunc = shouts }), stores: values{"value": "AB"}}, "value: ab", "value: aB", ".shouts", "func shouts", false,
		},
		"a DefaultFunc":      {thing{fields: value(func(s *schema.Schema) { s.DefaultFunc = suggests })}, "value: a", removal, ".suggests", "func suggests", false},
		"a constant default": {thing{fields: value(defaulting("b"))}, "value: a", removal, "", "return func(_ context.Context, d *schema.ResourceData", true},
		"the bridge's default": {
			thing{fields: fields{"value": text()}, info: tfbridge.ResourceInfo{Fields: overrides{"value": {Default: &tfbridge.DefaultInfo{ComputeDefault: worksOut}}}}, stores: values{"value": "a"}},
			" ", same, ".worksOut", "func worksOut", false,
		},
		"a CustomizeDiff":          {thing{fields: etag, customize: stirs, stores: values{"etag": "1"}}, "value: a", same, ".stirs", "func stirs", false},
		"a composed CustomizeDiff": {thing{fields: etag, customize: customdiff.All(stirs), stores: values{"etag": "1"}}, "value: a", same, "", "return func(_ context.Context, d *schema.ResourceData", true},
		// The lab's resource has a ModifyPlan too, which might have done it.
		"a plan modifier":           {thing{attributes: kept(stringplanmodifier.UseStateForUnknown(), &keeper{})}, "value: a", edit, "(*keeper).PlanModifyString", "func (*keeper) PlanModifyString", true},
		"an embedded plan modifier": {thing{attributes: kept(keeperInside{&keeper{}})}, "value: a", edit, "(*keeper).PlanModifyString", "func (*keeper) PlanModifyString", true},
		"a nested plan modifier": {
			thing{attributes: attributes{"rules": pfschema.ListNestedAttribute{Optional: true, NestedObject: pfschema.NestedAttributeObject{Attributes: kept(&keeper{})}}}},
			"rules: [{value: a}]", "rules: [{value: b}]", "(*keeper).PlanModifyString", "func (*keeper) PlanModifyString", true,
		},
		"a ModifyPlan": {
			thing{attributes: kept(), modifyPlan: func(_ context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
				response.Plan.Raw = request.State.Raw
			}},
			"value: a", edit, "frameworkThing.ModifyPlan", ") ModifyPlan(", false,
		},
		"a Framework default":         {thing{attributes: attribute(pfschema.StringAttribute{Default: suggester{}}), stores: values{"value": "a"}}, " ", same, "suggester.DefaultString", ") DefaultString(", false},
		"the Framework's own default": {thing{attributes: attribute(pfschema.StringAttribute{Default: stringdefault.StaticString("b")}), stores: values{"value": "a"}}, " ", same, "frameworkThing.Schema", ") Schema(", true},
	} {
		for _, k := range []kind{c.kind(), muxedKind} {
			t.Run(name+"/"+string(k), func(t *testing.T) {
				notes := previewOf(t, c.thing, k, c.program, c.edited)
				if len(notes) == 0 || notes[0].Source == nil || notes[0].TFType != "lab_thing" {
					t.Fatalf("%+v", notes)
				}
				if got := notes[0].Source; !strings.HasSuffix(got.Function, c.function) || !strings.Contains(lineOf(got), c.code) || got.Nearest != c.nearest {
					t.Errorf("%s names %s, whose line is %q", notes[0].Cause, got, lineOf(got))
				}
				if warning := strings.Join(strings.Fields(explain.Warning(notes)), " "); strings.Contains(warning, "nearest function") != c.nearest {
					t.Error(warning)
				}
			})
		}
	}
}

func TestAnEditBlamesNoFunction(t *testing.T) {
	th := thing{fields: fields{"value": with(text(), defaulting("c"))}, customize: func(context.Context, *schema.ResourceDiff, any) error { return nil }}
	if notes := previewOf(t, th, sdkKind, "value: a", "value: b"); len(notes) != 1 || notes[0].Source != nil || notes[0].TFType != "lab_thing" {
		t.Errorf("%+v", notes)
	}
}

// The example is built with -s -w.
func TestAStrippedBinaryNamesItsLinesEverywhere(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	stack := newExampleStack(t, exampleProvider(), "PULUMI_DIFF_EXPLAIN=1")
	declare := func(limit int, tier string) {
		must(0, stack.SetProgram(fmt.Sprintf(`resources:
  vm: {type: 'example:Vm', properties: {disks: [{label: a, speed: {read: %d}}]}}
  queue: {type: 'example:Queue', properties: {name: jobs, policy: '{}', tier: %s}}
`, limit, tier)))
	}
	declare(5, "basic")
	stack.run("up")
	declare(9, "CANARY")
	stack.Env = append(stack.Env, r.env()...)
	result := stack.run("preview")
	spans, received := r.take()
	events := map[string]*tracepb.Span_Event{}
	for _, span := range spans["Diff"] {
		for _, event := range span.GetEvents() {
			events[attribute(event.GetAttributes(), "pulumi.diff.tf_type")] = event
		}
	}
	want := map[string]struct{ code, shape string }{
		"example_vm": {"disk.DiffSuppressFunc = func", "a number"}, "example_queue": {"func (keepTier) PlanModifyString", "a string"},
	}
	if len(result.Notes) != len(want) || strings.Contains(received, "CANARY") {
		t.Fatalf("a value is in a span, or the notes are not two:\n%s", result.Report)
	}
	for _, note := range result.Notes {
		source, event := note.Source, events[note.TFType].GetAttributes()
		if source == nil || source.Nearest || !strings.Contains(lineOf(source), want[note.TFType].code) {
			t.Fatalf("%s: %v", note.TFType, source)
		}
		if warnings := strings.Join(result.Warnings, "\n"); !strings.Contains(warnings, "source: "+source.String()) || !strings.Contains(warnings, note.TFType) {
			t.Errorf("the warnings lack %s or its source:\n%s", note.TFType, warnings)
		}
		lineage := strings.ReplaceAll("old inputs: _; program: _; checked: _; config: _; stored state: _; prior state: _; planned: _", "_", want[note.TFType].shape)
		for key, value := range map[string]string{
			"code.function.name": source.Function, "code.file.path": source.File, "pulumi.diff.lineage": lineage, "pulumi.diff.parts_at": "planned",
		} {
			if got := attribute(event, key); got != value {
				t.Errorf("%s: %s = %q, want %q", note.TFType, key, got, value)
			}
		}
		if !strings.Contains(strings.Join(strings.Fields(fmt.Sprint(event)), ""), fmt.Sprintf(`"code.line.number"value:{int_value:%d}`, source.Line)) {
			t.Errorf("%s: the event lacks the line: %v", note.TFType, event)
		}
	}
}

func forcesANewOne(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if d.HasChange("value") {
		return d.ForceNew("value")
	}
	return nil
}

func TestAReplacementNamesTheCustomizeDiffThatForcesIt(t *testing.T) {
	for program, value := range map[string]*schema.Schema{
		"value: X": text(), "value: [X]": stringsIn(schema.TypeSet), "value: {key: X}": stringMap(), "value: [{port: X}]": blocksIn(schema.TypeList, fields{"port": text()}),
	} {
		for _, edited := range []string{strings.Replace(program, "X", "b", 1), " "} {
			notes := previewOf(t, thing{fields: fields{"value": value}, customize: forcesANewOne}, sdkKind, strings.Replace(program, "X", "a", 1), edited)
			for _, note := range notes {
				if note.Effect == explain.EffectReplace && (note.Source == nil || note.Source.Nearest || !strings.HasSuffix(note.Source.Function, ".forcesANewOne")) {
					t.Errorf("%s to %q:\n%s", program, edited, explain.Warning(notes))
				}
			}
		}
	}
}

//go:noinline
func connected(operation func(*schema.ResourceData)) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		operation(d)
		return nil
	}
}

func TestASharedAdapterIsNotTheFunctionAtFault(t *testing.T) {
	store := func(d *schema.ResourceData) {
		d.SetId("thing")
		must(0, d.Set("value", "TCP"))
	}
	adapted := func(customize schema.CustomizeDiffFunc) *schema.Resource {
		return &schema.Resource{
			Schema: fields{"value": text()}, CustomizeDiff: customize,
			CreateContext: connected(store), ReadContext: connected(store), UpdateContext: connected(store), DeleteContext: connected(store),
		}
	}
	own := func(context.Context, *schema.ResourceDiff, any) error { return nil }
	server := serverOfResources(t, map[string]*schema.Resource{"Plain": adapted(nil), "Customized": adapted(own)})
	for name, code := range map[string]string{"Plain": "return func(_ context.Context, d *schema.ResourceData", "Customized": "own := func"} {
		program := pulumi.NewPropertyMapFromMap(values{"value": "tcp"})
		notes := explaintest.Notes(t, server, "lab:index:"+name, program, program)
		if len(notes) != 1 || !notes[0].Source.Nearest || !strings.Contains(lineOf(notes[0].Source), code) {
			t.Errorf("%s:\n%s", name, explain.Warning(notes))
		}
	}
}
