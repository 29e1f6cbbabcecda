// Package tfschema turns the bridge's view of a Terraform schema into an [evidence.Schema].
package tfschema

import (
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

// SDK is what serves a resource, and what it knows that the bridge's view does not.
type SDK struct {
	Origin evidence.Origin
	// HidesSets is set where the bridge's lists may be sets.
	HidesSets bool
	// Refine, if set, completes the resource's schema.
	Refine func(*evidence.Schema)
	// Locate is nil if the resource's code is in another process.
	Locate Locator
}

// Source returns a function that finds a resource's schema by its Pulumi type token. Nothing is read until
// it is asked for.
func Source(provider *info.Provider, sdkOf func(terraformType string) SDK) func(string) *evidence.Schema {
	schemas := sync.OnceValue(func() map[string]func() *evidence.Schema {
		byToken := make(map[string]func() *evidence.Schema, len(provider.Resources))
		for name, resource := range provider.Resources {
			if resource == nil {
				continue
			}
			byToken[string(resource.Tok)] = sync.OnceValue(func() *evidence.Schema {
				found, ok := provider.P.ResourcesMap().GetOk(name)
				if !ok {
					return nil
				}
				sdk := sdkOf(name)
				schema := builder{origin: sdk.Origin, hidesSets: sdk.HidesSets}.object(found.Schema, resource.Fields)
				schema.TerraformName = name
				if sdk.Refine != nil {
					sdk.Refine(schema)
				}
				if sdk.Locate != nil {
					schema.Locate = locating(schema, resource, pastAdapters(sdk.Locate, others(provider, name, sdkOf)))
				}
				return schema
			})
		}
		return byToken
	})
	config := sync.OnceValue(func() *evidence.Schema {
		return builder{origin: evidence.Mapping}.object(provider.P.Schema, provider.Config)
	})
	return func(token string) *evidence.Schema {
		if strings.HasPrefix(token, urns.ProviderPrefix) {
			return config()
		}
		if build := schemas()[token]; build != nil {
			return build()
		}
		return nil
	}
}

// Types returns a function that lists a provider's resource types, by token.
func Types(provider *info.Provider) func() []evidence.ResourceType {
	return func() (types []evidence.ResourceType) {
		for name, resource := range provider.Resources {
			if found, ok := provider.P.ResourcesMap().GetOk(name); ok && resource != nil {
				types = append(types, evidence.ResourceType{Token: string(resource.Tok), StateVersion: found.SchemaVersion()})
			}
		}
		slices.SortFunc(types, func(a, b evidence.ResourceType) int { return strings.Compare(a.Token, b.Token) })
		return types
	}
}

type builder struct {
	origin evidence.Origin
	// suppressed is set below a DiffSuppressFunc, which also sees the changes of everything under it.
	suppressed bool
	hidesSets  bool
}

func (b builder) object(attributes func() shim.SchemaMap, overrides map[string]*info.Schema) *evidence.Schema {
	return &evidence.Schema{
		Traits: evidence.Traits{Type: evidence.ObjectType, Origin: b.origin, Suppressor: b.suppressed},
		Fields: sync.OnceValue(func() *evidence.Fields {
			fields := &evidence.Fields{ByName: map[string]*evidence.Schema{}, ByTerraform: map[string]*evidence.Schema{}}
			siblings := attributes()
			siblings.Range(func(name string, attribute shim.Schema) bool {
				field := b.attribute(attribute, overrides[name])
				field.TerraformName = name
				field.Name = tfbridge.TerraformToPulumiNameV2(name, siblings, overrides)
				fields.All = append(fields.All, field)
				fields.ByName[field.Name] = field
				fields.ByTerraform[name] = field
				return true
			})
			slices.SortFunc(fields.All, func(a, b *evidence.Schema) int { return strings.Compare(a.Name, b.Name) })
			return fields
		}),
	}
}

func (b builder) attribute(attribute shim.Schema, override *info.Schema) *evidence.Schema {
	if override == nil {
		override = &info.Schema{}
	}
	if b.origin == evidence.SDKv2 && functionOf(attribute, "DiffSuppressFunc").IsValid() {
		b.suppressed = true
	}
	s := b.shape(attribute, override)
	s.Origin = b.origin
	s.Required = attribute.Required()
	s.Optional = attribute.Optional()
	s.Computed = attribute.Computed()
	s.Deprecated = attribute.Deprecated() != ""
	s.ForceNew = s.ForceNew || attribute.ForceNew()
	isMadeSecret := override.Secret != nil && *override.Secret
	s.Sensitive = s.Sensitive || attribute.Sensitive() || isMadeSecret
	s.Suppressor = s.Suppressor || b.suppressed
	s.Transform = s.Transform || override.Transform != nil
	s.Defaults = b.defaults(attribute, override.Default)
	s.WriteOnly = s.Live() && attribute.WriteOnly()
	// The Plugin Framework's shim panics when asked for these.
	if b.origin == evidence.SDKv2 {
		s.StateFunc = s.StateFunc || attribute.StateFunc() != nil
		s.Excludes = slices.Concat(attribute.ConflictsWith(), attribute.ExactlyOneOf())
	}
	return s
}

var types = map[shim.ValueType]evidence.Type{
	shim.TypeBool: evidence.BoolType, shim.TypeInt: evidence.IntType, shim.TypeFloat: evidence.FloatType,
	shim.TypeString: evidence.StringType, shim.TypeList: evidence.ListType, shim.TypeSet: evidence.SetType,
	shim.TypeMap: evidence.MapType,
}

// shape builds an attribute's type. The shim spells a single object as a map whose element is a resource.
func (b builder) shape(attribute shim.Schema, override *info.Schema) *evidence.Schema {
	s := &evidence.Schema{Traits: evidence.Traits{Type: types[attribute.Type()]}}
	if s.Type != evidence.ListType && s.Type != evidence.SetType && s.Type != evidence.MapType {
		return s
	}
	s.MayBeSet = b.hidesSets && s.Type == evidence.ListType
	switch element := attribute.Elem().(type) {
	case shim.Resource:
		if s.Type == evidence.MapType && b.origin != evidence.SDKv2 {
			return b.object(element.Schema, override.Fields)
		}
		var fields map[string]*info.Schema
		if override.Elem != nil {
			fields = override.Elem.Fields
		}
		if s.Type != evidence.MapType {
			s.Element = b.object(element.Schema, fields)
		}
	case shim.Schema:
		s.Element = b.attribute(element, override.Elem)
	}
	if s.Element == nil {
		s.Element = &evidence.Schema{Traits: evidence.Traits{Origin: b.origin, Suppressor: b.suppressed}}
		if b.origin == evidence.SDKv2 {
			s.Element.Type = evidence.StringType
		}
	}
	if !tfbridge.IsMaxItemsOne(attribute, override) {
		return s
	}
	s.Element.Wrappers++
	s.Element.WrappedInSet = s.Element.WrappedInSet || s.Type == evidence.SetType
	return s.Element
}
