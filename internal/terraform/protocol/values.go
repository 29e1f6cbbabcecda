// Package protocol turns the values of Terraform's plugin protocol into evidence.
package protocol

import (
	"math/big"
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
		value, err := dynamic.Unmarshal(objectType)
		if err != nil {
			return nil
		}
		values[i] = schema.InPulumiShape(fromTerraform(value))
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

// fromTerraform ignores the errors of As, which fails only for a type other than the one just tested.
func fromTerraform(v tftypes.Value) evidence.Value {
	switch {
	case !v.IsKnown():
		return evidence.NewUnknown()
	case v.IsNull():
		return evidence.Value{}
	}
	switch v.Type().(type) {
	case tftypes.Object, tftypes.Map:
		var attributes map[string]tftypes.Value
		_ = v.As(&attributes)
		fields := make([]evidence.Value, 0, len(attributes))
		for name, attribute := range attributes {
			fields = append(fields, fromTerraform(attribute).Named(name))
		}
		return evidence.NewObject(fields)
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		var members []tftypes.Value
		_ = v.As(&members)
		elements := make([]evidence.Value, len(members))
		for i, member := range members {
			elements[i] = fromTerraform(member)
		}
		return evidence.NewList(elements)
	}
	switch {
	case v.Type().Is(tftypes.String):
		var text string
		_ = v.As(&text)
		return evidence.NewString(text)
	case v.Type().Is(tftypes.Bool):
		var truth bool
		_ = v.As(&truth)
		return evidence.NewBool(truth)
	default:
		var number big.Float
		_ = v.As(&number)
		// The bridge cuts numbers to a float64 before it compares them.
		rounded, _ := number.Float64()
		return evidence.NewNumber(rounded)
	}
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
