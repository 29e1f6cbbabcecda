package planlog

import (
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	jsoniter "github.com/json-iterator/go"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin6"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/protocol"
)

func (l *Log) readSchemas(response string) {
	var schemas struct {
		Resources map[string]json.RawMessage `json:"resource_schemas"`
	}
	if jsoniter.UnmarshalFromString(response, &schemas) == nil {
		l.resources = schemas.Resources
		l.decoded = map[string]*protocol.Attribute{}
	}
}

// resource returns nil for a type that the log has no schema of.
func (l *Log) resource(terraformType string) *protocol.Attribute {
	var schema tfplugin6.Schema
	if l.decoded[terraformType] == nil && json.Unmarshal(l.resources[terraformType], &schema) == nil {
		l.decoded[terraformType] = object(schema.GetBlock().GetAttributes(), schema.GetBlock().GetBlockTypes(), tfplugin6.Schema_NestedBlock_SINGLE)
	}
	return l.decoded[terraformType]
}

func object(attributes []*tfplugin6.Schema_Attribute, blocks []*tfplugin6.Schema_NestedBlock, nesting tfplugin6.Schema_NestedBlock_NestingMode) *protocol.Attribute {
	a := &protocol.Attribute{Fields: map[string]*protocol.Attribute{}}
	for _, logged := range attributes {
		field := &protocol.Attribute{}
		if nested := logged.GetNestedType(); nested != nil {
			// The two kinds of nesting have the same numbers.
			field = object(nested.GetAttributes(), nil, tfplugin6.Schema_NestedBlock_NestingMode(nested.GetNesting()))
		} else if parsed, err := tftypes.ParseJSONType(logged.GetType()); err == nil { //nolint:staticcheck // Nothing else reads this form.
			field.Type = parsed
		}
		field.Sensitive = logged.GetSensitive()
		field.WriteOnly = logged.GetWriteOnly()
		a.Fields[logged.GetName()] = field
	}
	for _, logged := range blocks {
		a.Fields[logged.GetTypeName()] = object(logged.GetBlock().GetAttributes(), logged.GetBlock().GetBlockTypes(), logged.GetNesting())
	}
	types := map[string]tftypes.Type{}
	for name, field := range a.Fields {
		types[name] = field.Type
		if field.Type == nil {
			return a
		}
	}
	a.Type = (tftypes.Object{AttributeTypes: types})
	switch nesting {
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

// Refine adds to a mapping's schemas what the log has shown of Terraform's own.
func (l *Log) Refine(mapped func(token string) *evidence.Schema) func(token string) *evidence.Schema {
	if l.resources == nil {
		return mapped
	}
	refined := map[*evidence.Schema]bool{}
	return func(token string) *evidence.Schema {
		schema := mapped(token)
		if schema != nil && !refined[schema] {
			refined[schema] = true
			if l.resource(schema.TerraformName) != nil {
				protocol.Refine(schema, *l.resource(schema.TerraformName))
			}
		}
		return schema
	}
}
