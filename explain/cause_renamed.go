package explain

// Renamed is a delete and a create that look like one resource.
// Only the engine knows of both, so its rule is the command's.
const Renamed Cause = "renamed"

var renamed = unit{cause: Renamed}
