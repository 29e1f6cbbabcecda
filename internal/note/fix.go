package note

// Fix is one thing that the user can do about a note, in a form that a program can carry out.
type Fix struct {
	Action Action `json:"action"`
	// Paths are Pulumi property paths. They are those of all like notes in the call, unless there are more than 12.
	Paths []string `json:"paths,omitempty"`
	// Command is one shell line that names the stack, for [ActionRun] and [ActionApply].
	Command string `json:"command,omitempty"`
	// Alias is the resource's old URN, for [ActionAddAlias].
	Alias string `json:"alias,omitempty"`
	// AliasParts is the same alias in a form that works on every stack. It is nil if the old parent is not known.
	AliasParts *AliasParts `json:"alias_parts,omitempty"`
	// Tried is set when an extra call has shown that the fix works.
	Tried bool `json:"tried,omitempty"`
	Risk  Risk `json:"risk,omitempty"`
	// Text is the fix in words. Hint is a sentence that many fixes share, so an output need give it only once.
	Text string `json:"text,omitempty"`
	Hint string `json:"hint,omitempty"`
}

// AliasParts has the old value of each part of a resource's URN that changed.
type AliasParts struct {
	Name string `json:"name,omitempty"`
	Type string `json:"type,omitempty"`
	// Parent is the old parent's URN, and NoParent is set if there was none.
	Parent   string `json:"parent,omitempty"`
	NoParent bool   `json:"no_parent,omitempty"`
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

	ActionDeleteBeforeReplace Action = "delete-before-replace"
)

// Risk is what a [Fix] can cost. It is empty for one that costs nothing.
type Risk string

// The risks.
const (
	RiskHidesChanges  Risk = "hides-changes"
	RiskReplaces      Risk = "replaces"
	RiskDeletes       Risk = "deletes"
	RiskAdoptsDrift   Risk = "adopts-drift"
	RiskDiscardsValue Risk = "discards-value"
	RiskTakesOver     Risk = "takes-over"
)
