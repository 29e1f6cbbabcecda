package protocol

import (
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

func decode(encoded *tfprotov6.DynamicValue, valueType tftypes.Type) (evidence.Value, error) {
	value, err := encoded.Unmarshal(valueType)
	if err != nil {
		return evidence.Value{}, err
	}
	return convert(value)
}

func convert(value tftypes.Value) (evidence.Value, error) {
	if !value.IsKnown() {
		return evidence.NewUnknown(), nil
	}
	if value.IsNull() {
		return evidence.Value{}, nil
	}
	switch value.Type().(type) {
	case tftypes.Object, tftypes.Map:
		return convertObject(value)
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		return convertList(value)
	default:
		return convertScalar(value)
	}
}

func convertObject(value tftypes.Value) (evidence.Value, error) {
	var attributes map[string]tftypes.Value
	if err := value.As(&attributes); err != nil {
		return evidence.Value{}, err
	}
	fields := make([]evidence.Value, 0, len(attributes))
	for name, attribute := range attributes {
		field, err := convert(attribute)
		if err != nil {
			return evidence.Value{}, err
		}
		fields = append(fields, field.Named(name))
	}
	return evidence.NewObject(fields), nil
}

func convertList(value tftypes.Value) (evidence.Value, error) {
	var items []tftypes.Value
	if err := value.As(&items); err != nil {
		return evidence.Value{}, err
	}
	elements := make([]evidence.Value, len(items))
	for i, item := range items {
		var err error
		if elements[i], err = convert(item); err != nil {
			return evidence.Value{}, err
		}
	}
	return evidence.NewList(elements), nil
}

func convertScalar(value tftypes.Value) (evidence.Value, error) {
	switch {
	case value.Type().Is(tftypes.Bool):
		var truth bool
		err := value.As(&truth)
		return evidence.NewBool(truth), err
	case value.Type().Is(tftypes.Number):
		var exact big.Float
		err := value.As(&exact)
		// The bridge also rounds to a float64 before it compares numbers.
		rounded, _ := exact.Float64()
		return evidence.NewNumber(rounded), err
	default:
		var text string
		err := value.As(&text)
		return evidence.NewString(text), err
	}
}
