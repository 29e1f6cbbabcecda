// Package sdkv2 records the plans of an SDKv2 provider, by decorating the bridge's shim of it.
package sdkv2

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/rawstate"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Decorate returns a provider that records into each call's [evidence.Recorder]. It returns the bridge's own
// configs, states and diffs, because the bridge asserts their concrete types.
//
// It reports false, and returns inner, for a provider without raw state support, such as SDKv1. Adding or
// hiding that interface would change how the bridge decodes state.
func Decorate(inner shim.Provider) (shim.Provider, bool) {
	withRawState, ok := inner.(shim.ProviderWithRawStateSupport)
	if !ok {
		return inner, false
	}
	return decorator{withRawState}, true
}

type decorator struct {
	shim.ProviderWithRawStateSupport
}

func (d decorator) NewResourceConfig(ctx context.Context, object map[string]any) shim.ResourceConfig {
	if recorder := evidence.FromContext(ctx); recorder != nil {
		recorder.Config = object
	}
	return d.ProviderWithRawStateSupport.NewResourceConfig(ctx, object)
}

func (d decorator) UpgradeState(ctx context.Context, t string, raw rawstate.RawState, meta map[string]any) (state shim.InstanceState, err error) {
	evidence.FromContext(ctx).Stage("terraform upgrade state", func() bool {
		state, err = d.ProviderWithRawStateSupport.UpgradeState(ctx, t, raw, meta)
		return err != nil
	})
	return state, err
}

func (d decorator) Diff(ctx context.Context, t string, state shim.InstanceState, config shim.ResourceConfig, options shim.DiffOptions) (diff shim.InstanceDiff, err error) {
	recorder := evidence.FromContext(ctx)
	recorder.Stage("terraform plan", func() bool {
		diff, err = d.ProviderWithRawStateSupport.Diff(ctx, t, state, config, options)
		return err != nil
	})
	if recorder != nil && err == nil {
		recorder.Plan = func(schema *evidence.Schema) *evidence.Plan { return planOf(diff, recorder.Config, schema) }
	}
	return diff, err
}

func (d decorator) Apply(ctx context.Context, t string, state shim.InstanceState, diff shim.InstanceDiff) (applied shim.InstanceState, err error) {
	evidence.FromContext(ctx).Stage("terraform apply", func() bool {
		applied, err = d.ProviderWithRawStateSupport.Apply(ctx, t, state, diff)
		return err != nil
	})
	return applied, err
}

func (d decorator) Refresh(ctx context.Context, t string, state shim.InstanceState, config shim.ResourceConfig) (read shim.InstanceState, err error) {
	recorder := evidence.FromContext(ctx)
	recorder.Stage("terraform read", func() bool {
		read, err = d.ProviderWithRawStateSupport.Refresh(ctx, t, state, config)
		return err != nil
	})
	if recorder != nil {
		recorder.Plan = func(schema *evidence.Schema) *evidence.Plan {
			if prior := valueOf(state, schema); prior != nil {
				return &evidence.Plan{Prior: prior}
			}
			return nil
		}
	}
	return read, err
}

// planOf returns nil if the diff is not built as expected.
func planOf(diff shim.InstanceDiff, config map[string]any, schema *evidence.Schema) *evidence.Plan {
	flat, ok := diff.(interface {
		Attributes() map[string]shim.ResourceAttrDiff
	})
	if !ok || config == nil {
		return nil
	}
	prior, priorErr := diff.PriorState()
	planned, plannedErr := diff.ProposedState(nil, nil)
	if priorErr != nil || plannedErr != nil {
		return nil
	}
	configured := schema.InPulumiShape(evidence.FromGo(config))
	plan := &evidence.Plan{Config: &configured, Prior: valueOf(prior, schema), Planned: valueOf(planned, schema)}
	if plan.Prior == nil || plan.Planned == nil {
		return nil
	}
	if diff.RequiresNew() {
		attributes := flat.Attributes()
		for _, key := range slices.Sorted(maps.Keys(attributes)) {
			if path := schema.PulumiPath(strings.Split(key, ".")); attributes[key].RequiresNew && len(path) > 0 {
				plan.Replaces = append(plan.Replaces, path)
			}
		}
	}
	return plan
}

// valueOf reads a state's cty value. The bridge's public wrapper cannot tell unknown from known, but its
// type is defined as a cty.Value and so converts to one.
func valueOf(state shim.InstanceState, schema *evidence.Schema) *evidence.Value {
	typed, ok := state.(shim.InstanceStateWithTypedValue)
	if !ok {
		return nil
	}
	wrapper := reflect.ValueOf(typed.Value())
	target := reflect.TypeFor[cty.Value]()
	if !wrapper.IsValid() || !wrapper.CanConvert(target) {
		return nil
	}
	value, _ := reflect.TypeAssert[cty.Value](wrapper.Convert(target))
	converted := schema.InPulumiShape(fromCty(value))
	return &converted
}

func fromCty(v cty.Value) evidence.Value {
	v, _ = v.Unmark()
	kind := v.Type()
	switch {
	case !v.IsKnown():
		return evidence.NewUnknown()
	case v.IsNull():
		return evidence.Value{}
	case kind == cty.String:
		return evidence.NewString(v.AsString())
	case kind == cty.Bool:
		return evidence.NewBool(v.True())
	case kind == cty.Number:
		return evidence.NewBigNumber(v.AsBigFloat())
	case kind.IsObjectType():
		fields := make([]evidence.Value, 0, len(kind.AttributeTypes()))
		for name := range kind.AttributeTypes() {
			fields = append(fields, fromCty(v.GetAttr(name)).Named(name))
		}
		return evidence.NewObject(fields)
	}
	var children []evidence.Value
	for elements := v.ElementIterator(); elements.Next(); {
		key, element := elements.Element()
		children = append(children, fromCty(element))
		if v.Type().IsMapType() {
			children[len(children)-1] = children[len(children)-1].Named(key.AsString())
		}
	}
	if v.Type().IsMapType() {
		return evidence.NewObject(children)
	}
	return evidence.NewList(children)
}
