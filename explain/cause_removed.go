package explain

// Removed is a delete that is no rename.
// A provider is not told why it deletes, so its rule is the command's.
const Removed Cause = "removed"

var removed = unit{cause: Removed}
