package protocol

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

var errOtherType = errors.New("the value is not of the schema's type")

// decode reads a value straight into evidence. Building and validating a [tftypes.Value] on the way would be a
// quarter of the time that we add to a Diff.
func decode(encoded *tfprotov6.DynamicValue, valueType tftypes.Type) (evidence.Value, error) {
	// The protocol lets a server answer in JSON, though none of HashiCorp's does.
	if encoded.JSON != nil {
		value, err := encoded.Unmarshal(valueType)
		if err != nil {
			return evidence.Value{}, err
		}
		packed, err := tfprotov6.NewDynamicValue(valueType, value)
		if err != nil {
			return evidence.Value{}, err
		}
		encoded = &packed
	}
	rest := bytes.NewReader(encoded.MsgPack)
	return reader{msgpack.NewDecoder(rest), rest}.value(valueType)
}

// reader reads values as [tftypes] writes them. It checks only what it needs to: an attribute that is left out is null.
type reader struct {
	*msgpack.Decoder
	rest *bytes.Reader
}

func (r reader) value(valueType tftypes.Type) (evidence.Value, error) {
	code, err := r.PeekCode()
	switch {
	case err != nil || valueType == nil:
		return evidence.Value{}, errOtherType
	case msgpcode.IsExt(code):
		return evidence.NewUnknown(), r.Skip()
	case code == msgpcode.Nil:
		return evidence.Value{}, r.Skip()
	}
	switch t := valueType.(type) {
	case tftypes.Object:
		return r.object(func(name string) tftypes.Type { return t.AttributeTypes[name] })
	case tftypes.Map:
		return r.object(func(string) tftypes.Type { return t.ElementType })
	case tftypes.List:
		return r.list(nil, t.ElementType)
	case tftypes.Set:
		return r.list(nil, t.ElementType)
	case tftypes.Tuple:
		return r.list(t.ElementTypes, nil)
	}
	switch {
	case valueType.Is(tftypes.String):
		text, err := r.DecodeString()
		return evidence.NewString(text), err
	case valueType.Is(tftypes.Bool):
		truth, err := r.DecodeBool()
		return evidence.NewBool(truth), err
	case valueType.Is(tftypes.Number):
		number, err := r.number(code)
		return evidence.NewNumber(number), err
	default:
		return r.dynamic()
	}
}

func (r reader) object(typeOf func(name string) tftypes.Type) (evidence.Value, error) {
	length, err := r.DecodeMapLen()
	if err != nil || length > r.rest.Len() {
		return evidence.Value{}, errOtherType
	}
	fields := make([]evidence.Value, length)
	for i := range fields {
		name, err := r.DecodeString()
		if err != nil {
			return evidence.Value{}, err
		}
		field, err := r.value(typeOf(name))
		if err != nil {
			return evidence.Value{}, err
		}
		fields[i] = field.Named(name)
	}
	return evidence.NewObject(fields), nil
}

// list takes the types of a tuple's elements, or else the one type of all.
func (r reader) list(tuple []tftypes.Type, common tftypes.Type) (evidence.Value, error) {
	length, err := r.DecodeArrayLen()
	if err != nil || length > r.rest.Len() {
		return evidence.Value{}, errOtherType
	}
	elements := make([]evidence.Value, length)
	for i := range elements {
		elementType := common
		if i < len(tuple) {
			elementType = tuple[i]
		}
		if elements[i], err = r.value(elementType); err != nil {
			return evidence.Value{}, err
		}
	}
	return evidence.NewList(elements), nil
}

// number rounds to a float64, as the bridge does before it compares numbers.
func (r reader) number(code byte) (float64, error) {
	switch {
	case code == msgpcode.Uint64:
		whole, err := r.DecodeUint64()
		return float64(whole), err
	case !msgpcode.IsString(code):
		return r.DecodeFloat64()
	}
	digits, err := r.DecodeString()
	if err != nil {
		return 0, err
	}
	const terraformsPrecision = 512
	exact, _, err := big.ParseFloat(digits, 10, terraformsPrecision, big.ToNearestEven)
	if err != nil {
		return 0, err
	}
	rounded, _ := exact.Float64()
	return rounded, nil
}

// dynamic reads a pair of a type and a value.
func (r reader) dynamic() (evidence.Value, error) {
	if length, err := r.DecodeArrayLen(); err != nil || length != 2 {
		return evidence.Value{}, errOtherType
	}
	spelled, err := r.DecodeBytes()
	if err != nil {
		return evidence.Value{}, err
	}
	valueType, err := tftypes.ParseJSONType(spelled) //nolint:staticcheck // Nothing else reads it.
	if err != nil {
		return evidence.Value{}, err
	}
	return r.value(valueType)
}
