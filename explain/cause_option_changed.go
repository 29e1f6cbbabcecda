package explain

// OptionChanged is a step that a resource option, or a decision of the engine, brings about.
// Only the engine knows of it, so its rule is the command's.
const OptionChanged Cause = "option-changed"

var optionChanged = unit{
	cause:   OptionChanged,
	phrases: phrases{ActionRun: "to keep it, run `{command}`"},
}
