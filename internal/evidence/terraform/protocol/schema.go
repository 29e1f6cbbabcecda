package protocol

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Attribute is what Terraform's schema says of a property.
type Attribute struct {
	// Type is nil if any part of it could not be read.
	Type                 tftypes.Type
	Sensitive, WriteOnly bool
	// Fields is that of a block or a nested attribute, however it is nested.
	Fields map[string]*Attribute
}

// AttributeOf describes a whole resource.
func AttributeOf(schema *tfprotov6.Schema) Attribute {
	return Attribute{Type: schema.ValueType(), Fields: fieldsOf(schema.Block.Attributes, schema.Block.BlockTypes)}
}

func fieldsOf(attributes []*tfprotov6.SchemaAttribute, blocks []*tfprotov6.SchemaNestedBlock) map[string]*Attribute {
	fields := map[string]*Attribute{}
	for _, a := range attributes {
		fields[a.Name] = (&Attribute{Type: a.ValueType(), Sensitive: a.Sensitive, WriteOnly: a.WriteOnly})
		if a.NestedType != nil {
			fields[a.Name].Fields = fieldsOf(a.NestedType.Attributes, nil)
		}
	}
	for _, b := range blocks {
		fields[b.TypeName] = &Attribute{Type: b.ValueType(), Fields: fieldsOf(b.Block.Attributes, b.Block.BlockTypes)}
	}
	return fields
}

// Refine adds what the bridge's view of a dynamic provider lacks: which lists are sets, and what is sensitive or write-only.
func Refine(s *evidence.Schema, a Attribute) {
	if s == nil {
		return
	}
	s.Sensitive = s.Sensitive || a.Sensitive
	s.WriteOnly = a.WriteOnly
	for range s.Wrappers {
		_, isSet := a.Type.(tftypes.Set)
		s.WrappedInSet = s.WrappedInSet || isSet
		a.Type = elementOf(a.Type)
	}
	switch own := a.Type.(type) {
	case tftypes.Set, tftypes.List:
		if _, isSet := own.(tftypes.Set); isSet && s.Type == evidence.ListType {
			s.Type = evidence.SetType
		}
		s.MayBeSet = false
	case tftypes.Object:
		if mapped := s.Fields; mapped != nil {
			s.Fields = sync.OnceValue(func() *evidence.Fields { return refineFields(mapped(), own, a.Fields) })
		}
		return
	}
	Refine(s.Element, Attribute{Type: elementOf(a.Type), Fields: a.Fields})
}

func refineFields(fields *evidence.Fields, own tftypes.Object, declared map[string]*Attribute) *evidence.Fields {
	for _, field := range fields.All {
		// An attribute of an object type has types alone inside it.
		inner := Attribute{Type: own.AttributeTypes[field.TerraformName]}
		if known := declared[field.TerraformName]; known != nil {
			inner = *known
		}
		Refine(field, inner)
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
