package explain

// InputVolatile is an input to which two runs of the program gave two values.
// A provider serves one run, so its rule is the command's.
const InputVolatile Cause = "input-volatile"

var inputVolatile = unit{
	cause: InputVolatile,
	phrases: phrases{
		ActionMatchState: "give {paths} a value that stays the same, such as the one that state has (`pulumi stack export` shows that, under outputs)",
	},
}
