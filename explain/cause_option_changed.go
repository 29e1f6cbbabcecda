package explain

import "github.com/diffexplain/diffexplain/internal/evidence"

// OptionChanged is a step that a resource option, or a decision of the engine, brings about.
// A provider sees only that a resource comes to it from another, so the other rules are the command's.
const OptionChanged Cause = "option-changed"

var optionChanged = unit{
	cause:   OptionChanged,
	phrases: phrases{ActionRun: "to keep it, run `{command}`"},
}

// movedHere tells of a DiffConfig on the behalf of a resource, which the call does not name.
func movedHere(setting evidence.Path, effect Effect) *finding {
	f := found(OptionChanged, "A resource's provider changed: it comes to this instance from one in which this setting differs.").refined("provider")
	if effect == EffectReplace {
		return f.also("That replaces the resource.").on(setting, effect).recurring(RecursNo)
	}
	return f.on(setting, EffectNone).recurring(RecursNo)
}
