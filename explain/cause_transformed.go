package explain

// Transformed is an input that a resource transform set, and not the resource's own arguments.
// Transforms run before any provider is called, so its rule is the command's.
const Transformed Cause = "transformed"

var transformed = unit{cause: Transformed, traits: isEdit}
