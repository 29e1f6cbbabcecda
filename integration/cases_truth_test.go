package integration

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// truthCases are where a likely reading is wrong. Each has its near miss beside it.
var truthCases = slices.Concat(editOrRefreshCases, elementCases, lostEditCases, nearlyEqualCases, planCases, failureCases)

const (
	frameworkDrift = "drift on the Plugin Framework, after a refresh"
	cleanRefresh   = "an edit after a clean refresh"
	mayBeNoEdit    = "If you did not edit it"
)

var (
	arnForName = thing{
		fields: fields{"role": with(text(), suppressing(func(stored, wanted string) bool { return strings.HasSuffix(stored, "/"+wanted) || wanted == "lost" }))},
		stores: values{"role": "arn:role/app"},
	}
	ruleList = thing{fields: fields{"rules": stringsIn(schema.TypeList)}}
)

var editOrRefreshCases = []labCase{
	{
		name: frameworkDrift, thing: thing{attributes: attributes{"tier": optionalString}, reads: values{"tier": "iron"}}, program: "tier: gold",
		step: previewAfterRefresh, want: []string{"tier input-changed update"}, says: []string{mayBeNoEdit, "recurs:unknown"},
	},
	{
		name: "an edit of what state never had is no refresh", thing: storing("udp"), program: "value: tcp", edited: "value: icmp",
		want: []string{"value input-changed update"}, says: []string{"recurs:no"}, never: []string{mayBeNoEdit},
	},
	{
		name: "a permanent respelling, after a refresh", thing: thing{attributes: attributes{"value": optionalString}, stores: values{"value": "TCP"}}, program: "value: tcp",
		step: previewAfterRefresh, want: []string{"value state-normalized/case update inferred"}, says: []string{"Or you have just edited it"},
	},
	{name: "a forgiven ARN, after a refresh", thing: arnForName, program: "role: app", step: previewAfterRefresh},
	{
		name: "a lost edit, after a refresh", thing: arnForName, program: "role: app", edited: "role: lost", step: previewAfterRefresh,
		want: []string{"role diff-suppressed none"}, says: []string{"nothing is lost"},
	},
	{
		name: cleanRefresh, thing: integerPort, program: "port: 1", edited: "port: 2", step: previewAfterRefresh, cli: true,
		want: []string{"port input-changed update"}, says: []string{"fixes:."}, never: []string{"not certain"},
	},
	{name: "a refresh reverses a list", thing: drifting(ruleList, values{"rules": []any{"b", "a"}}), program: "rules: [a, b]", step: refresh, want: []string{"rules drift update"}},
	{
		name: "the update puts the order back", thing: drifting(ruleList, values{"rules": []any{"b", "a"}}), program: "rules: [a, b]", step: previewWithRefresh,
		want: []string{"rules drift update", "rules drift update"},
	},
	{name: "a refresh reverses a set", thing: drifting(zoneSet, values{"zones": []any{"b", "a"}}), program: "zones: [a, b]", step: refresh},
	{name: "a refresh reads another version", thing: drifting(thing{fields: fields{"value": text()}}, values{"value": "1.1"}), program: "value: '1.10'", step: refresh, want: []string{"value drift update"}},
	{
		name: "a suppressor does not forgive that", program: "value: '1.10'", step: refresh, want: []string{"value drift update"},
		thing: thing{fields: fields{"value": with(text(), suppressing(strings.EqualFold))}, reads: values{"value": "1.1"}},
	},
	{
		name: "nor is that hidden among the standing notes", program: "value: '1.10'", step: refresh, mode: "all",
		thing: thing{fields: fields{"value": with(text(), suppressing(strings.EqualFold))}, reads: values{"value": "1.1"}},
		want:  []string{"value state-normalized/number update", "value drift update"},
	},
	{
		name: "two numbers drift alike by chance", program: "port: 1", step: refresh, want: []string{"port drift update", "size drift update"},
		thing: thing{fields: fields{"port": optional(schema.TypeInt), "size": with(optional(schema.TypeInt), computed)}, reads: values{"port": 2, "size": 2}},
	},
	{
		name: "a copy drifts with its input", program: "port: 1", step: refresh, want: []string{"port drift update", "portAll drift update inferred <port"},
		thing: thing{fields: fields{"port": optional(schema.TypeInt), "port_all": with(optional(schema.TypeInt), computed)}, reads: values{"port": 2, "port_all": 2}},
	},
	{name: "a suppressor forgives it", thing: drifting(deaf, values{"value": "1.1"}), program: "value: '1.10'", step: refresh},
}

// manyRules has 100 rules, no field of which is rare.
func manyRules(description func(i int) string) string {
	rules := make([]string, 100)
	for i := range rules {
		rules[i] = fmt.Sprintf("{range: r%d, port: %d, protocol: p%d, description: %s}", i%5, 1+i/5%5, i/25, description(i))
	}
	return "rules: [" + strings.Join(rules, ", ") + "]"
}

func everyRule(format string) []string {
	return strings.Split(repeated(100, format, "\n"), "\n")
}

var (
	ruleAttributes = attributes{"range": optionalString, "port": pfschema.Int64Attribute{Optional: true}, "protocol": optionalString, "description": optionalString}
	frameworkRules = thing{attributes: attributes{"rules": pfschema.SetNestedAttribute{Optional: true, NestedObject: pfschema.NestedAttributeObject{Attributes: ruleAttributes}}}}
	frameworkZones = attributes{"zones": pfschema.ListAttribute{Optional: true, ElementType: types.StringType}}
)

var elementCases = []labCase{
	{
		name: "only the descriptions of 100 rules are edited", thing: frameworkRules,
		program: manyRules(func(i int) string { return fmt.Sprint("old", i) }), edited: manyRules(func(i int) string { return fmt.Sprint("new", i) }),
		want: everyRule("rules[#].description input-changed update"),
	},
	{
		name: "one rule goes and a stranger comes", thing: frameworkRules,
		program: "rules: [{range: a, port: 1, protocol: tcp}, {range: b, port: 2, protocol: tcp}]", edited: "rules: [{range: b, port: 2, protocol: tcp}, {range: c, port: 3, protocol: tcp}]",
		want: []string{"rules[0] input-changed update", "rules[1] input-changed update"}, says: []string{"The index is the position that it had.", "This element is not among"},
	},
	{
		name: "strangers stand around the program's element", thing: thing{attributes: frameworkZones, stores: values{"zones": []string{"h", "a", "h2"}}},
		program: "zones: [a]", edited: "zones: [x, a]",
		want: []string{"zones[0] input-changed update", "zones[0] state-extra update", "zones[2] state-extra update"}, says: []string{"The index is the element's position in state."},
	},
	{
		name: "an element moves past a stranger", thing: thing{attributes: frameworkZones, stores: values{"zones": []string{"a", "h"}}},
		program: "zones: [a]", edited: "zones: [x, a]", want: []string{"zones[0] input-changed update", "zones[1] state-extra update"},
	},
	{
		name: "an element is stored as another", thing: thing{attributes: frameworkZones, stores: values{"zones": []string{"h", "a"}}},
		program: "zones: [x, a]", want: []string{"zones[0] state-differs update"},
	},
}

var (
	writeOnly = thing{attributes: attributes{
		"password_wo": pfschema.StringAttribute{Optional: true, WriteOnly: true}, "password_wo_version": optionalString,
	}}
	lowerByDefault = thing{attributes: attributes{"note": optionalString, "lower": pfschema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(true)}}}
	namedThing     = autoNamed(thing{fields: fields{"name": with(text(), forceNew), "note": text()}})
	lowerCased     = thing{fields: fields{"value": with(text(), func(s *schema.Schema) { s.StateFunc = func(v any) string { return strings.ToLower(v.(string)) } })}}
)

var lostEditCases = []labCase{
	{
		name: "a write-only value changes with its version", thing: writeOnly, program: "passwordWo: a, passwordWoVersion: a", edited: "passwordWo: b, passwordWoVersion: b",
		want: []string{"passwordWoVersion input-changed update"},
	},
	{name: "a write-only value, after a refresh", thing: writeOnly, program: "passwordWo: a, passwordWoVersion: a", step: previewAfterRefresh, cli: true},
	{name: "a value that equals its default is removed", thing: lowerByDefault, program: "note: a, lower: true", edited: "note: a"},
	{name: "one that differs from it is removed", thing: lowerByDefault, program: "note: a, lower: false", edited: "note: a", want: []string{"lower input-changed update"}},
	{
		name: "a name is left to auto-naming", thing: namedThing, program: "name: web, note: a", edited: "note: a", cli: true,
		want: []string{"name default-kept/autoname none"}, says: []string{"until it is replaced"},
	},
	{name: "and that is recorded", thing: namedThing, program: "name: web, note: a", edited: "note: a", step: previewAfterUp},
	{name: "a StateFunc maps an edit to the stored value", thing: lowerCased, program: "value: web", edited: "value: WEB", want: []string{"value state-func none"}},
	{name: "a StateFunc's result, after a refresh", thing: lowerCased, program: "value: WEB", step: previewAfterRefresh},
}

func nearly(name, program, stored, want string, says ...string) labCase {
	return labCase{name: name, thing: storing(stored), program: "value: '" + program + "'", want: []string{"value " + want + " update"}, says: says}
}

var nearlyEqualCases = []labCase{
	nearly("a trailing dot", "example.com", "example.com.", "state-normalized/trailing"),
	nearly("a trailing slash", "logs/", "logs", "state-normalized/trailing"),
	nearly("a time", "2040-01-01", "2040-01-01 00:00:00+00", "state-normalized/time"),
	nearly("another time", "2040-01-01", "2040-01-01 00:00:00+01", "state-differs"),
	nearly("a duration", "90m", "1h30m0s", "state-normalized/duration"),
	nearly("case and spaces", "select  1", "SELECT 1", "state-normalized/case"),
	nearly("a JSON array in another order", `{"a":[1,2]}`, `{"a":[2,1]}`, "state-normalized/order"),
	nearly("an ID and its ARN", "app", "arn:role/app", "state-differs", "The value in state ends with yours"),
	nearly("a version and its patch", "16.4", "16", "state-differs", "Your value starts with the one in state"),
	{name: "a word inside another", thing: storing("myapp"), program: "value: app", want: []string{"value state-differs update"}, never: []string{"ends with"}},
	{
		name: "the value is under another property", program: "value: app", want: []string{"value state-omitted update"}, says: []string{"the same value under other."},
		thing: thing{fields: fields{"value": text(), "other": with(text(), output)}, stores: values{"value": nil, "other": "app"}},
	},
}

// renewed is a certificate, whose plan asks for a new one when it is due.
func renewed(due bool) thing {
	return thing{
		attributes: attributes{"note": optionalString, "serial": computedString, "ready": pfschema.BoolAttribute{Computed: true}},
		modifyPlan: func(ctx context.Context, _ resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
			if due {
				response.Diagnostics = response.Plan.SetAttribute(ctx, path.Root("ready"), types.BoolUnknown())
				response.RequiresReplace.Append(path.Root("ready"))
			}
		},
	}
}

func fallsDue(th *thing) { *th = renewed(true) }

var nestedDefault = thing{attributes: attributes{"disk": pfschema.SingleNestedAttribute{Optional: true, Attributes: attributes{
	"label": optionalString, "mode": pfschema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("slow")},
}}}}

var pair = thing{attributes: attributes{"pair": pfschema.ObjectAttribute{Optional: true, AttributeTypes: map[string]attr.Type{
	"both": types.TupleType{ElemTypes: []attr.Type{types.StringType, types.StringType}},
}}}}

var planCases = []labCase{
	{name: "a renewal is due", thing: renewed(false), later: fallsDue, program: "note: a", want: []string{"ready plan-modified replace"}, never: []string{"whenever"}},
	{
		name: "a renewal is due beside an edit", thing: renewed(false), later: fallsDue, program: "note: a", edited: "note: b",
		want: []string{"note input-changed update", "ready computed-unknown replace inferred <note", "serial computed-unknown update <note"}, says: []string{"to renew"},
	},
	{
		name: "prove finds the renewal", thing: renewed(false), later: fallsDue, program: "note: a", edited: "note: b", mode: "prove",
		want: []string{"note input-changed update", "ready plan-modified replace proved", "serial computed-unknown update proved <note"},
	},
	{
		name: "no renewal is due", thing: renewed(false), program: "note: a", edited: "note: b",
		want: []string{"note input-changed update", "ready computed-unknown update <note", "serial computed-unknown update <note"},
	},
	{
		name: "a nested default is now set", thing: nestedDefault, program: "disk: {label: a}", edited: "disk: {label: a, mode: fast}",
		want: []string{"disk.mode input-changed update"}, says: []string{"It had its default before."},
	},
	{
		name: "a nested field is now set", thing: nestedDefault, program: "disk: {mode: fast}", edited: "disk: {label: a, mode: fast}",
		want: []string{"disk.label input-changed update"}, says: []string{"no value for it"},
	},
	{
		name: "an update gives another ID", thing: thing{fields: fields{"name": text(), "note": text()}, idFrom: "name"}, program: "name: a", edited: "name: b", step: up, cli: true,
		want: []string{"name input-changed update", "id apply-inconsistent none"}, says: []string{"Pulumi keeps the old one"},
	},
	{
		name: "an update keeps the ID", thing: thing{fields: fields{"name": text(), "note": text()}, idFrom: "name"}, program: "name: a", edited: "name: a, note: b", step: up,
		want: []string{"note input-changed update"},
	},
	{name: "a tuple's member is edited", thing: pair, program: "pair: {both: {t0: a, t1: b}}", edited: "pair: {both: {t0: a, t1: c}}", want: []string{"pair.both.t1 input-changed update"}},
}

var anything = thing{attributes: attributes{"value": pfschema.DynamicAttribute{Optional: true}}}

func hooking(hook func(state pulumi.PropertyMap)) func(*thing) {
	return func(th *thing) {
		th.info = tfbridge.ResourceInfo{TransformFromState: func(_ context.Context, state pulumi.PropertyMap) (pulumi.PropertyMap, error) {
			state = state.Copy()
			hook(state)
			return state, nil
		}}
	}
}

var failureCases = []labCase{
	{name: "a dynamic value changes its type", thing: anything, program: "value: a", edited: "value: 1", fails: true, want: []string{"value conversion-failed error inferred"}},
	{name: "a dynamic value keeps its type", thing: anything, program: "value: a", edited: "value: b", want: []string{"value input-changed update"}},
	{
		name: "a state hook changes what the bridge recorded the shape of", thing: thing{attributes: frameworkZones}, program: "zones: [a]", fails: true,
		later: hooking(func(state pulumi.PropertyMap) {
			state["extra"] = pulumi.NewProperty(pulumi.PropertyMap{"a": pulumi.NewProperty("b")})
		}),
		want: []string{"state-upgraded error inferred"},
	},
	{name: "a state hook changes nothing", thing: thing{attributes: frameworkZones}, program: "zones: [a]", later: hooking(func(pulumi.PropertyMap) {})},
}
