package integration

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// In both, a change to version forces replacement through another property.
var (
	sdkGenerations = thing{
		fields: fields{"note": text(), "version": text(), "generation": with(text(), output)}, stores: values{"generation": "1"},
		customize: func(ctx context.Context, d *schema.ResourceDiff, _ any) error {
			if d.Id() == "" || !d.HasChange("version") {
				return nil
			}
			tflog.Warn(ctx, "a new generation")
			must(0, d.SetNewComputed("generation"))
			return d.ForceNew("generation")
		},
	}
	frameworkGenerations = thing{
		attributes: attributes{"note": optionalString, "version": optionalString, "generation": modified(computedString, stringplanmodifier.UseStateForUnknown())},
		modifyPlan: func(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
			var stored, planned types.String
			request.State.GetAttribute(ctx, path.Root("version"), &stored)
			request.Plan.GetAttribute(ctx, path.Root("version"), &planned)
			if !stored.Equal(planned) {
				response.Diagnostics = response.Plan.SetAttribute(ctx, path.Root("generation"), types.StringUnknown())
				response.Diagnostics.AddWarning("a new generation", "")
				response.RequiresReplace.Append(path.Root("generation"))
			}
		},
	}
	provedGeneration = []string{"version input-changed replace", "note input-changed update", "generation computed-unknown replace proved <version"}
)

const (
	firstVersion  = "note: a, version: a"
	secondVersion = "note: b, version: b"
)

// proveCases are about what the extra plans add.
var proveCases = []labCase{
	{
		name: "without prove the first edit is blamed", thing: sdkGenerations, program: firstVersion, edited: secondVersion,
		want: []string{"version input-changed update", "note input-changed update", "generation computed-unknown replace inferred <note"},
	},
	{name: "prove finds the edit behind CustomizeDiff", thing: sdkGenerations, program: firstVersion, edited: secondVersion, mode: "prove", want: provedGeneration},
	{name: "prove finds the edit behind a plan modifier", thing: frameworkGenerations, program: firstVersion, edited: secondVersion, mode: "prove", want: provedGeneration},
	{
		name: "prove finds two edits that each replace", mode: "prove", program: "a: x, b: x, c: x", edited: "a: z, b: z, c: z",
		thing: thing{fields: fields{"a": with(text(), forceNew), "b": text(), "c": with(text(), forceNew)}},
		want:  []string{"a input-changed replace", "b input-changed update", "c input-changed replace"},
	},
	{
		name: "prove frees an output from an edit", thing: caseWith("CustomizeDiff recomputes an output"), program: "note: a", edited: "note: b", mode: "prove",
		want: []string{"note input-changed update", "stamp plan-modified update proved"},
	},
	{
		name: "prove checks the fix", thing: withoutSpeeds, program: twoZeroSpeeds, mode: "prove", cli: true,
		want: []string{"disks[0].speed state-omitted update proved", "disks[1].speed state-omitted update proved"}, says: []string{"(tested)"},
	},
	{
		name: "prove tests a default against state", thing: onlyNote, later: gainsTier(with(text(), defaulting("gold")), nil), mode: "prove",
		want: []string{"tier default-applied/schema update proved"},
	},
	{name: "prove tests a StateFunc", thing: hashed, program: "userData: abc", edited: "userData: hash3", mode: "prove", want: []string{"userData state-func update proved"}},
	{
		name: "prove cannot tell refreshed drift from an edit", thing: driftingTier, program: "tier: gold", step: previewAfterRefresh, mode: "prove",
		want: []string{"tier input-changed update"}, says: []string{"If you did not edit it", "recurs:unknown"},
	},
}

func caseWith(name string) thing {
	for _, c := range shownCases {
		if c.name == name {
			return c.thing
		}
	}
	panic("no case " + name)
}
