package plugins

import (
	"context"
	"encoding/json"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// writeOnlyNote is what the bridge puts in the description of a write-only property. A mapping has no such mark. If the
// bridge rewords it, such a property is known only by its name again.
const writeOnlyNote = "This field is write-only"

// packageSchema is the part of a Pulumi schema that is read. A large provider's has tens of megabytes.
type packageSchema struct {
	Resources map[string]struct{ InputProperties map[string]describedProperty }
	Types     map[string]describedType
}

type describedType struct {
	Properties map[string]describedProperty
	Enum       []struct{ Value any }
}

type describedProperty struct {
	Description                 string
	Ref                         string `json:"$ref"`
	Items, AdditionalProperties *describedProperty
}

// describe asks for the provider's Pulumi schema, once. It is empty if the provider gives none.
func (s *Session) describe(ctx context.Context) *packageSchema {
	if s.described == nil {
		s.described = &packageSchema{}
		response, _ := s.GetSchema(ctx, &pulumirpc.GetSchemaRequest{})
		_ = json.Unmarshal([]byte(response.GetSchema()), s.described)
	}
	return s.described
}

// MarkWriteOnly marks the write-only properties of the given types in [Session.Schemas].
func (s *Session) MarkWriteOnly(ctx context.Context, tokens []string) {
	described := s.describe(ctx)
	for _, token := range tokens {
		described.mark(s.Schemas.Of(token), described.Resources[token].InputProperties, map[string]bool{})
	}
}

// mark takes the types that it is inside of, as a type may contain itself.
func (p packageSchema) mark(object *evidence.Schema, properties map[string]describedProperty, inside map[string]bool) {
	for name, property := range properties {
		field := object.Properties().ByName[name]
		if field == nil {
			continue
		}
		field.WriteOnly = field.WriteOnly || strings.Contains(property.Description, writeOnlyNote)
		for element := property.element(); element != nil && field.Element != nil; element = property.element() {
			property, field = *element, field.Element
		}
		// Only the blocks that can lead to such a property would be worth building, and some schemas have very many.
		const deepest = 3
		if token, isObject := strings.CutPrefix(property.Ref, "#/types/"); isObject && !inside[token] && len(inside) < deepest {
			inside[token] = true
			p.mark(field, p.Types[token].Properties, inside)
			delete(inside, token)
		}
	}
}

func (p describedProperty) element() *describedProperty {
	if p.Items != nil {
		return p.Items
	}
	return p.AdditionalProperties
}
