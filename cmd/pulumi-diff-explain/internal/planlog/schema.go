package planlog

import (
	"encoding/json"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	jsoniter "github.com/json-iterator/go"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin6"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// attribute is what Terraform's schema says of a property.
type attribute struct {
	// Type is nil if any part of it could not be read.
	Type                 tftypes.Type
	sensitive, writeOnly bool
	// fields is that of a block or a nested attribute, however it is nested.
	fields map[string]*attribute
}

func (l *Log) readSchemas(response string) {
	var schemas struct {
		Resources map[string]json.RawMessage `json:"resource_schemas"`
	}
	if jsoniter.UnmarshalFromString(response, &schemas) == nil {
		l.resources, l.decoded = schemas.Resources, map[string]*attribute{}
	}
}

// resource returns nil for a type that the log has no schema of.
func (l *Log) resource(terraformType string) *attribute {
	var schema tfplugin6.Schema
	if l.decoded[terraformType] == nil && json.Unmarshal(l.resources[terraformType], &schema) == nil {
		l.decoded[terraformType] = object(schema.GetBlock().GetAttributes(), schema.GetBlock().GetBlockTypes(), tfplugin6.Schema_NestedBlock_SINGLE)
	}
	return l.decoded[terraformType]
}

func object(attributes []*tfplugin6.Schema_Attribute, blocks []*tfplugin6.Schema_NestedBlock, nesting tfplugin6.Schema_NestedBlock_NestingMode) *attribute {
	a := &attribute{fields: map[string]*attribute{}}
	for _, logged := range attributes {
		field := &attribute{}
		if nested := logged.GetNestedType(); nested != nil {
			// The two kinds of nesting have the same numbers.
			field = object(nested.GetAttributes(), nil, tfplugin6.Schema_NestedBlock_NestingMode(nested.GetNesting()))
		} else if parsed, err := tftypes.ParseJSONType(logged.GetType()); err == nil { //nolint:staticcheck // Nothing else reads this form.
			field.Type = parsed
		}
		field.sensitive, field.writeOnly, a.fields[logged.GetName()] = logged.GetSensitive(), logged.GetWriteOnly(), field
	}
	for _, logged := range blocks {
		a.fields[logged.GetTypeName()] = object(logged.GetBlock().GetAttributes(), logged.GetBlock().GetBlockTypes(), logged.GetNesting())
	}
	types := map[string]tftypes.Type{}
	for name, field := range a.fields {
		if types[name] = field.Type; field.Type == nil {
			return a
		}
	}
	switch a.Type = (tftypes.Object{AttributeTypes: types}); nesting {
	case tfplugin6.Schema_NestedBlock_LIST:
		a.Type = tftypes.List{ElementType: a.Type}
	case tfplugin6.Schema_NestedBlock_SET:
		a.Type = tftypes.Set{ElementType: a.Type}
	case tfplugin6.Schema_NestedBlock_MAP:
		a.Type = tftypes.Map{ElementType: a.Type}
	default:
	}
	return a
}

// Refine adds to a mapping's schemas what the log has shown: which lists are sets, and what is sensitive or write-only.
func (l *Log) Refine(mapped func(token string) *evidence.Schema) func(token string) *evidence.Schema {
	if l.resources == nil {
		return mapped
	}
	refined := map[*evidence.Schema]bool{}
	return func(token string) *evidence.Schema {
		schema := mapped(token)
		if schema != nil && !refined[schema] {
			if refined[schema] = true; l.resource(schema.TerraformName) != nil {
				refine(schema, *l.resource(schema.TerraformName))
			}
		}
		return schema
	}
}

func refine(s *evidence.Schema, a attribute) {
	if s == nil {
		return
	}
	s.Sensitive, s.WriteOnly = s.Sensitive || a.sensitive, a.writeOnly
	for range s.Wrappers {
		_, isSet := a.Type.(tftypes.Set)
		s.WrappedInSet, a.Type = s.WrappedInSet || isSet, elementOf(a.Type)
	}
	switch own := a.Type.(type) {
	case tftypes.Set, tftypes.List:
		if _, isSet := own.(tftypes.Set); isSet && s.Type == evidence.ListType {
			s.Type = evidence.SetType
		}
		s.MayBeSet = false
	case tftypes.Object:
		if mapped := s.Fields; mapped != nil {
			s.Fields = sync.OnceValue(func() *evidence.Fields { return refineFields(mapped(), own, a.fields) })
		}
		return
	}
	refine(s.Element, attribute{Type: elementOf(a.Type), fields: a.fields})
}

func refineFields(fields *evidence.Fields, own tftypes.Object, declared map[string]*attribute) *evidence.Fields {
	for _, field := range fields.All {
		// An attribute of an object type has types alone inside it.
		inner := attribute{Type: own.AttributeTypes[field.TerraformName]}
		if known := declared[field.TerraformName]; known != nil {
			inner = *known
		}
		refine(field, inner)
	}
	return fields
}

func elementOf(collection tftypes.Type) tftypes.Type {
	switch collection := collection.(type) {
	case tftypes.List:
		return collection.ElementType
	case tftypes.Set:
		return collection.ElementType
	case tftypes.Map:
		return collection.ElementType
	default:
		return nil
	}
}
