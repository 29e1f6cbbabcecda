// Package fixing says what a fix does to a resource's inputs. Experiments try a fix with it, and the tests carry one
// out with it, so what is tested is what the user gets.
package fixing

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Values is a resource's inputs as the program gives them and as Pulumi has recorded them, and its state.
type Values struct{ Program, Recorded, State *evidence.Value }

// Edit is a fix, carried out. Make its edits with [evidence.Patch].
type Edit struct {
	// Inputs is what the user changes in the program, and IgnoreChanges what they add to that option.
	Inputs        []evidence.Edit
	IgnoreChanges []string
	// Restored is what the engine then puts back for that option, before Check.
	Restored []evidence.Edit
}

// CarryOut returns false for an action that does not edit inputs, and for an edit that Pulumi would refuse.
func CarryOut(action note.Action, paths []evidence.Path, values Values) (edit Edit, isPossible bool) {
	for _, path := range paths {
		switch action {
		case note.ActionRemove:
			edit.Inputs = append(edit.Inputs, evidence.Edit{Path: path})
		case note.ActionMatchState:
			edit.Inputs = append(edit.Inputs, evidence.Edit{Path: path, Value: values.State.At(path)})
		case note.ActionIgnoreChanges:
			if !canIgnore(path, values) {
				return Edit{}, false
			}
			edit.IgnoreChanges = append(edit.IgnoreChanges, path.String())
			if recorded := values.Recorded.At(path); !evidence.Equal(recorded, values.Program.At(path), nil) {
				edit.Restored = append(edit.Restored, evidence.Edit{Path: path, Value: recorded})
			}
		default:
			return Edit{}, false
		}
	}
	return edit, len(paths) > 0
}

// canIgnore is false where the engine fails the resource: for an element that the program or the recorded
// inputs lack, and for a path whose parent the program lacks although something is recorded there.
func canIgnore(path evidence.Path, values Values) bool {
	for length := 1; length <= len(path); length++ {
		step, isLast := path[length-1], length == len(path)
		inProgram, isRecorded := values.Program.At(path[:length]) != nil, values.Recorded.At(path[:length]) != nil
		if !step.IsKey() && (!inProgram || !isRecorded) {
			return false
		}
		if !isLast && isRecorded && !inProgram {
			return false
		}
	}
	return true
}
