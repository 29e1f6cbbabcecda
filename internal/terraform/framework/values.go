package framework

import (
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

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
