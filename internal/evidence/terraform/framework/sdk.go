package framework

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/gofunc"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/protocol"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/tfschema"
)

// SDK describes the resources of a provider that speaks Terraform's protocol: the Plugin Framework, or a server of any make.
func SDK(shimmed pf.ShimProvider) func(terraformType string) tfschema.SDK {
	if _, isServer := shimmed.(*proto.Provider); isServer {
		return func(terraformType string) tfschema.SDK {
			return tfschema.SDK{Origin: evidence.Mapping, HidesSets: true, Refine: func(s *evidence.Schema) { refine(s, shimmed, terraformType) }}
		}
	}
	resources := sync.OnceValue(func() map[string]resource.Resource { return resourcesOf(shimmed) })
	return func(terraformType string) tfschema.SDK {
		return tfschema.SDK{Origin: evidence.Framework, Locate: func(hook evidence.Hook, names []string) *evidence.Source {
			if r := resources()[terraformType]; r != nil {
				return locate(r, hook, names)
			}
			return nil
		}}
	}
}

// refine makes no call to the Terraform provider: the bridge's server keeps the schema that it got.
func refine(schema *evidence.Schema, shimmed pf.ShimProvider, terraformType string) {
	server, err := shimmed.Server(context.Background())
	if err != nil {
		return
	}
	if own, err := server.GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{}); err == nil && own.ResourceSchemas[terraformType] != nil {
		protocol.Refine(schema, protocol.AttributeOf(own.ResourceSchemas[terraformType]))
	}
}

// resourcesOf returns none if the bridge no longer gives out the provider.
func resourcesOf(shimmed pf.ShimProvider) map[string]resource.Resource {
	holder, ok := shimmed.(interface{ FrameworkProvider() provider.Provider })
	if !ok {
		return nil
	}
	ctx := context.Background()
	byType := map[string]resource.Resource{}
	var own provider.MetadataResponse
	holder.FrameworkProvider().Metadata(ctx, provider.MetadataRequest{}, &own)
	for _, build := range holder.FrameworkProvider().Resources(ctx) {
		var metadata resource.MetadataResponse
		r := build()
		r.Metadata(ctx, resource.MetadataRequest{ProviderTypeName: own.TypeName}, &metadata)
		byType[metadata.TypeName] = r
	}
	return byType
}

// locate falls back on the resource's Schema method, which is where the Framework's own defaults and modifiers are chosen.
func locate(r resource.Resource, hook evidence.Hook, names []string) *evidence.Source {
	method := func(name string) *evidence.Source { return gofunc.Method(reflect.ValueOf(r), name) }
	var declared resource.SchemaResponse
	r.Schema(context.Background(), resource.SchemaRequest{}, &declared)
	attributes := attributesOn(reflect.ValueOf(declared.Schema), names)
	var exact *evidence.Source
	switch hook {
	case evidence.DefaultHook:
		for _, attribute := range attributes {
			exact = cmp.Or(implementation(gofunc.Field(attribute, "Default"), "Default"), exact)
		}
	case evidence.SuppressorHook, evidence.PlanHook:
		exact = modifierOf(attributes, method("ModifyPlan"))
	case evidence.UpgradeHook:
		exact = method("UpgradeState")
	case evidence.CreateHook:
		exact = method("Create")
	case evidence.UpdateHook:
		exact = method("Update")
	case evidence.ReadHook:
		exact = method("Read")
	default:
	}
	return cmp.Or(exact, gofunc.Nearest(cmp.Or(method("Schema"), method("Create"))))
}

// modifierOf names the innermost of the provider's own functions that can change the plan there. With several, which one did is not seen.
func modifierOf(attributes []reflect.Value, ofResource *evidence.Source) *evidence.Source {
	var candidates []*evidence.Source
	for _, attribute := range slices.Backward(attributes) {
		modifiers := gofunc.Field(attribute, "PlanModifiers")
		for i := 0; modifiers.Kind() == reflect.Slice && i < modifiers.Len(); i++ {
			candidates = append(candidates, implementation(modifiers.Index(i), "PlanModify"))
		}
	}
	candidates = slices.DeleteFunc(append(candidates, ofResource), func(source *evidence.Source) bool { return source == nil })
	if len(candidates) > 1 {
		return gofunc.Nearest(candidates[0])
	}
	return cmp.Or(candidates...)
}

// implementation finds the method that does an interface's work. The Framework has an interface for each type of value,
// and names that method after it, as in PlanModifyString.
func implementation(v reflect.Value, prefix string) *evidence.Source {
	for i := 0; v.Kind() == reflect.Interface && i < v.Type().NumMethod(); i++ {
		if name := v.Type().Method(i).Name; strings.HasPrefix(name, prefix) {
			return gofunc.Method(v, name)
		}
	}
	return nil
}

// attributesOn returns the attributes, blocks and nested objects on a path, from the top down. The Framework has a struct
// for each kind, and the interfaces that they share are internal, so this goes by the fields' names.
func attributesOn(parent reflect.Value, names []string) (attributes []reflect.Value) {
	for _, name := range names {
		var child reflect.Value
		for _, field := range []string{"Attributes", "Blocks"} {
			if children := gofunc.Field(parent, field); children.Kind() == reflect.Map && !child.IsValid() {
				child = children.MapIndex(reflect.ValueOf(name))
			}
		}
		if !child.IsValid() {
			break
		}
		parent = child.Elem()
		attributes = append(attributes, parent)
		if nested := gofunc.Field(parent, "NestedObject"); nested.IsValid() {
			parent, attributes = nested, append(attributes, nested)
		}
	}
	return attributes
}
