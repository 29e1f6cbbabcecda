package middleware

import (
	"slices"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
)

// The wrap sees one call about one resource. It does not see the stack's other resources, their options, or which
// maps the program made secret. The command sees those, so it gets the notes as they are. Everyone else gets them
// through this file.

const (
	mayBeAnotherResource = "Another resource of the stack may have set this. If so, changing it here would undo that."
	checkBeforeRestoring = "Check that no other resource sets this before you run `pulumi up`, which removes it."
	keysAreHidden        = "`PULUMI_DIFF_EXPLAIN=keys` shows map keys."
)

// withCautions returns the notes of one call with what the wrap cannot rule out about undoing a change.
func withCautions(notes []explain.Note, schema *evidence.Schema) []explain.Note {
	if !slices.ContainsFunc(notes, mayBeShared) {
		return notes
	}
	notes = slices.Clone(notes)
	for i := range notes {
		note := &notes[i]
		if mayBeShared(*note) {
			note.Message += " " + mayBeAnotherResource
		}
		if !offersRestore(*note) {
			continue
		}
		if note.Operation == explain.OperationRefresh {
			note.Message = evidence.OptionMayReplace.After(note.Message)
		}
		// The plan that would tell comes only after Read has answered.
		if note.RPC == "Read" && schema.Is().CustomizesDiff {
			note.Fixes = withRiskOfReplacing(*note.Fixes)
		}
	}
	explain.Revise(notes, nil)
	for i := range notes {
		if note := &notes[i]; leadsWithDeletion(*note) {
			note.Fix, note.Fixes = checkBeforeRestoring, nil
		}
	}
	return notes
}

func mayBeShared(note explain.Note) bool {
	isDrift := note.Cause == explain.Drift && note.Path != "" && note.Role == explain.RoleRoot && !note.Standing
	return isDrift || offersRestore(note)
}

// offersRestore reports whether a note advises `pulumi up` against a value that the cloud has.
func offersRestore(note explain.Note) bool {
	isAboutTheCloud := slices.Contains([]explain.Cause{explain.Drift, explain.StateExtra, explain.StateDiffers, explain.StateOmitted}, note.Cause)
	return isAboutTheCloud && note.Fixes != nil && slices.ContainsFunc(*note.Fixes, func(fix explain.Fix) bool { return fix.Action == explain.ActionApply })
}

func leadsWithDeletion(note explain.Note) bool {
	return offersRestore(note) && (*note.Fixes)[0].Risk == explain.RiskDeletes
}

func withRiskOfReplacing(fixes []explain.Fix) *[]explain.Fix {
	fixes = slices.Clone(fixes)
	for i := range fixes {
		if fixes[i].Action == explain.ActionApply {
			fixes[i].Risk = explain.RiskReplaces
		}
	}
	return &fixes
}

// withoutKeys returns the notes of one call with every path cut at its first map key. Without a schema any nested
// name may be one. Notes that then say the same are given once. outlines is empty, or has one for each note.
func withoutKeys(notes []explain.Note, outlines []evidence.Outline, schema *evidence.Schema) ([]explain.Note, []evidence.Outline) {
	cut := secrets.View{Marks: &secrets.Marks{}, Schema: schema, Doubt: true}.CutText
	hasKey := func(note explain.Note) bool {
		return cut(note.Path) != note.Path || cut(note.CausedBy) != note.CausedBy
	}
	if !slices.ContainsFunc(notes, hasKey) {
		return notes, outlines
	}
	revised := slices.Clone(notes)
	explain.Revise(revised, cut)

	var keptNotes []explain.Note
	var keptOutlines []evidence.Outline
	seen := map[explain.Note]bool{}
	for i, note := range revised {
		if note.Path != notes[i].Path {
			note.TFPath = schema.TerraformPath(evidence.ParsePath(note.Path))
			note.Message += " " + keysAreHidden
		}
		// Fix has the fixes in words, and the pointer would tell equal lists apart.
		words := note
		words.Fixes = nil
		if seen[words] {
			continue
		}
		seen[words] = true
		keptNotes = append(keptNotes, note)
		if len(outlines) > 0 {
			keptOutlines = append(keptOutlines, outlines[i])
		}
	}
	return keptNotes, keptOutlines
}
