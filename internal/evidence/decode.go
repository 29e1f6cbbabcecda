package evidence

import (
	"encoding/base64"
	"math"
	"math/big"
	"reflect"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"google.golang.org/protobuf/types/known/structpb"
)

// Limits on one property bag. Past them nothing is compared.
const (
	MaxValues = 250_000
	MaxDepth  = 100
	MaxBytes  = 32 << 20
)

// Aligning a list reads all below it, and a note spells out its path, so the work on a value grows with its depth
// and with the keys above it. These bound the sum of the lengths of all paths.
const (
	freePathBytes     = 6 << 20
	pathBytesPerValue = 16 * stepBytes
	// stepBytes is what each step of a path counts for, apart from its key.
	stepBytes = 24
)

// Oversized returns a small bag that is past the limits, to stand for a large one that was not read.
func Oversized() *structpb.Struct {
	v := structpb.NewNullValue()
	for range MaxDepth {
		v = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{v}})
	}
	return &structpb.Struct{Fields: map[string]*structpb.Value{"": v}}
}

// Keys that the bridge and the engine keep for themselves.
const (
	MetaKey     = "__meta"
	DeltaKey    = "__pulumi_raw_state_delta"
	DefaultsKey = "__defaults"
	internalKey = "__internal"
)

// byteStringSig marks a string that is not UTF-8. The SDK of the oldest bridge that we support does not have it.
const byteStringSig = "803fd3297a5875dc03ca845dda5d2a98"

// valueBytes is what one Value retains, apart from its strings.
var valueBytes = int(reflect.TypeFor[Value]().Size())

// terraformUnknown is the string that stands for an unknown value in SDKv2 configuration.
const terraformUnknown = "74D93920-ED26-11E3-AC10-0800200C9A66"

// Decoder turns the property bags of one resource into values, and notes what it meets on the way.
type Decoder struct {
	// Secrets holds the paths, with every index as AnyIndex, of the values that were marked secret.
	Secrets []Path
	// Bytes estimates the memory that the last decoded bag retains.
	Bytes int
	// TooLarge is set once a bag has passed a limit. Decoded values are then incomplete.
	TooLarge bool
	// SawDefaults is set once a bag has shown the SDKv2 bridge's list of defaults, and SawBridgeState once one has
	// shown a key that either bridge keeps in state.
	SawDefaults, SawBridgeState bool
	// SawFile is set once a bag has held an asset or an archive.
	SawFile bool

	values int
	path   Path
	// pathBytes is the length of path, and allPathBytes that of all the bag's paths so far.
	pathBytes, allPathBytes int
}

// Decode returns the bag as an object, or nil for a nil bag.
func (d *Decoder) Decode(bag *structpb.Struct) *Value {
	d.values, d.Bytes, d.allPathBytes = 0, 0, 0
	if bag == nil {
		return nil
	}
	v := d.object(bag.GetFields())
	d.SawDefaults = d.SawDefaults || v.listsDefaults
	d.SawBridgeState = d.SawBridgeState || bag.GetFields()[DeltaKey] != nil || bag.GetFields()[MetaKey] != nil
	return &v
}

// child appends an element or a field to its siblings.
func (d *Decoder) child(siblings []Value, step Step, wire *structpb.Value) []Value {
	d.values++
	d.Bytes += valueBytes + len(step.Key) + len(wire.GetStringValue())
	length := stepBytes + len(step.Key)
	d.allPathBytes += d.pathBytes + length
	if d.values > MaxValues || d.Bytes > MaxBytes || d.allPathBytes > freePathBytes+pathBytesPerValue*d.values || len(d.path) >= MaxDepth {
		d.TooLarge = true
		return siblings
	}
	d.path, d.pathBytes = append(d.path, step), d.pathBytes+length
	siblings = append(siblings, d.value(wire))
	siblings[len(siblings)-1].key = step.Key
	d.path, d.pathBytes = d.path[:len(d.path)-1], d.pathBytes-length
	return siblings
}

func (d *Decoder) value(wire *structpb.Value) Value {
	switch kind := wire.GetKind().(type) {
	case *structpb.Value_BoolValue:
		return NewBool(kind.BoolValue)
	case *structpb.Value_NumberValue:
		return NewNumber(kind.NumberValue)
	case *structpb.Value_StringValue:
		switch kind.StringValue {
		case plugin.UnknownStringValue, plugin.UnknownBoolValue, plugin.UnknownNumberValue, plugin.UnknownArrayValue,
			plugin.UnknownObjectValue, plugin.UnknownAssetValue, plugin.UnknownArchiveValue:
			return NewUnknown()
		}
		return NewString(kind.StringValue)
	case *structpb.Value_ListValue:
		wires := kind.ListValue.GetValues()
		if d.exceeds(len(wires)) {
			return Value{}
		}
		elements := make([]Value, 0, len(wires))
		for _, element := range wires {
			if d.TooLarge {
				break
			}
			elements = d.child(elements, Index(AnyIndex), element)
		}
		return NewList(elements)
	case *structpb.Value_StructValue:
		fields := kind.StructValue.GetFields()
		if signature := fields[resource.SigKey]; signature != nil {
			return d.signed(signature.GetStringValue(), fields)
		}
		return d.object(fields)
	default:
		return Value{}
	}
}

// signed decodes Pulumi's special objects: secrets, outputs, references, byte strings, assets and archives.
func (d *Decoder) signed(signature string, fields map[string]*structpb.Value) Value {
	if signature == resource.SecretSig || fields["secret"].GetBoolValue() {
		d.Secrets = append(d.Secrets, d.path.Append())
	}
	switch signature {
	case resource.SecretSig:
		return d.value(fields["value"])
	case resource.OutputValueSig:
		if fields["value"] == nil {
			return NewUnknown()
		}
		return d.value(fields["value"])
	case resource.ResourceReferenceSig:
		// A provider that takes no references is sent the ID or, for a component, the URN.
		if id := fields["id"]; id == nil {
			return d.value(fields["urn"])
		} else if id.GetStringValue() != "" {
			return d.value(id)
		}
		return NewUnknown()
	case byteStringSig:
		text, _ := base64.StdEncoding.DecodeString(fields["value"].GetStringValue()) // The engine wrote it.
		return NewString(string(text))
	default:
		d.SawFile = true
		return decodeFile(signature, fields)
	}
}

// exceeds refuses a collection that cannot fit, before any of it is decoded.
func (d *Decoder) exceeds(members int) bool {
	d.TooLarge = d.TooLarge || d.values+members > MaxValues
	return d.TooLarge
}

func (d *Decoder) object(wires map[string]*structpb.Value) Value {
	if d.exceeds(len(wires)) {
		return NewObject(nil)
	}
	fields := make([]Value, 0, len(wires))
	for key, wire := range wires {
		if d.TooLarge {
			break
		}
		if !IsReserved(key) {
			fields = d.child(fields, Key(key), wire)
		}
	}
	v := NewObject(fields)
	defaults := wires[DefaultsKey]
	v.listsDefaults = defaults != nil
	for _, name := range defaults.GetListValue().GetValues() {
		if field := v.Field(name.GetStringValue()); field != nil {
			field.defaulted = true
		}
	}
	return v
}

// IsReserved reports whether a key belongs to the bridge or the engine and not to the resource.
func IsReserved(key string) bool {
	return key == DefaultsKey || key == MetaKey || key == DeltaKey || key == internalKey
}

// FromGo converts the untyped values in which the bridge holds SDKv2 configuration and defaults.
func FromGo(value any) Value {
	// Nearly all objects have this type, and reflection would copy each of their entries.
	if object, isPlain := value.(map[string]any); isPlain {
		fields := make([]Value, 0, len(object))
		for key, field := range object {
			fields = append(fields, FromGo(field).Named(key))
		}
		return NewObject(fields)
	}
	v := reflect.ValueOf(value)
	switch {
	case v.Kind() == reflect.String:
		if v.String() == terraformUnknown {
			return NewUnknown()
		}
		return NewString(v.String())
	case v.Kind() == reflect.Bool:
		return NewBool(v.Bool())
	case v.CanInt():
		if math.Abs(float64(v.Int())) < maxExactInteger {
			return NewNumber(float64(v.Int()))
		}
		return NewBigNumber(new(big.Float).SetInt64(v.Int()))
	case v.CanUint():
		return NewBigNumber(new(big.Float).SetUint64(v.Uint()))
	case v.CanFloat():
		return NewNumber(v.Float())
	case v.Kind() == reflect.Slice:
		elements := make([]Value, v.Len())
		for i := range elements {
			elements[i] = FromGo(v.Index(i).Interface())
		}
		return NewList(elements)
	case v.Kind() == reflect.Map:
		fields := make([]Value, 0, v.Len())
		for key, field := range v.Seq2() {
			fields = append(fields, FromGo(field.Interface()).Named(key.String()))
		}
		return NewObject(fields)
	default:
		return Value{}
	}
}
