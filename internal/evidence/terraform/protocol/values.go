// Package protocol turns the values of Terraform's plugin protocol into evidence.
package protocol

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Values decodes a resource's objects into Pulumi's shape. It returns nil if any cannot be read.
func Values(objectType tftypes.Type, schema *evidence.Schema, encoded ...*tfprotov6.DynamicValue) []evidence.Value {
	values := make([]evidence.Value, len(encoded))
	for i, dynamic := range encoded {
		if dynamic == nil || objectType == nil {
			return nil
		}
		value, err := decode(dynamic, objectType)
		if err != nil {
			return nil
		}
		values[i] = schema.InPulumiShape(value)
	}
	return values
}

// Plan returns nil if any value cannot be read.
func Plan(objectType tftypes.Type, schema *evidence.Schema, request *tfprotov6.PlanResourceChangeRequest, response *tfprotov6.PlanResourceChangeResponse) *evidence.Plan {
	values := Values(objectType, schema, request.Config, request.PriorState, response.PlannedState)
	if values == nil {
		return nil
	}
	plan := &evidence.Plan{Config: &values[0], Prior: &values[1], Planned: &values[2], Legacy: response.UnsafeToUseLegacyTypeSystem} //nolint:staticcheck // SDKv2 sets it.
	plan.Replaces = replacePaths(response.RequiresReplace, plan, schema)
	return plan
}

// replacePaths repeats the bridge's filter: a path is cut at a set's element, and counts only if the value there changes.
func replacePaths(requested []*tftypes.AttributePath, plan *evidence.Plan, schema *evidence.Schema) []evidence.Path {
	var paths []evidence.Path
	for _, attributePath := range requested {
		var steps []string
	cut:
		for _, step := range attributePath.Steps() {
			switch step := step.(type) {
			case tftypes.AttributeName:
				steps = append(steps, string(step))
			case tftypes.ElementKeyString:
				steps = append(steps, string(step))
			case tftypes.ElementKeyInt:
				steps = append(steps, strconv.Itoa(int(step)))
			default:
				break cut
			}
		}
		path := schema.PulumiPath(steps)
		if len(path) > 0 && !evidence.Equal(plan.Prior.At(path), plan.Planned.At(path), schema.At(path)) {
			paths = append(paths, path)
		}
	}
	return paths
}
