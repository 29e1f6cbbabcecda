package tfschema

import (
	"os"
	"strconv"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// defaults lists an attribute's sources in the order in which the bridge tries them.
func (b builder) defaults(attribute shim.Schema, override *info.Default) []evidence.Default {
	sources := b.bridgeDefaults(attribute, override)
	switch {
	case b.origin == evidence.Mapping || !attribute.HasDefault():
		return sources
	case b.origin == evidence.Framework:
		return append(sources, evidence.Default{Source: evidence.FromSchema, Terraform: true})
	case attribute.Default() != nil:
		return append(sources, evidence.Default{Source: evidence.FromSchema, Terraform: true, Current: constant(attribute.Default())})
	}
	return append(sources, evidence.Default{Source: evidence.FromFunction, Terraform: true, Current: func() (evidence.Value, bool) {
		// A function that answers differently each time has no "today's value" to compare with.
		first, err := attribute.DefaultValue()
		second, _ := attribute.DefaultValue()
		a, b := evidence.FromGo(first), evidence.FromGo(second)
		return a, err == nil && evidence.Equal(&a, &b, nil)
	}})
}

func (b builder) bridgeDefaults(attribute shim.Schema, override *info.Default) []evidence.Default {
	if override == nil {
		return nil
	}
	var sources []evidence.Default
	for _, name := range override.EnvVars {
		source := evidence.Default{Source: evidence.FromEnv, Name: name}
		// A mapping is read in another process, whose environment says nothing about the provider's.
		if b.origin != evidence.Mapping {
			source.Current = func() (evidence.Value, bool) { return fromEnvironment(name, attribute.Type()), true }
		}
		sources = append(sources, source)
	}
	switch {
	case len(sources) == 0 && override.Config != "":
		return []evidence.Default{{Source: evidence.FromConfig, Name: override.Config}}
	case override.Value != nil:
		return append(sources, evidence.Default{Source: evidence.FromBridge, Current: constant(override.Value)})
	case len(sources) > 0:
		return sources
	case override.AutoNamed:
		return []evidence.Default{{Source: evidence.FromAutoName}}
	case override.ComputeDefault != nil || override.From != nil:
		return []evidence.Default{{Source: evidence.FromFunction}}
	default:
		// A mapping leaves out Default.Config, so what remains of it has no source.
		return []evidence.Default{{}}
	}
}

func constant(value any) func() (evidence.Value, bool) {
	v := evidence.FromGo(value)
	return func() (evidence.Value, bool) { return v, v.IsScalar() }
}

func fromEnvironment(name string, wanted shim.ValueType) evidence.Value {
	text := os.Getenv(name)
	if text == "" {
		return evidence.Value{}
	}
	// The bridge reads integers in any base.
	if n, err := strconv.ParseInt(text, 0, 0); err == nil && wanted == shim.TypeInt {
		return evidence.FromGo(n)
	}
	return evidence.NewString(text)
}
