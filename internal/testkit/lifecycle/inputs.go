package lifecycle

import (
	"cmp"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

var keeping = plugin.MarshalOptions{KeepUnknowns: true}

// Marshal returns properties as a program sends them.
func Marshal(properties resource.PropertyMap) (*structpb.Struct, error) {
	return plugin.MarshalProperties(properties, keeping)
}

// plain unwraps secrets, as the engine does for a bridged provider.
func plain(bag *structpb.Struct) *structpb.Struct {
	bag = proto.CloneOf(bag)
	eachValue(structpb.NewStructValue(bag), func(v *structpb.Value) {
		for v.GetStructValue().GetFields()[resource.SigKey].GetStringValue() == resource.SecretSig {
			v.Kind = v.GetStructValue().GetFields()["value"].GetKind()
		}
	})
	return bag
}

// Ignoring puts the recorded inputs in the place of the program's at each path of IgnoreChanges, as the engine does before Check.
func (r *Resource) Ignoring(program *structpb.Struct) (*structpb.Struct, error) {
	if len(r.IgnoreChanges) == 0 || r.ID == "" {
		return program, nil
	}
	old, oldErr := plugin.UnmarshalProperties(r.Inputs, keeping)
	inputs, err := plugin.UnmarshalProperties(program, keeping)
	if err := cmp.Or(oldErr, err); err != nil {
		return nil, err
	}
	for _, entry := range r.IgnoreChanges {
		if path, err := resource.ParsePropertyPath(entry); err != nil || !path.Reset(old, inputs) {
			return nil, fmt.Errorf("ignoreChanges has %q, which is no path of both the old inputs and the new", entry)
		}
	}
	return Marshal(inputs)
}

// WithoutDefaults returns the program that recorded inputs came from: it lacks what the bridge lists as defaults.
func WithoutDefaults(inputs *structpb.Struct) *structpb.Struct {
	const list = "__defaults"
	program := proto.CloneOf(inputs)
	eachValue(structpb.NewStructValue(program), func(v *structpb.Value) {
		fields := v.GetStructValue().GetFields()
		for _, name := range fields[list].GetListValue().GetValues() {
			delete(fields, name.GetStringValue())
		}
		delete(fields, list)
	})
	return program
}

// eachValue visits a value, and then what the visit has left in it.
func eachValue(v *structpb.Value, visit func(*structpb.Value)) {
	visit(v)
	for _, field := range v.GetStructValue().GetFields() {
		eachValue(field, visit)
	}
	for _, element := range v.GetListValue().GetValues() {
		eachValue(element, visit)
	}
}
