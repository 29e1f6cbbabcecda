package integration

import (
	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
)

const (
	respelledCollation = "a respelled value replaces the resource"
	addsDefault        = "a new version adds a default"
	addsOutput         = "a new version adds an output that replaces"
	storedElsewhere    = "a value is stored under another name"
	driftIsIgnored     = "drift under ignoreChanges"
	twoDrift           = "two properties drift"
	twoRespelled       = "two properties have one cause"
)

var (
	collated = thing{
		fields: fields{"collate": with(text(), forceNew)}, stores: values{"collate": "C"},
		info: tfbridge.ResourceInfo{DeleteBeforeReplace: true},
	}
	// defaultSpeeds has a default on a whole block, which only the bridge applies.
	defaultSpeeds = func() thing {
		th := withoutSpeeds
		th.fields = disks()
		th.fields["disk"].Elem.(*schema.Resource).Schema["speed"].DefaultFunc = func() (any, error) { return []any{values{"read": 0, "write": 0}}, nil }
		return th
	}()
	sortsZones = thing{
		fields: fields{"name": text(), "zones": with(stringsIn(schema.TypeList), suppressing(func(stored, _ string) bool { return stored != "" && stored != "0" }))},
		stores: values{"zones": []any{"a", "b"}},
	}
)

// adviceCases are about what a note tells the user to do.
var adviceCases = []labCase{
	{
		name: respelledCollation, thing: collated, program: "collate: DEFAULT", cli: true,
		want: []string{"collate state-differs replace"}, says: []string{"fixes:match-state collate !adopts-drift, ignore-changes collate."},
	},
	{
		name: "its replacement stores the same again", thing: collated, program: "collate: DEFAULT", step: up, cli: true,
		want: []string{"collate state-differs replace", "collate apply-inconsistent none"}, says: []string{"recurs:yes"},
	},
	{
		name: storedElsewhere, program: "stringData: a", cli: true,
		thing: thing{fields: fields{"string_data": text(), "data": with(text(), output)}, stores: values{"string_data": nil, "data": "YQ=="}},
		want:  []string{"stringData state-omitted update"}, says: []string{"fixes:ignore-changes stringData, remove stringData !discards-value."},
	},
	{
		name: "a block's default puts it back", thing: defaultSpeeds, program: twoZeroSpeeds,
		want: []string{"disks[0].speed state-omitted update", "disks[1].speed state-omitted update"},
		says: []string{"fixes:ignore-changes disks[0].speed disks[1].speed.", "Terraform does not", "provider:Remove the default from the block."},
	},
	{
		name: "a block's default is not stored", thing: defaultSpeeds, program: "disks: [{label: a}, {label: b}]",
		want: []string{"disks[0].speed default-applied/function update", "disks[1].speed default-applied/function update"},
		says: []string{"recurs:likely", "although Terraform does not", "provider:Remove the default from the block."},
	},
	{
		name: addsOutput, thing: onlyNote, program: "note: a",
		later: func(th *thing) {
			th.fields, th.reads = fields{"note": text(), "zones": with(stringsIn(schema.TypeList), computed, forceNew)}, values{"zones": []any{"a"}}
		},
		want: []string{"zones computed-unknown replace"}, says: []string{"`pulumi refresh --run-program"},
	},
	{
		name: "the Plugin Framework stores another case", program: "value: abc",
		thing: thing{attributes: attributes{"value": modified(optionalString, stringplanmodifier.RequiresReplace())}, stores: values{"value": "ABC"}},
		want:  []string{"value state-normalized/case replace"}, says: []string{"`pulumi stack export`"},
	},
	{
		name: "the Plugin Framework stores nothing", program: "value: a, note: b",
		thing: thing{attributes: attributes{"value": optionalString, "note": optionalString}, stores: values{"value": (*string)(nil)}},
		want:  []string{"value state-omitted update"},
	},
	{
		name: driftIsIgnored, thing: driftingTier, program: "tier: gold", ignore: []string{"tier"}, step: refresh,
		want: []string{"tier drift update", "tier ignored none"}, says: []string{"`pulumi up` does not undo"},
	},
	{
		name: "drift in what the provider fills in", step: refresh, program: "note: a",
		thing: thing{
			fields: fields{"note": text(), "zones": with(stringsIn(schema.TypeSet), computed)},
			stores: values{"zones": []any{"a"}}, reads: values{"zones": []any{"a", "b"}},
		},
		want: []string{"zones[1] drift update"}, says: []string{"fixes:set zones."}, never: []string{"does not undo"},
	},
	{
		name: "an ignored new element is not kept out", thing: thing{fields: fields{"zones": stringsIn(schema.TypeList)}},
		program: "zones: [a]", edited: "zones: [a, z]", ignore: []string{"zones[1]"}, cli: true,
		want: []string{"zones[1] ignore-unmatched update"}, says: []string{"cannot hide that an element is added", "Remove that entry from ignoreChanges.", "fixes:."},
		atFloor: &[2][]string{{"zones[1] ignore-unmatched update"}, {"writes an empty value in its place.", "fixes:."}},
	},
	{
		name: twoRespelled, program: "a: p, b: q", thing: thing{fields: fields{"a": text(), "b": text()}, stores: values{"a": "P", "b": "Q"}},
		want: []string{"a state-normalized/case update", "b state-normalized/case update"}, says: []string{`ignoreChanges: ["a", "b"]`},
	},
	{
		name: twoDrift, program: "a: p, b: q", thing: thing{fields: fields{"a": text(), "b": text()}, reads: values{"a": "r", "b": "s"}}, step: refresh,
		want: []string{"a drift update", "b drift update"}, says: []string{"match-state a b"},
	},
	{
		name: "a grant is revoked outside", program: "grants: [read]", step: previewWithRefresh, cli: true,
		thing: thing{fields: fields{"grants": stringsIn(schema.TypeSet)}, reads: values{"grants": []any{}}},
		want:  []string{"grants drift update", "grants drift update"}, says: []string{"outside Pulumi.", "fixes:apply", "ignore-changes grants. provider:\n"},
	},
	{
		name: "a refresh empties a required value", program: "seed: b", step: previewAfterRefresh, cli: true,
		thing: thing{fields: fields{"seed": with(text(), forceNew, required)}, reads: values{"seed": nil}},
		want:  []string{"seed state-omitted replace inferred"},
	},
	{name: "a sorted list, after a refresh that leaves no sign", thing: autoNamed(sortsZones), program: "zones: [b, a]", step: previewAfterRefresh, cli: true},
	{
		name: "a forgiven spelling, after a refresh that leaves no sign", program: "value: tcp", step: previewAfterRefresh, cli: true,
		thing: autoNamed(thing{fields: merged(caseBlind.fields, fields{"name": text()}), stores: caseBlind.stores}),
	},
}

// unreadCases have a property that forces replacement and that Read never returns. They are imported.
var unreadCases = []labCase{
	{name: "unread and optional", thing: thing{fields: fields{"note": text(), "seed": with(text(), forceNew)}, reads: values{"note": "a"}}},
	{name: "read as empty and optional", thing: thing{fields: fields{"note": text(), "seed": with(text(), forceNew)}, reads: values{"note": "a", "seed": ""}}},
	{name: "unread and required", thing: thing{fields: fields{"note": text(), "seed": with(text(), forceNew, required)}, reads: values{"note": "a"}}},
	{name: "unread and optional on the Plugin Framework", thing: thing{
		attributes: attributes{"note": optionalString, "seed": modified(optionalString, stringplanmodifier.RequiresReplace())}, reads: values{"note": "a"},
	}},
	{name: "unread and required on the Plugin Framework", thing: thing{
		attributes: attributes{"note": optionalString, "seed": modified(pfschema.StringAttribute{Required: true}, stringplanmodifier.RequiresReplace())},
		reads:      values{"note": "a"},
	}},
}
