package explain

// DependencyChanged is an input that changes because the resource that it comes from does.
// Only the engine knows of it, so its rule is the command's.
const DependencyChanged Cause = "dependency-changed"

var dependencyChanged = unit{
	cause:  DependencyChanged,
	traits: follows,
}
