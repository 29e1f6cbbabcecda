package integration

import (
	"context"
	"errors"
	"os"
	"strings"

	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

func resourceInfo(fields overrides) tfbridge.ResourceInfo {
	return tfbridge.ResourceInfo{Fields: fields}
}

var (
	never       = suppressing(func(stored, _ string) bool { return stored != "" })
	deaf        = thing{fields: fields{"note": text(), "value": with(text(), never), "port": with(optional(schema.TypeInt), never)}}
	caseBlind   = thing{fields: fields{"note": text(), "value": with(text(), suppressing(strings.EqualFold))}, stores: values{"value": "TCP"}}
	integerPort = thing{fields: fields{"port": optional(schema.TypeInt)}}
	zoneSet     = thing{fields: fields{"zones": stringsIn(schema.TypeSet)}}
)

// hiddenCases are edits that do nothing.
var hiddenCases = []labCase{
	{name: "a suppressed edit", thing: deaf, program: "value: a", edited: "value: b", want: []string{"value diff-suppressed none"}},
	{name: "a suppressed number, recorded", thing: deaf, program: "port: 1", edited: "port: 2", step: previewAfterUp, want: []string{"port diff-suppressed none"}},
	{name: "a suppressed string, recorded", thing: deaf, program: "value: a", edited: "value: b", step: previewAfterUp},
	{
		name: "a suppressed string, recorded, on request", thing: deaf, program: "value: a", edited: "value: b", step: previewAfterUp, mode: "all",
		want: []string{"value diff-suppressed none"},
	},
	{
		name: "a suppressed edit beside one that applies", thing: deaf, program: "note: a, value: a", edited: "note: b, value: b",
		want: []string{"note input-changed update", "value diff-suppressed none"},
	},
	{name: "a forgiven spelling beside an edit", thing: caseBlind, program: "note: a, value: tcp", edited: "note: b, value: tcp", want: []string{"note input-changed update"}},
	{
		name: "an Optional and Computed property is removed", thing: thing{fields: fields{"note": text(), "tier": with(text(), computed)}}, cli: true,
		program: "note: a, tier: gold", edited: "note: a", want: []string{"tier computed-kept none"},
	},
	{
		name: "it is removed on the Plugin Framework", program: "note: a, tier: gold", edited: "note: a", want: []string{"tier computed-kept none"},
		thing: thing{attributes: attributes{"note": optionalString, "tier": pfschema.StringAttribute{Optional: true, Computed: true}}},
	},
	{name: "an Optional property is removed", thing: noteAndZone, program: "note: a, zone: a", edited: "zone: a", want: []string{"note input-changed update"}},
	{name: "a fraction is cut off", thing: integerPort, program: "port: 80", edited: "port: 80.5", cli: true, want: []string{"port conversion-changed/truncated none"}},
	{name: "a cut number still differs", thing: integerPort, program: "port: 80", edited: "port: 81.5", want: []string{"port input-changed update"}},
	{name: "a number is given as a string", thing: integerPort, program: "port: 80", edited: "port: '80'"},
	{name: "a set gains a duplicate", thing: zoneSet, program: "zones: [a, b]", edited: "zones: [a, b, a]", want: []string{"zones[2] conversion-changed/deduplicated none"}},
	{
		name: "a list gains a duplicate", thing: thing{fields: fields{"zones": stringsIn(schema.TypeList)}},
		program: "zones: [a, b]", edited: "zones: [a, b, a]", want: []string{"zones[2] input-changed update"},
	},
	{
		name: "a misspelled property is dropped", thing: thing{attributes: attributes{"note": optionalString}},
		program: "note: a", edited: "note: a, nite: b", want: []string{"nite conversion-changed/dropped none"},
	},
	{name: "an edit with the same StateFunc result", thing: hashed, program: "userData: abc", edited: "userData: xyz", want: []string{"userData state-func none"}},
	{name: "empty is added where state has null", thing: zoneSet, edited: "zones: []", want: []string{"zones null-vs-empty none"}},
	{
		name: "ignoreChanges hides a difference", thing: storing("udp"), program: "value: tcp", ignore: []string{"value"}, mode: "all",
		want: []string{"value ignored none"},
	},
	{
		name: "ignoreChanges hides one on the Plugin Framework", program: "value: tcp", ignore: []string{"value"}, mode: "all", want: []string{"value ignored none"},
		thing: thing{attributes: attributes{"value": optionalString}, stores: values{"value": "udp"}},
	},
	{name: "ignoreChanges hides nothing", thing: noteAndZone, program: "note: a", ignore: []string{"note"}, mode: "all"},
	{
		name: "a write-only property is edited", program: "password: a", edited: "password: b", want: []string{"password diff-suppressed none"},
		thing: thing{attributes: attributes{"password": pfschema.StringAttribute{Optional: true, WriteOnly: true}}}, says: []string{"write-only"},
	},
}

func gainsTier(tier *schema.Schema, source *tfbridge.DefaultInfo) func(*thing) {
	return func(th *thing) {
		th.fields = fields{"note": text(), "tier": tier}
		th.info = resourceInfo(overrides{"tier": {Default: source}})
	}
}

func tierFrom(source *tfbridge.DefaultInfo) thing {
	return thing{fields: fields{"tier": text()}, info: resourceInfo(overrides{"tier": {Default: source}})}
}

func defaultTier(value string) thing {
	return thing{fields: fields{"name": text(), "tier": with(text(), defaulting(value))}}
}

func autoNamed(th thing) thing {
	th.info = resourceInfo(overrides{"name": tfbridge.AutoName("name", 30, "-")})
	return th
}

func drifting(th thing, reads values) thing {
	th.reads = reads
	return th
}

var (
	onlyNote = thing{fields: fields{"note": text()}}
	fromEnv  = &tfbridge.DefaultInfo{EnvVars: []string{"LAB_FIRST", "LAB_TIER"}}
	computes = &tfbridge.DefaultInfo{ComputeDefault: func(context.Context, tfbridge.ComputeDefaultOptions) (any, error) { return "gold", nil }}
)

// defaultCases are about where a default comes from, and when an old one is kept.
var defaultCases = []labCase{
	{
		name: addsDefault, thing: onlyNote, program: "note: a", cli: true,
		later: func(th *thing) {
			th.fields, th.reads = fields{"note": text(), "api_type": with(text(), forceNew, defaulting("v1"))}, values{"api_type": "v1"}
		},
		want: []string{"apiType default-applied/schema replace"}, says: []string{"newer than the resource", "Pulumi does not refresh first"},
	},
	{
		name: "a new version adds a default on the Plugin Framework", thing: thing{attributes: attributes{"note": optionalString}}, program: "note: a",
		later: func(th *thing) {
			th.attributes = merged(th.attributes, attributes{"tier": pfschema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString("gold")}})
		},
		want: []string{"tier default-applied/schema update"},
	},
	{
		name: "the program sets the new property", thing: onlyNote, edited: "tier: gold", later: gainsTier(with(text(), defaulting("gold")), nil),
		want: []string{"tier input-changed update"},
	},
	{name: "a bridge default", thing: onlyNote, later: gainsTier(text(), &tfbridge.DefaultInfo{Value: "gold"}), want: []string{"tier default-applied/bridge update"}},
	{
		name: "a default from the environment", thing: onlyNote, later: gainsTier(text(), fromEnv), env: [2]string{"", "LAB_TIER=gold"},
		want: []string{"tier default-applied/env update"}, says: []string{"variable LAB_TIER."},
	},
	{
		name: "the variable is not set", thing: onlyNote, later: gainsTier(with(text(), defaulting("gold")), fromEnv),
		want: []string{"tier default-applied/schema update"}, says: []string{"LAB_FIRST or LAB_TIER is not set"},
	},
	{
		name: "a default from the provider's configuration", thing: onlyNote, later: gainsTier(text(), &tfbridge.DefaultInfo{Config: "region"}),
		config: [2]string{"region: east", "region: east"}, want: []string{"tier default-applied/provider-config update"}, says: []string{"setting region"},
	},
	{
		name: "the configuration key is not set", thing: onlyNote, later: gainsTier(with(text(), defaulting("gold")), &tfbridge.DefaultInfo{Config: "region"}),
		want: []string{"tier default-applied/schema update"},
	},
	{name: "a computed default", thing: onlyNote, later: gainsTier(text(), computes), want: []string{"tier default-applied/function update"}},
	{
		name: "a new version starts auto-naming", thing: defaultTier("gold"), later: func(th *thing) { *th = autoNamed(*th) },
		want: []string{"name default-applied/autoname update"},
	},
	{
		name: "a default's variable changes", thing: tierFrom(fromEnv), env: [2]string{"LAB_TIER=gold", "LAB_TIER=iron"}, cli: true,
		want: []string{"tier default-kept/env none"}, says: []string{"LAB_TIER"},
	},
	{name: "a default's variable stays", thing: tierFrom(fromEnv), env: [2]string{"LAB_TIER=gold", "LAB_TIER=gold"}},
	{
		name: "a variable changes on the Plugin Framework", env: [2]string{"LAB_TIER=gold", "LAB_TIER=iron"},
		thing: thing{attributes: attributes{"tier": optionalString}, info: resourceInfo(overrides{"tier": {Default: fromEnv}})},
		want:  []string{"tier default-applied/env update"},
	},
	{
		name: "a schema default changes", thing: defaultTier("gold"), later: func(th *thing) { *th = defaultTier("iron") },
		want: []string{"tier default-kept/schema none"},
	},
	{
		name: "a bridge default changes", thing: tierFrom(&tfbridge.DefaultInfo{Value: "gold"}),
		later: func(th *thing) { *th = tierFrom(&tfbridge.DefaultInfo{Value: "iron"}) }, want: []string{"tier default-kept/bridge none"},
	},
	{
		name: "a default's configuration key changes", thing: tierFrom(&tfbridge.DefaultInfo{Config: "token"}), config: [2]string{"token: a", "token: b"},
		want: []string{"token provider-config-changed update", "tier default-kept/provider-config none"},
	},
	{
		name: "a DefaultFunc's answer changes", env: [2]string{"LAB_TIER=gold", "LAB_TIER=iron"}, want: []string{"tier default-kept/function none"},
		thing: thing{fields: fields{"tier": with(text(), func(s *schema.Schema) { s.DefaultFunc = func() (any, error) { return os.Getenv("LAB_TIER"), nil } })}},
	},
	{
		name: "a set's element is handed another's stored value as its default", step: previewAfterRefresh, cli: true,
		thing: thing{fields: parameters(), reads: values{"parameter": []any{
			values{"name": "a", "value": "1", "apply_method": "pending-reboot"}, values{"name": "b", "value": "1", "apply_method": "immediate"},
		}}},
		program: "parameters: [{name: b, value: '1'}, {name: a, value: '1', applyMethod: immediate}]",
		want:    []string{"parameters[1].applyMethod input-changed update"},
		atFloor: &[2][]string{{"parameters[0].applyMethod default-kept/schema update", "parameters[1].applyMethod input-changed update"}},
	},
	{name: "a default that passes through a Transform", thing: thing{fields: fields{"tier": text()}, info: resourceInfo(overrides{"tier": {
		Default: &tfbridge.DefaultInfo{Value: "gold"},
		Transform: func(v pulumi.PropertyValue) (pulumi.PropertyValue, error) {
			return pulumi.NewProperty(strings.ToUpper(v.StringValue())), nil
		},
	}})}},
	{name: "a computed default is reused", thing: tierFrom(computes), mode: "all"},
	{
		name: "a refresh replays a default that is now rejected", thing: defaultTier("gold"), step: refresh, fails: true,
		later: func(th *thing) {
			*th = defaultTier("iron")
			th.customize = func(context.Context, *schema.ResourceDiff, any) error { return errors.New("gold is gone") }
		},
		want: []string{"tier default-kept/schema error inferred"},
	},
	{
		name: "drift in a default", thing: drifting(defaultTier("gold"), values{"tier": "iron"}), step: previewAfterRefresh, cli: true,
		want: []string{"tier default-applied/schema update"}, says: []string{"If you did not edit it"}, atFloor: &[2][]string{{"tier default-kept/schema none"}},
	},
	{
		name: "with an auto-name the default comes back", thing: drifting(autoNamed(defaultTier("gold")), values{"tier": "iron"}), step: previewAfterRefresh,
		want: []string{"tier default-applied/schema update"}, cli: true,
	},
}

var (
	driftingTier = drifting(thing{fields: fields{"tier": text(), "class": with(text(), computed), "etag": with(text(), output)}}, values{"tier": "iron", "etag": "2"})
	labelMap     = pfschema.MapAttribute{Optional: true, ElementType: types.StringType}
)

// refreshCases are about what Read changes, and what a later preview makes of that.
var refreshCases = []labCase{
	{name: "drift is reported once", thing: driftingTier, program: "tier: gold", step: refresh, want: []string{"tier drift update"}},
	{
		name: "drift in an output, on request", thing: driftingTier, program: "tier: iron", step: refresh, mode: "all",
		want: []string{"etag drift update"}, says: []string{"no program can set it"},
	},
	{name: "drift in an unset property", thing: drifting(driftingTier, values{"class": "cold"}), step: refresh, want: []string{"class drift update"}},
	{
		name: "drift on the Plugin Framework", thing: thing{attributes: attributes{"tier": optionalString}, reads: values{"tier": "iron"}},
		program: "tier: gold", step: refresh, want: []string{"tier drift update"},
	},
	{
		name: "a refresh reads another spelling", thing: driftingTier, program: "tier: IRON", step: refresh,
		want: []string{"tier state-normalized/case update"}, never: []string{"Nothing changed in the cloud"},
	},
	{
		name: "a refresh reads empty for null", thing: thing{fields: fields{"labels": stringMap()}, reads: values{"labels": values{}}}, step: refresh, mode: "all",
		want: []string{"labels null-vs-empty none"},
	},
	{
		name: "a refresh shows a permanent diff backwards", thing: withoutSpeeds, program: "disks: [{label: a, speed: {read: 0}}, {label: b}]", step: refresh,
		want: []string{"disks[0].speed state-omitted update"}, says: []string{"other way round"}, cli: true,
	},
	{
		name: "a refresh migrates state", thing: thing{fields: fields{"size": optional(schema.TypeInt)}}, program: "size: 2", later: upgradeSize, step: refresh,
		want: []string{"size state-upgraded update"},
	},
	{
		name: "a preview after drift was refreshed", thing: driftingTier, program: "tier: gold", step: previewAfterRefresh, cli: true,
		want: []string{"tier input-changed update"}, says: []string{"If you did not edit it", "recurs:unknown"},
	},
	{
		name: "a preview with its own refresh", thing: driftingTier, program: "tier: gold", step: previewWithRefresh, cli: true,
		want: []string{"tier drift update", "tier drift update"}, says: []string{"outside Pulumi."},
	},
	{
		name: "an edit in a preview with its own refresh", thing: driftingTier, program: "tier: iron", edited: "tier: gold", step: previewWithRefresh,
		want: []string{"tier input-changed update"},
	},
	{
		name: "a property is added after a refresh", thing: noteAndZone, program: "zone: a", edited: "zone: a, note: b", step: previewAfterRefresh,
		want: []string{"note input-changed update"},
	},
	{
		name: "a refresh leaves a null for a block that was not stored", program: "profile: {}", step: previewAfterRefresh, cli: true,
		thing: autoNamed(thing{fields: fields{"name": text(), "profile": oneBlock(fields{"mode": text()})}, stores: values{"profile": nil}}),
		want:  []string{"profile state-omitted update inferred"},
	},
	{
		name: "an auto-name hides the refresh", thing: drifting(autoNamed(defaultTier("gold")), values{"tier": "iron"}), program: "tier: tin",
		step: previewAfterRefresh, want: []string{"tier input-changed update"}, says: []string{"the last update or refresh recorded"},
	},
}

// quietCases must give no note.
var quietCases = []labCase{
	{name: "unchanged, with defaults and an auto-name", thing: autoNamed(defaultTier("gold")), cli: true},
	{name: "a forgiven spelling", thing: caseBlind, program: "value: tcp", cli: true},
	{name: "a forgiven spelling, refreshed", thing: caseBlind, program: "value: tcp", step: refresh, cli: true},
	{name: "a forgiven spelling, after a refresh", thing: caseBlind, program: "value: tcp", step: previewAfterRefresh},
	{name: "a set in another order", thing: zoneSet, program: "zones: [a, b, c]", edited: "zones: [c, a, b]", mode: "all", cli: true},
	{
		name: "a set of blocks in another order", thing: thing{fields: parameters()}, mode: "all",
		program: "parameters: [{name: a}, {name: b, value: x}]", edited: "parameters: [{name: b, value: x}, {name: a}]",
	},
	{name: "a clean refresh", thing: thing{fields: merged(parameters(), disks())}, program: "parameters: [{name: b}, {name: a}], disks: [{label: a}]", step: refresh, cli: true},
	{name: "a clean refresh on the Plugin Framework", thing: thing{attributes: attributes{"labels": labelMap}}, program: "labels: {a: b}", step: refresh, mode: "all"},
	{name: "a refreshed archive", thing: archived, program: "code: {" + archive + "}", step: refresh},
	{name: "an unchanged StateFunc", thing: hashed, program: "userData: abc"},
	{name: "a StateFunc, refreshed", thing: hashed, program: "userData: abc", step: previewWithRefresh},
	{name: "unchanged default tags", thing: tagged, program: "tags: {a: b}", config: [2]string{"defaultTags: {team: x}", "defaultTags: {team: x}"}, mode: "all"},
	{name: "a boolean that is stored as converted", thing: thing{fields: fields{"labels": stringMap()}}, program: "labels: {p: true, n: 1}", mode: "all"},
}
