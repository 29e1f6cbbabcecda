package note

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
	ActionRemove        Action = "remove"
	ActionMatchState    Action = "match-state"
	ActionSet           Action = "set"
	ActionIgnoreChanges Action = "ignore-changes"
	ActionAddAlias      Action = "add-alias"
	ActionRun           Action = "run"
	ActionApply         Action = "apply"
	ActionReplace       Action = "replace"
)

// Risk is what a [Fix] can cost. It is empty for one that costs nothing.
type Risk string

// The risks.
const (
	RiskHidesChanges Risk = "hides-changes"
	RiskReplaces     Risk = "replaces"
	RiskDeletes      Risk = "deletes"
	RiskAdoptsDrift  Risk = "adopts-drift"
	RiskTakesOver    Risk = "takes-over"
)
