package integration

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
)

func conflictingWith(other string) func(*schema.Schema) {
	return func(s *schema.Schema) { s.ConflictsWith = []string{other} }
}

func oneOfZoneOrRegion(s *schema.Schema) { s.ExactlyOneOf = []string{"zone", "region"} }

func goldOnly(s *schema.Schema) { s.ValidateFunc = validation.StringInSlice([]string{"gold"}, false) }

func validated(check validator.String) pfschema.StringAttribute {
	return pfschema.StringAttribute{Optional: true, Validators: []validator.String{check}}
}

// In importCases, program is what the import generates and fixed is what the note asks for.
var importCases = []labCase{
	{
		name: "the bridge drops one side of a conflict",
		thing: thing{
			fields: fields{"policy": oneBlock(fields{
				"name_regex":        with(text(), conflictingWith("policy.0.name_regex_delete")),
				"name_regex_delete": with(text(), conflictingWith("policy.0.name_regex")),
			})},
			stores: values{"policy": []any{values{"name_regex": "a", "name_regex_delete": "a"}}},
		},
		program: "policy: {nameRegex: a}", fixed: "policy: {nameRegex: a}",
		want: []string{"policy.nameRegex import-conflict none", "policy.nameRegexDelete import-conflict none"},
		says: []string{"The cloud returned both", "kept policy.nameRegex and dropped policy.nameRegexDelete"},
	},
	{
		name: "a required property is never read", thing: thing{fields: fields{"note": text(), "password": with(text(), required)}, reads: values{"note": "a"}},
		program: "note: a", fixed: "note: a, password: b", want: []string{"password import-missing error"},
	},
	{
		name: "the cloud's value is invalid", thing: thing{fields: fields{"tier": with(text(), goldOnly)}, reads: values{"tier": "legacy"}},
		program: "tier: legacy", fixed: "tier: gold", want: []string{"tier import-invalid error"}, says: []string{"came from the cloud"},
	},
	{
		name: "the bridge drops an invalid value", thing: thing{fields: fields{"note": text(), "tier": with(text(), computed, goldOnly)}, reads: values{"note": "a", "tier": "legacy"}},
		program: "note: a", fixed: "note: a", want: []string{"tier import-invalid none inferred"},
	},
	{
		name:    "both sides of ExactlyOneOf are read",
		thing:   thing{fields: fields{"zone": with(text(), oneOfZoneOrRegion), "region": with(text(), oneOfZoneOrRegion)}, reads: values{"zone": "a", "region": "b"}},
		program: "zone: a, region: b", fixed: "zone: a", want: []string{"region import-conflict error", "zone import-conflict error"},
	},
	{
		name:  "neither side of ExactlyOneOf is read",
		thing: thing{fields: fields{"zone": with(text(), oneOfZoneOrRegion), "region": with(text(), oneOfZoneOrRegion)}},
		fixed: "zone: a", want: []string{"region import-missing error", "zone import-missing error"}, says: []string{"none of them"},
	},
	{
		name:  "neither side is read on the Plugin Framework",
		thing: thing{attributes: attributes{"zone": validated(stringvalidator.ExactlyOneOf(path.MatchRoot("region"))), "region": optionalString}},
		fixed: "zone: a", want: []string{"zone import-missing error"},
	},
	{
		name: "a conflict on the Plugin Framework",
		thing: thing{
			attributes: attributes{"zone_id": validated(stringvalidator.ConflictsWith(path.MatchRoot("region_id"))), "region_id": optionalString},
			reads:      values{"zone_id": "a", "region_id": "b"},
		},
		program: "zoneId: a, regionId: b", fixed: "zoneId: a", want: []string{"regionId import-conflict error", "zoneId import-conflict error"},
	},
	{
		name: "an invalid value on the Plugin Framework", thing: thing{attributes: attributes{"tier": validated(stringvalidator.OneOf("gold"))}, reads: values{"tier": "legacy"}},
		program: "tier: legacy", fixed: "tier: gold", want: []string{"tier import-invalid error"},
	},
	{
		name: "a required property on the Plugin Framework", program: "note: a", fixed: "note: a, password: b", want: []string{"password import-missing error"},
		thing: thing{attributes: attributes{"note": optionalString, "password": pfschema.StringAttribute{Required: true}}, reads: values{"note": "a"}},
	},
	{
		name: "a sound import leaves out a block of defaults and outputs",
		thing: thing{
			fields: fields{"versioning": with(oneBlock(fields{"mode": with(text(), defaulting("off")), "etag": with(text(), output)}), computed)},
			reads:  values{"versioning": []any{values{"mode": "off", "etag": "1"}}},
		},
	},
	{
		name: "a sound import leaves out defaults and zeros", program: "name: a", fixed: "name: a",
		thing: drifting(thing{fields: merged(defaultTier("gold").fields, integerPort.fields)}, values{"name": "a", "tier": "gold", "port": 0}),
	},
}

func TestImportsCanBeCompletedByFollowingTheNote(t *testing.T) {
	t.Parallel()
	for _, c := range sample(importCases, labCase.firstCause) {
		for route, option := range map[string]string{"command": "", "option": "import: thing"} {
			t.Run(c.name+"/"+route, func(t *testing.T) {
				t.Parallel()
				stack := newLabStack(t, launch{Case: c.name, Kind: c.kind()})
				command := []string{"import", labToken, "thing", "thing", "--generate-code=false", "--protect=false"}
				if option != "" {
					stack.declare(c.program, option)
					command = []string{"preview"}
				}
				notes := must(stack.Run(command...)).Notes
				// The option goes on to a Diff, whose notes are not the import's.
				want := slices.Clone(c.want)
				// `pulumi import` only warns. On the Plugin Framework the wrap cannot tell it from a program with the same inputs.
				mayBeCommand := option == "" || c.kind() == frameworkKind
				for i := range want {
					if mayBeCommand {
						want[i] = strings.Replace(want[i], " error", " none", 1)
					}
				}
				expectNotes(t, notesOf(notes, "Read", "Check"), want, c.says...)

				stack.declare(c.fixed, strings.TrimPrefix(option+","+ignoring(offeredIgnores(notesOf(notes, "Read", "Check"))...), ","))
				stack.run("up")
				stack.expectClean("after following the note")
			})
		}
	}
}

func TestTheProgramsOwnMistakeIsNoImportNote(t *testing.T) {
	var notes collector
	th := thing{fields: fields{"tier": with(text(), goldOnly)}, reads: values{"tier": "gold"}}
	r := lifecycle.New(configure(t, th.server(sdkKind, notes.option()), "", ""), labToken, "thing")
	must(0, r.Read(t.Context(), "thing"))
	if _, err := r.Preview(t.Context(), properties("tier: tin")); err == nil {
		t.Fatal("the program's value passed validation")
	}
	expectNotes(t, notes.take(), nil)
}

func (c labCase) importInProcess(t *testing.T) []explain.Note {
	t.Helper()
	var notes collector
	r := lifecycle.New(configure(t, c.server(c.kind(), notes.option()), "", ""), labToken, "thing")
	if err := r.Import(t.Context(), "thing"); err != nil && !errors.Is(err, lifecycle.ErrInvalid) {
		t.Fatal(err)
	}
	return notes.take()
}
