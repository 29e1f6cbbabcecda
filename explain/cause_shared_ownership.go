package explain

// SharedOwnership is a property that another resource of the stack sets.
// A provider sees one resource at a time, so its rule is the command's.
const SharedOwnership Cause = "shared-ownership"

var sharedOwnership = unit{
	cause:   SharedOwnership,
	traits:  mayBeOutside,
	phrases: phrases{ActionIgnoreChanges: "to end the fight and leave it to the other resource, use ignoreChanges{paths}"},
}
