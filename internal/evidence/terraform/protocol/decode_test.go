package protocol

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

type generator struct{ *rand.Rand }

func (g generator) typeOf(depth int) tftypes.Type {
	if depth == 0 {
		return []tftypes.Type{tftypes.String, tftypes.Number, tftypes.Bool}[g.IntN(3)]
	}
	below := func() tftypes.Type { return g.typeOf(g.IntN(depth)) }
	return []tftypes.Type{
		tftypes.List{ElementType: below()}, tftypes.Set{ElementType: below()}, tftypes.Map{ElementType: below()},
		tftypes.Tuple{ElementTypes: []tftypes.Type{below(), below()}},
		tftypes.Object{AttributeTypes: map[string]tftypes.Type{"b": below(), "a": below()}},
	}[g.IntN(5)]
}

// value returns one value in both forms.
func (g generator) value(valueType tftypes.Type) (tftypes.Value, evidence.Value) {
	switch g.IntN(10) {
	case 0:
		return tftypes.NewValue(valueType, nil), evidence.Value{}
	case 1:
		return tftypes.NewValue(valueType, tftypes.UnknownValue), evidence.NewUnknown()
	}
	repeated := func(element tftypes.Type) (types []tftypes.Type) {
		for range g.IntN(4) {
			types = append(types, element)
		}
		return types
	}
	switch t := valueType.(type) {
	case tftypes.List:
		return g.list(t, repeated(t.ElementType))
	case tftypes.Set:
		return g.list(t, repeated(t.ElementType))
	case tftypes.Tuple:
		return g.list(t, t.ElementTypes)
	case tftypes.Object:
		return g.object(t, []tftypes.Type{t.AttributeTypes["a"], t.AttributeTypes["b"]})
	case tftypes.Map:
		return g.object(t, repeated(t.ElementType))
	}
	digits := []string{"0", "-1", "300", "-70000", "1.5", "0.1", "9007199254740993", "18446744073709551615", "1e400", "-Inf"}[g.IntN(10)]
	switch truth := g.IntN(2) == 0; {
	case valueType.Is(tftypes.Bool):
		return tftypes.NewValue(valueType, truth), evidence.NewBool(truth)
	case valueType.Is(tftypes.String):
		return tftypes.NewValue(valueType, digits), evidence.NewString(digits)
	}
	exact, _, _ := big.ParseFloat(digits, 10, 512, big.ToNearestEven)
	rounded, _ := exact.Float64()
	return tftypes.NewValue(valueType, exact), evidence.NewNumber(rounded)
}

func (g generator) list(listType tftypes.Type, types []tftypes.Type) (tftypes.Value, evidence.Value) {
	theirs, ours := make([]tftypes.Value, len(types)), make([]evidence.Value, len(types))
	for i, elementType := range types {
		theirs[i], ours[i] = g.value(elementType)
	}
	return tftypes.NewValue(listType, theirs), evidence.NewList(ours)
}

// object names its fields a, b and so on.
func (g generator) object(objectType tftypes.Type, types []tftypes.Type) (tftypes.Value, evidence.Value) {
	theirs, ours := map[string]tftypes.Value{}, make([]evidence.Value, len(types))
	for i, fieldType := range types {
		name := fmt.Sprintf("%c", 'a'+i)
		theirs[name], ours[i] = g.value(fieldType)
		ours[i] = ours[i].Named(name)
	}
	return tftypes.NewValue(objectType, theirs), evidence.NewObject(ours)
}

func TestDecodeReadsWhatTerraformsLibraryWrites(t *testing.T) {
	for seed := range uint64(1000) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		valueType := g.typeOf(4)
		value, want := g.value(valueType)
		if seed%4 == 0 {
			valueType = tftypes.DynamicPseudoType
		}
		encoded, err := tfprotov6.NewDynamicValue(valueType, value)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if got, err := decode(&encoded, valueType); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %v is misread, with the error %v", seed, value, err)
		}
	}
}
