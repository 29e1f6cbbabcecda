package explain

import "github.com/diffexplain/diffexplain/internal/note"

// Fix is one thing that the user can do about a note, in a form that a program can carry out.
type Fix = note.Fix

// AliasParts has the old value of each part of a resource's URN that changed.
type AliasParts = note.AliasParts

// Action is what a [Fix] does.
type Action = note.Action

// The actions.
const (
	ActionRemove        = note.ActionRemove        // take each path out of the program
	ActionMatchState    = note.ActionMatchState    // copy state's output at each path into the program
	ActionSet           = note.ActionSet           // give each path a value that only the user knows
	ActionIgnoreChanges = note.ActionIgnoreChanges // add the paths to the resource's ignoreChanges
	ActionAddAlias      = note.ActionAddAlias      // add the old URN to the resource's aliases
	ActionRun           = note.ActionRun           // run the command
	ActionApply         = note.ActionApply         // run the command, which is a pulumi up
	ActionReplace       = note.ActionReplace       // only in old reports; do not carry it out, as it can delete the new object

	ActionDeleteBeforeReplace = note.ActionDeleteBeforeReplace // set that resource option
)

// Risk is what a [Fix] can cost. It is empty for one that costs nothing.
type Risk = note.Risk

// The risks.
const (
	RiskHidesChanges  = note.RiskHidesChanges  // later changes to the paths go unseen
	RiskReplaces      = note.RiskReplaces      // the resource may be deleted and made anew
	RiskDeletes       = note.RiskDeletes       // something that only the cloud has is removed
	RiskAdoptsDrift   = note.RiskAdoptsDrift   // a change from outside Pulumi becomes part of the program
	RiskDiscardsValue = note.RiskDiscardsValue // a value that the user meant is taken out or changed
	RiskTakesOver     = note.RiskTakesOver     // a wrong alias gives the new resource another resource's object and data
)
