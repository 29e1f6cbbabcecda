package provider

import (
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// currentDefault is the source that a new resource would get its value from.
type currentDefault struct {
	evidence.Default
	value *evidence.Value
	// known says that value, which may be null, is what a new resource would get.
	known bool
}

// todaysDefault goes through the sources in the order in which the bridge tries them.
func todaysDefault(c *call, traits *evidence.Traits) currentDefault {
	for _, source := range traits.Defaults {
		today := currentDefault{Default: source}
		switch {
		case source.Source == evidence.FromConfig:
			today.value = c.providerConfig.Field(source.Name)
			today.known = c.providerConfig != nil && (today.value.IsScalar() || today.value.IsNull())
		case source.Current != nil:
			value, known := source.Current()
			today.value, today.known = &value, known
		}
		if !today.known || !today.value.IsNull() {
			return today
		}
	}
	return currentDefault{known: len(traits.Defaults) > 0 && traits.Live()}
}

func environmentVariables(traits *evidence.Traits) string {
	var names []string
	for _, source := range traits.Defaults {
		if source.Source == evidence.FromEnv {
			names = append(names, source.Name)
		}
	}
	return strings.Join(names, " or ")
}

func (today currentDefault) describe(traits *evidence.Traits) string {
	unset := ""
	if names := environmentVariables(traits); names != "" && today.Source != evidence.FromEnv {
		unset = " (" + names + " is not set)"
	}
	switch today.Source {
	case evidence.FromEnv:
		if !today.known {
			return "the default from the environment variable " + environmentVariables(traits) + ", or its fallback"
		}
		return "the default from the environment variable " + today.Name
	case evidence.FromConfig:
		return "the default from the provider setting " + today.Name
	case evidence.FromSchema:
		return "the provider's default" + unset
	case evidence.FromBridge:
		return "the Pulumi provider's default" + unset
	case evidence.FromAutoName:
		return "an automatic name"
	case evidence.FromFunction:
		return "a default that the provider computes" + unset
	default:
		return "a default"
	}
}

// outdatedDefault reports whether a value that the SDKv2 bridge lists as a default is known not to be today's.
// Under a Transform the two cannot be compared.
func outdatedDefault(c *call, v *evidence.Value, traits *evidence.Traits) (today currentDefault, outdated bool) {
	if !v.IsDefault() || !v.IsScalar() || !traits.Live() || traits.Transform {
		return today, false
	}
	today = todaysDefault(c, traits)
	return today, today.known && !evidence.Alike(today.value, v)
}

// What to say of a default on a whole block.
const (
	blockDefault     = "The bridge applies default blocks, although Terraform does not."
	dropBlockDefault = "Remove the default from the block."
)
