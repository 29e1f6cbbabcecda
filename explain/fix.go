package explain

// Fix is one thing that the user can do about a note, in a form that a program can carry out.
type Fix struct {
	Action Action `json:"action"`
	// Paths are Pulumi property paths. They are those of all like notes in the call, unless there are more than 12.
	Paths []string `json:"paths,omitempty"`
	// Command is one shell line, for [ActionRun].
	Command string `json:"command,omitempty"`
	// Alias is the resource's old URN, for [ActionAddAlias].
	Alias string `json:"alias,omitempty"`
	// Tried is set when an extra call has shown that the fix works.
	Tried bool `json:"tried,omitempty"`
	Risk  Risk `json:"risk,omitempty"`
}

// Action is what a [Fix] does.
type Action string

// The actions.
const (
	ActionRemove        Action = "remove"         // take each path out of the program
	ActionMatchState    Action = "match-state"    // copy state's output at each path into the program
	ActionSet           Action = "set"            // give each path a value that only the user knows
	ActionIgnoreChanges Action = "ignore-changes" // add the paths to the resource's ignoreChanges
	ActionAddAlias      Action = "add-alias"      // add the old URN to the resource's aliases
	ActionRun           Action = "run"            // run the command
	ActionApply         Action = "apply"          // run pulumi up
	ActionReplace       Action = "replace"        // only in old reports; do not carry it out, as it can delete the new object
)

// Risk is what a [Fix] can cost. It is empty for one that costs nothing.
type Risk string

// The risks.
const (
	RiskHidesChanges Risk = "hides-changes" // later changes to the paths go unseen
	RiskReplaces     Risk = "replaces"      // the resource may be deleted and made anew
	RiskDeletes      Risk = "deletes"       // something that only the cloud has is removed
	RiskTakesOver    Risk = "takes-over"    // a wrong alias gives the new resource another resource's object and data
)
