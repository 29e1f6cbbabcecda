package explain

// ReplaceOnChanges is an update that the replaceOnChanges option makes a replacement.
// Only the engine knows of it, so its rule is the command's.
const ReplaceOnChanges Cause = "replace-on-changes"

var replaceOnChanges = unit{
	cause:  ReplaceOnChanges,
	traits: follows | wrapsDetail,
}
