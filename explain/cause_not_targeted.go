package explain

// NotTargeted is an edit that --target or --exclude leaves out.
// No provider is called about it, so its rule is the command's.
const NotTargeted Cause = "not-targeted"

var notTargeted = unit{cause: NotTargeted}
