package explain

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// defaulted reports whether Check supplied the value as a default. The Plugin Framework bridge keeps no list of them.
func (d *diff) defaulted(l *lineage) bool {
	if l.checked.IsDefault() {
		return true
	}
	return l.program.IsNull() && !l.checked.IsNull() && !l.parent.checked.ListsDefaults() &&
		slices.ContainsFunc(l.traits().Defaults, func(source evidence.Default) bool { return !source.Terraform })
}

// currentDefault is the source that a new resource would get its value from.
type currentDefault struct {
	evidence.Default
	value *evidence.Value
	// known says that value, which may be null, is what a new resource would get.
	known bool
}

func (d *diff) todaysDefault(l *lineage) currentDefault {
	for _, source := range l.traits().Defaults {
		today := currentDefault{Default: source}
		switch {
		case source.Source == evidence.FromConfig:
			today.value = d.providerConfig.Field(source.Name)
			today.known = d.providerConfig != nil && (today.value.IsScalar() || today.value.IsNull())
		case source.Current != nil:
			value, known := source.Current()
			today.value, today.known = &value, known
		}
		if !today.known || !today.value.IsNull() {
			return today
		}
	}
	return currentDefault{known: len(l.traits().Defaults) > 0 && l.traits().Live()}
}

func environmentVariables(l *lineage) string {
	var names []string
	for _, source := range l.traits().Defaults {
		if source.Source == evidence.FromEnv {
			names = append(names, source.Name)
		}
	}
	return strings.Join(names, " or ")
}

func describe(today currentDefault, l *lineage) string {
	unset := ""
	if names := environmentVariables(l); names != "" && today.Source != evidence.FromEnv {
		unset = " (" + names + " is not set)"
	}
	switch today.Source {
	case evidence.FromEnv:
		if !today.known {
			return "the default from the environment variable " + environmentVariables(l) + ", or its fallback"
		}
		return "the default from the environment variable " + today.Name
	case evidence.FromConfig:
		return "the default from the provider's configuration key " + today.Name
	case evidence.FromSchema:
		return "the default in the provider's Terraform schema" + unset
	case evidence.FromBridge:
		return "the default that the Pulumi provider adds to the Terraform schema" + unset
	case evidence.FromAutoName:
		return "an automatic name"
	case evidence.FromFunction:
		return "the default that a function in the provider works out" + unset
	default:
		return "a default"
	}
}

// keptDefault finds a value that the SDKv2 bridge carried over from the old inputs in place of today's default.
func keptDefault(d *diff, l *lineage) *finding {
	if !l.checked.IsDefault() || !l.checked.IsScalar() || !l.traits().Live() || l.traits().Transform {
		return nil
	}
	today := d.todaysDefault(l)
	if !today.known || evidence.Alike(today.value, l.checked) {
		return nil
	}
	f := found(DefaultKept, "Your program leaves this unset, and Pulumi keeps the value that it recorded earlier.").refined(today.Source)
	switch first := l.traits().Defaults[0]; {
	case today.value.IsNull() && first.Source == evidence.FromEnv:
		f.also("Today there would be no default, as " + environmentVariables(l) + " is not set.")
	case today.value.IsNull() && first.Source == evidence.FromConfig:
		f.also("Today there would be no default, as the provider's configuration key " + first.Name + " is not set.")
	case today.value.IsNull():
		f.also("Today there would be no default.")
	default:
		f.also("Today " + describe(today, l) + " is another value, and Terraform would switch to it.")
	}
	if first := l.traits().Defaults[0]; first.Source == evidence.FromEnv || today.value.IsNull() {
		f.detail = first.Source
	}
	return f.recurring(RecursLikely).withFix("Set it in your program to the value that you want.", "")
}

func defaultFromCheck(d *diff, l *lineage) *finding {
	if !d.defaulted(l) || l.agrees() {
		return nil
	}
	today := d.todaysDefault(l)
	if today.Source == evidence.FromEnv && !today.known && len(l.traits().Defaults) > 1 {
		return d.appliedDefault(l, today).inferredIf(true)
	}
	return d.appliedDefault(l, today)
}

func (d *diff) appliedDefault(l *lineage, source currentDefault) *finding {
	f := found(DefaultApplied, "Your program leaves this unset, so it gets "+describe(source, l)+".").refined(source.Source).orIgnore()
	switch {
	case l.prior.IsNull() && l.old.IsNull():
		f.also("State has no value for it, so it seems to predate the property. Terraform would have refreshed first; Pulumi does not.")
		return f.recurring(RecursNo).withFix("Run `pulumi refresh` first, so that state gets the cloud's value.",
			"Add a state upgrader that fills in the default.")
	case l.prior.IsNull():
		return f.also("The provider did not store it last time.").recurring(RecursLikely).
			withFix("", "Have Create, Update and Read store it.")
	case d.edited(l):
		f.also("That differs from the value that the last up or refresh recorded.").recurring(RecursNo)
	default:
		f.also("State holds another value.")
	}
	return f.withFix("To keep the present value, set it in your program.", "")
}
