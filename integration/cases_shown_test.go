package integration

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

func storing(stored string) thing {
	return thing{fields: fields{"value": text()}, stores: values{"value": stored}}
}

func parameters() fields {
	return fields{"parameter": blocksIn(schema.TypeSet, fields{
		"name": with(text(), required), "value": text(), "apply_method": with(text(), defaulting("immediate")),
	})}
}

func disks() fields {
	limit := with(optional(schema.TypeInt), defaulting(0))
	return fields{"disk": blocksIn(schema.TypeList, fields{"label": text(), "speed": oneBlock(fields{"read": limit, "write": limit})})}
}

func rewriting(rewrite func(string) string) func(*thing) {
	return func(th *thing) {
		th.info.PreCheckCallback = func(_ context.Context, inputs, _ pulumi.PropertyMap) (pulumi.PropertyMap, error) {
			inputs["name"] = pulumi.NewProperty(rewrite(inputs["name"].StringValue()))
			return inputs, nil
		}
	}
}

func mergeTags(_ context.Context, d *schema.ResourceDiff, defaults any) error {
	return d.SetNew("tags_all", merged(defaults.(values), d.Get("tags").(values)))
}

var (
	tagged         = thing{fields: fields{"tags": stringMap(), "tags_all": with(stringMap(), output)}, customize: mergeTags}
	noteAndZone    = thing{fields: fields{"note": text(), "zone": with(text(), forceNew)}}
	withoutSpeeds  = thing{fields: disks(), stores: values{"disk": []any{values{"label": "a"}, values{"label": "b"}}}}
	computedString = pfschema.StringAttribute{Computed: true}
)

const twoZeroSpeeds = "disks: [{label: a, speed: {read: 0}}, {label: b, speed: {read: 0}}]"

// shownCases are diffs that Pulumi shows.
var shownCases = []labCase{
	{
		name: "blocks of zeros are not stored", thing: withoutSpeeds, program: twoZeroSpeeds, cli: true,
		want: []string{"disks[0].speed state-omitted update", "disks[1].speed state-omitted update"},
		says: []string{"recurs:likely tf:disk.0.speed", "fixes:remove disks[0].speed disks[1].speed, ignore-changes"},
	},
	{
		name: "the apply does not settle it", thing: withoutSpeeds, program: "disks: [{label: a, speed: {read: 0}}, {label: b}]", step: up,
		want: []string{"disks[0].speed state-omitted update", "disks[0].speed apply-inconsistent none"}, says: []string{"recurs:yes"},
	},
	{
		name: "an edit that the provider does not store", thing: storing("udp"), program: "value: udp", edited: "value: tcp", step: up,
		want: []string{"value input-changed update", "value apply-inconsistent none"}, says: []string{"recurs:likely"},
	},
	{
		name: "an apply that stores its plan", thing: thing{fields: disks()}, program: "disks: [{label: a}]", edited: "disks: [{label: a, speed: {read: 1}}]", step: up,
		want: []string{"disks[0].speed input-changed update"},
	},
	{
		name: "a stored document gains keys", cli: true,
		thing:   thing{fields: fields{"defs": with(text(), forceNew)}, stores: values{"defs": `{"a":1,"b":2,"c":3}`}},
		program: `defs: '{"a":1}'`,
		want:    []string{"defs state-differs replace"}, says: []string{"everything in yours, and more", "cannot change it in place"},
	},
	{
		name: "JSON keys are sorted", cli: true,
		thing:   thing{attributes: attributes{"policy": optionalString, "updated_at": computedString}, stores: values{"policy": `{"a":1,"b":2}`}},
		program: `policy: '{"b":2,"a":1}'`,
		want:    []string{"policy state-normalized/json update", "updatedAt computed-unknown update <policy"},
	},
	{
		name: "a JSON value differs in case", thing: storing(`{"a":"X"}`), program: `value: '{"a":"x"}'`,
		want: []string{"value state-differs update"}, says: []string{"differ in content"},
	},
	{name: "case", thing: storing("Tcp"), program: "value: tcp", cli: true, want: []string{"value state-normalized/case update"}},
	{name: "another word", thing: storing("udp"), program: "value: tcp", want: []string{"value state-differs update"}},
	{name: "YAML", thing: storing("b: 2\na: 1\n"), program: `value: "a: 1\nb: 2"`, want: []string{"value state-normalized/yaml update"}},
	{name: "other YAML", thing: storing("b: 3\na: 1\n"), program: `value: "a: 1\nb: 2"`, want: []string{"value state-differs update"}},
	{name: "whitespace", thing: storing("key x"), program: `value: "key x\n"`, want: []string{"value state-normalized/whitespace update"}},
	{name: "words run together", thing: storing("keyx"), program: "value: key x", want: []string{"value state-differs update"}},
	{name: "numeral", thing: storing("1.50"), program: "value: '1.5'", want: []string{"value state-normalized/number update"}},
	{name: "another numeral", thing: storing("1.05"), program: "value: '1.5'", want: []string{"value state-differs update"}},
	{
		name: "a list is stored sorted", cli: true, program: "zones: [b, a]",
		thing: thing{fields: fields{"zones": stringsIn(schema.TypeList)}, stores: values{"zones": []any{"a", "b"}}},
		want:  []string{"zones state-normalized/order update"},
	},
	{
		name: "the program reorders a list", thing: thing{fields: fields{"zones": stringsIn(schema.TypeList)}},
		program: "zones: [b, a]", edited: "zones: [a, b]", want: []string{"zones input-changed update"},
	},
	{
		name: "one field of a set's element is read differently", cli: true, step: previewAfterRefresh,
		thing: thing{fields: parameters(), reads: values{"parameter": []any{
			values{"name": "a", "value": "1", "apply_method": "immediate"}, values{"name": "b", "value": "2", "apply_method": "pending-reboot"},
			values{"name": "c", "value": "3", "apply_method": "immediate"},
		}}},
		program: "parameters: [{name: c, value: '3', applyMethod: immediate}, {name: b, value: '2', applyMethod: immediate}, {name: a, value: '1', applyMethod: immediate}]",
		want: []string{
			"parameters[1].applyMethod input-changed update",
			// The bridge also lists the same element under its index in state.
			"parameters[2] input-changed update <parameters[1].applyMethod",
		},
		says: []string{"If you did not edit it", "recurs:unknown tf:parameter.*.apply_method"},
	},
	{
		name: "a set gains an element", thing: thing{fields: fields{"zones": stringsIn(schema.TypeSet)}}, cli: true,
		program: "zones: [b, a, c]", edited: "zones: [b, a, c, d]", want: []string{"zones[3] input-changed update"},
	},
	{
		name: "a list gains its first element", thing: thing{fields: fields{"rule": blocksIn(schema.TypeList, fields{"name": text()})}},
		program: "rules: [{name: b}, {name: c}]", edited: "rules: [{name: a}, {name: b}, {name: c}]",
		want: []string{"rules[0] input-changed update", "rules[1].name input-changed update <rules[0]", "rules[2] input-changed update <rules[0]"},
	},
	{
		name:    "an edit re-creates a set's element",
		thing:   thing{fields: fields{"rule": blocksIn(schema.TypeSet, fields{"name": with(text(), forceNew), "note": text()})}},
		program: "rules: [{name: a, note: x}]", edited: "rules: [{name: a, note: z}]",
		want: []string{"rules[0].note input-changed replace"}, says: []string{"whose name cannot change in place"},
	},
	{
		name: "an empty block is not stored", cli: true, program: "profile: {}, note: x",
		thing: thing{fields: fields{"note": text(), "profile": oneBlock(fields{"mode": text()})}, stores: values{"profile": nil}},
		want:  []string{"profile state-omitted update"},
	},
	{
		name: "an empty list is stored as null", cli: true, program: "cmds: [], note: x", thing: nullCommands,
		want: []string{"cmds null-vs-empty update"},
	},
	{
		name: "storing null for empty breaks the plan", program: "cmds: []", step: up, thing: nullCommands, cli: true,
		want: []string{"cmds null-vs-empty update", "cmds apply-inconsistent none"},
	},
	{name: "a full list is stored as null", program: "cmds: [a]", thing: nullCommands, want: []string{"cmds state-omitted update"}},
	{
		name: "an output becomes unknown and forces replacement", cli: true, program: "note: a", edited: "note: b",
		thing: thing{attributes: attributes{"note": optionalString, "zone": modified(computedString, stringplanmodifier.RequiresReplace())}},
		want:  []string{"note input-changed update", "zone computed-unknown replace inferred <note"},
	},
	{
		name: "an output keeps its state", program: "note: a", edited: "note: b",
		thing: thing{attributes: attributes{"note": optionalString, "zone": modified(computedString, stringplanmodifier.UseStateForUnknown())}},
		want:  []string{"note input-changed update"},
	},
	{
		name: "CustomizeDiff recomputes an output", cli: true, program: "note: a", want: []string{"stamp plan-modified update"},
		thing: thing{
			fields: fields{"note": text(), "stamp": with(text(), output)}, stores: values{"stamp": "1"},
			customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.SetNewComputed("stamp") },
		},
	},
	{
		name: "a plan modifier changes an output", cli: true, program: "note: a", want: []string{"stamp plan-modified update"},
		thing: thing{
			attributes: attributes{"note": optionalString, "stamp": computedString},
			modifyPlan: func(ctx context.Context, _ resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
				response.Diagnostics = response.Plan.SetAttribute(ctx, path.Root("stamp"), "next")
			},
		},
	},
	{
		name: "CustomizeDiff forces replacement", program: "size: 2", edited: "size: 1",
		thing: thing{fields: fields{"size": optional(schema.TypeInt)}, customize: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			return d.ForceNew("size")
		}},
		want: []string{"size input-changed replace"}, says: []string{"(CustomizeDiff) decided"},
	},
	{
		name: "an unknown input", thing: noteAndZone, program: "zone: a", edited: "zone: " + unknown,
		want: []string{"zone input-unknown replace"}, says: []string{"nothing changes"},
	},
	{
		name: "an unknown inside a set", thing: thing{fields: parameters()},
		program: "parameters: [{name: a, value: x}]", edited: "parameters: [{name: a, value: " + unknown + "}]",
		want: []string{"parameters[0].value input-unknown update"},
	},
	{
		name: "a boolean in a map of strings", cli: true, program: "labels: {p: true}",
		thing: thing{fields: fields{"labels": stringMap()}, stores: values{"labels": values{"p": "1"}}},
		want:  []string{"labels.p conversion-changed/coerced update"}, says: []string{"a boolean, which is converted to a string"},
	},
	{
		name: "a boolean against an unrelated string", program: "labels: {p: true}", want: []string{"labels.p state-differs update"},
		thing: thing{fields: fields{"labels": stringMap()}, stores: values{"labels": values{"p": "0"}}},
	},
	{
		name: "a number with too many digits", program: "value: 9007199254740993", thing: storing("9007199254740993"),
		want: []string{"value conversion-changed/precision update"},
	},
	{name: "another long number", program: "value: 9007199254740993", thing: storing("19007199254740993"), want: []string{"value state-differs update"}},
	{
		name: "a Transform that changes on each pass", program: "value: a", want: []string{"value conversion-changed/reshaped update"},
		thing: thing{fields: fields{"value": text()}, stores: values{"value": "a!"}, info: resourceInfo(overrides{"value": {
			Transform: func(v pulumi.PropertyValue) (pulumi.PropertyValue, error) {
				return pulumi.NewProperty(v.StringValue() + "!"), nil
			},
		}})},
	},
	{
		name: "the provider adds a map key", cli: true, program: "labels: {a: b}",
		thing: thing{fields: fields{"labels": stringMap()}, stores: values{"labels": values{"a": "b", "managed-by": "cloud"}}},
		want:  []string{`labels["managed-by"] state-extra update`},
	},
	{
		name: "the program removes a map key", thing: thing{fields: fields{"labels": stringMap()}},
		program: "labels: {a: b, c: d}", edited: "labels: {a: b}", want: []string{"labels.c input-changed update"},
	},
	{
		name: "two edits of which one replaces", thing: noteAndZone, cli: true, program: "note: a, zone: a", edited: "note: b, zone: b",
		want: []string{"note input-changed update", "zone input-changed replace"},
	},
	{
		name: "an empty tag is added", thing: thing{fields: fields{"tags": stringMap()}}, program: "tags: {a: b}", edited: "tags: {a: b, c: ''}",
		want: []string{"tags.c input-changed update"},
	},
	{
		name: "the program holds a StateFunc's result", thing: hashed, program: "userData: abc", edited: "userData: hash3", cli: true,
		want: []string{"userData state-func update"}, says: []string{"stores a transformed form"},
	},
	{name: "an edit under a StateFunc", thing: hashed, program: "userData: abc", edited: "userData: abcd", want: []string{"userData input-changed update"}},
	{
		name: "a wildcard in ignoreChanges", thing: withoutSpeeds, program: twoZeroSpeeds, ignore: []string{"disks[*].speed"}, cli: true,
		want: []string{"disks[0].speed ignore-unmatched update", "disks[1].speed ignore-unmatched update"},
		says: []string{`["disks[0].speed", "disks[1].speed"]`, "wildcard"},
	},
	{
		name: "Terraform's name in ignoreChanges", thing: withoutSpeeds, program: twoZeroSpeeds, ignore: []string{"disk.0.speed"},
		want: []string{"disks[0].speed ignore-unmatched update", "disks[1].speed state-omitted update"}, says: []string{"Pulumi's name"},
	},
	{
		name: "a set's element in ignoreChanges", step: previewAfterRefresh, ignore: []string{"parameters[0].value"},
		thing:   thing{fields: parameters(), reads: values{"parameter": []any{values{"name": "a", "value": "2", "apply_method": "immediate"}}}},
		program: "parameters: [{name: a, value: '1'}]",
		want:    []string{"parameters[0].value ignore-unmatched update"}, says: []string{"its other elements"},
	},
	{
		name: "ignoreChanges for another element", thing: withoutSpeeds, program: twoZeroSpeeds, ignore: []string{"disks[0].speed"},
		want: []string{"disks[1].speed state-omitted update"},
	},
	{
		name: "a state upgrader rewrites a value", thing: thing{fields: fields{"size": optional(schema.TypeInt)}}, program: "size: 2", cli: true,
		later: upgradeSize, want: []string{"size state-upgraded update"}, fixed: "size: 2048",
	},
	{
		name: "a state upgrader leaves a wrong value alone", thing: storing("udp"), program: "value: tcp", want: []string{"value state-differs update"},
		later: func(th *thing) {
			th.upgrade = func(_ context.Context, state values, _ any) (values, error) { return state, nil }
		},
	},
	{
		name: "a list becomes MaxItemsOne", thing: thing{fields: fields{"zones": stringsIn(schema.TypeList)}}, program: "zones: [a]", edited: "zones: a",
		later: func(th *thing) { th.info = resourceInfo(overrides{"zones": {MaxItemsOne: tfbridge.True()}}) },
		want:  []string{"zones state-upgraded update"},
	},
	{
		name: "a list in state where the schema has a string", thing: thing{fields: fields{"zones": stringsIn(schema.TypeList)}}, cli: true,
		program: "zones: [a, b]", edited: "zones: a", later: func(th *thing) { th.fields = fields{"zones": text()} }, fails: true,
		want: []string{"zones conversion-failed error"}, says: []string{"State could not", "expected a string but got a list"},
	},
	{
		name: "an object for a string", thing: thing{attributes: attributes{"user_data": optionalString}}, fails: true,
		program: "userData: a", edited: "userData: {a: b}",
		want: []string{"userData conversion-failed error"}, says: []string{"Your inputs", "expected a string but got an object"},
	},
	{
		name: "a plan that fails for its own reasons", thing: noteAndZone, program: "note: a", fails: true, want: []string{"unexplained/failed error"},
		later: func(th *thing) {
			th.customize = func(context.Context, *schema.ResourceDiff, any) error { return errQuota }
		},
	},
	{
		name: "a callback starts rewriting", thing: thing{fields: fields{"name": text()}}, program: "name: Web", cli: true,
		later: rewriting(strings.ToLower), want: []string{"name check-rewrote update"},
	},
	{
		name: "an edit under a callback that always rewrites", program: "name: Web", edited: "name: Api",
		thing: func(th thing) thing { rewriting(strings.ToLower)(&th); return th }(thing{fields: fields{"name": text()}}),
		want:  []string{"name input-changed update inferred"},
	},
	{
		name: "the provider's region changes", thing: noteAndZone, program: "note: a", config: [2]string{"region: east", "region: west"},
		want: []string{"region provider-config-changed replace"}, says: []string{"every resource"},
	},
	{
		name: "default tags change", thing: tagged, program: "tags: {a: b}", config: [2]string{"defaultTags: {team: x}", "defaultTags: {team: z}"},
		want: []string{"defaultTags provider-config-changed update", "tagsAll.team provider-config-changed update inferred"},
	},
	{
		name: "a callback copies the tags", program: "tags: {a: b}", edited: "tags: {a: c}",
		thing: thing{fields: fields{"tags": stringMap(), "tags_all": stringMap()}, info: tfbridge.ResourceInfo{
			PreCheckCallback: func(_ context.Context, inputs, _ pulumi.PropertyMap) (pulumi.PropertyMap, error) {
				return merged(inputs, pulumi.PropertyMap{"tagsAll": inputs["tags"]}), nil
			},
		}},
		want: []string{"tags.a input-changed update", "tagsAll.a check-rewrote update inferred <tags.a"},
	},
	{
		name: "a resource's own tags reach tagsAll", thing: tagged, program: "tags: {a: b}", edited: "tags: {a: c}",
		want: []string{"tags.a input-changed update", "tagsAll.a plan-modified update inferred <tags.a"},
	},
}

var (
	errQuota     = errors.New("quota exceeded")
	nullCommands = thing{
		attributes: attributes{"note": optionalString, "cmds": pfschema.ListAttribute{Optional: true, ElementType: types.StringType}},
		stores:     values{"cmds": []string(nil)},
	}
	// hashed stores a digest, which is the same for inputs of one length.
	hashed = thing{fields: fields{"user_data": with(text(), func(s *schema.Schema) {
		s.StateFunc = func(v any) string { return fmt.Sprint("hash", len(v.(string))) }
	})}}
)

func upgradeSize(th *thing) {
	th.upgrade = func(_ context.Context, state values, _ any) (values, error) {
		return merged(state, values{"size": 2048}), nil
	}
}

const archive = "'4dabf18193072939515e22adb298388d': '0def7320c3a5731c473e5ecbe6d01bc7', hash: abc, assets: {}"

// archived hands Terraform an archive as a file name.
var archived = thing{
	fields: fields{"code": text()},
	info:   resourceInfo(overrides{"code": {Asset: &tfbridge.AssetTranslation{Kind: tfbridge.FileArchive, Format: pulumi.ZIPArchive}}}),
}
