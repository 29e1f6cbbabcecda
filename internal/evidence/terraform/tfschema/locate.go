package tfschema

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/gofunc"
)

// Locator finds the function that plays a part for an attribute of a resource. names are Terraform's, from the top down
// and without indexes. It may return nil.
type Locator func(hook evidence.Hook, names []string) *evidence.Source

// locating looks among the bridge's overrides before it asks Terraform's side, as the bridge does. Each answer is kept.
func locating(root *evidence.Schema, overrides *info.Resource, terraform Locator) func(evidence.Hook, evidence.Path) *evidence.Source {
	type question struct {
		hook evidence.Hook
		at   *evidence.Schema
	}
	var answers sync.Map
	return func(hook evidence.Hook, path evidence.Path) *evidence.Source {
		at, names := root, make([]string, 0, len(path))
		for _, step := range path {
			if at.Child(step) == nil {
				break
			}
			at = at.Child(step)
			if at.TerraformName != "" {
				names = append(names, at.TerraformName)
			}
		}
		answer, known := answers.Load(question{hook, at})
		if !known {
			answer, _ = answers.LoadOrStore(question{hook, at}, cmp.Or(inOverrides(overrides, hook, names), terraform(hook, names)))
		}
		source, _ := answer.(*evidence.Source)
		return source
	}
}

func inOverrides(resource *info.Resource, hook evidence.Hook, names []string) (source *evidence.Source) {
	field := &info.Schema{Fields: resource.Fields}
	for _, name := range names {
		field = cmp.Or(cmp.Or(field.Elem, field).Fields[name], &info.Schema{})
	}
	var functions []any
	byDefault := cmp.Or(field.Default, &info.Default{})
	switch hook {
	case evidence.DefaultHook:
		functions = []any{byDefault.ComputeDefault, byDefault.From}
	case evidence.CheckHook:
		functions = []any{resource.PreCheckCallback, field.Transform}
	case evidence.TransformHook:
		functions = []any{field.Transform}
	case evidence.UpgradeHook:
		functions = []any{resource.TransformFromState, resource.PreStateUpgradeHook}
	default:
	}
	for _, function := range functions {
		source = cmp.Or(source, gofunc.Of(reflect.ValueOf(function)))
	}
	return source
}

// own returns the first of the fields that holds a function of the provider's own.
func own(holder reflect.Value, fields ...string) (source *evidence.Source) {
	for _, field := range fields {
		source = cmp.Or(source, gofunc.Of(gofunc.Field(holder, field)))
	}
	return source
}

// SDKv2 describes the resources of an SDKv2 provider.
func SDKv2(provider shim.Provider) func(terraformType string) SDK {
	return func(terraformType string) SDK {
		return SDK{
			Origin: evidence.SDKv2,
			Refine: func(s *evidence.Schema) {
				resource := provider.ResourcesMap().Get(terraformType)
				s.CustomizesDiff, s.LacksImporter = mayCustomizeDiff(resource), resource.Importer() == nil
			},
			Locate: func(hook evidence.Hook, names []string) *evidence.Source {
				return inSDKv2(provider.ResourcesMap().Get(terraformType), hook, names)
			},
		}
	}
}

// mayCustomizeDiff is also true where the bridge does not show the SDK's resource.
func mayCustomizeDiff(resource shim.Resource) bool {
	customizer := gofunc.Field(gofunc.Field(reflect.ValueOf(resource), "tf"), "CustomizeDiff")
	return customizer.Kind() != reflect.Func || !customizer.IsNil()
}

func inSDKv2(resource shim.Resource, hook evidence.Hook, names []string) *evidence.Source {
	sdk := gofunc.Field(reflect.ValueOf(resource), "tf")
	operation := func(name string) *evidence.Source {
		return own(sdk, name+"Context", name+"WithoutTimeout", name)
	}
	// A suppressor, and a block's default, also act on all that is below them.
	ofAttribute := func(field string) (source *evidence.Source, isSet bool) {
		for _, attribute := range slices.Backward(attributesOn(resource, names)) {
			if function := functionOf(attribute, field); function.IsValid() {
				return gofunc.Of(function), true
			}
		}
		return nil, false
	}
	var exact *evidence.Source
	var isSet bool
	customizer := own(sdk, "CustomizeDiff")
	switch hook {
	case evidence.DefaultHook:
		exact, _ = ofAttribute("DefaultFunc")
	case evidence.StateFuncHook:
		exact, _ = ofAttribute("StateFunc")
	case evidence.SuppressorHook:
		exact, isSet = ofAttribute("DiffSuppressFunc")
		if !isSet {
			exact = gofunc.Nearest(customizer)
		}
	case evidence.PlanHook:
		exact = customizer
	case evidence.UpgradeHook:
		exact = upgraderOf(sdk)
	case evidence.CreateHook:
		exact = operation("Create")
	case evidence.UpdateHook:
		exact = operation("Update")
	case evidence.ReadHook:
		exact = operation("Read")
	default:
	}
	return cmp.Or(exact, gofunc.Nearest(cmp.Or(own(sdk, "SchemaFunc"), operation("Create"), operation("Read"))))
}

// upgraderOf names the latest. Which of several changed a value is not seen.
func upgraderOf(resource reflect.Value) *evidence.Source {
	upgraders := gofunc.Field(resource, "StateUpgraders")
	if upgraders.Kind() != reflect.Slice || upgraders.Len() == 0 {
		return own(resource, "MigrateState")
	}
	latest := own(upgraders.Index(upgraders.Len()-1), "Upgrade")
	if upgraders.Len() > 1 {
		return gofunc.Nearest(latest)
	}
	return latest
}

// attributesOn returns the attributes on a path from the top down, and the element of any that holds plain values.
func attributesOn(block shim.Resource, names []string) (attributes []shim.Schema) {
	if len(names) == 0 {
		return nil
	}
	attribute, found := block.Schema().GetOk(names[0])
	if !found {
		return nil
	}
	switch element := attribute.Elem().(type) {
	case shim.Resource:
		attributes = attributesOn(element, names[1:])
	case shim.Schema:
		attributes = []shim.Schema{element}
	}
	return append([]shim.Schema{attribute}, attributes...)
}

// functionOf looks through the shim, which exposes few of an SDKv2 attribute's functions. The result is the zero Value
// if the function is not set, or if the shim's layout has changed: notes then only lose a detail.
func functionOf(attribute shim.Schema, field string) reflect.Value {
	function := gofunc.Field(reflect.ValueOf(attribute), "tf", field)
	if function.Kind() == reflect.Func && !function.IsNil() {
		return function
	}
	return reflect.Value{}
}
