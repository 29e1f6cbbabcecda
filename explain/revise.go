package explain

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Revise brings the notes of one resource up to date, in place, for a caller that knows more than the provider's
// calls show and has changed their effects or fixes. It applies the rules of advice again and words Fix anew.
//
// shorten, unless nil, returns the part of a path that may be shown. Every path in the notes is cut by it.
func Revise(notes []Note, shorten func(path string) string) {
	if shorten != nil {
		redact(notes, shorten)
	}
	replaced := slices.ContainsFunc(notes, func(n Note) bool { return n.Effect == EffectReplace })
	edits := sync.OnceValue(func() *evidence.PathSet { return editedPaths(notes) })
	for i := range notes {
		note := &notes[i]
		if !isWordable(note) {
			continue
		}
		var offers []offer
		for j, fix := range *note.Fixes {
			holdsEdit := slices.ContainsFunc(fix.Paths, func(path string) bool { return edits().HasAtOrBelow(evidence.ParsePath(path)) })
			// Any other risk was judged with the schema at hand, and stands.
			offers = append(offers, offer{
				action: fix.Action, risk: fix.Risk, departs: fix.Action == ActionSet && note.Cause.has(wrapsDetail), holdsEdit: holdsEdit, given: &(*note.Fixes)[j],
			})
		}
		c := circumstancesOf(note, replaced)
		// The note does not show whether the user meant the value. A removal that was not first may not become first.
		c.meant = offers[0].action != ActionRemove
		var fixes []Fix
		for _, o := range advise(offers, c) {
			fix := *o.given
			fix.Risk = o.risk
			fixes = append(fixes, fix)
		}
		wasRisky := slices.ContainsFunc(*note.Fixes, func(fix Fix) bool { return fix.Action == ActionApply && fix.Risk == RiskReplaces })
		note.Fix, note.Fixes = "", unlessEmpty(fixes)
		if note.Fixes == nil && wasRisky && !replaced {
			note.Fix = restoringMayReplace
		}
	}
	wordFixes(notes)
}

// editedPaths is for a fix whose path was cut, and which may so have come to hold an edit.
func editedPaths(notes []Note) *evidence.PathSet {
	edits := &evidence.PathSet{}
	for i := range notes {
		note := &notes[i]
		if note.ownCause().has(isEdit) && note.Role == RoleRoot && note.Effect != EffectNone {
			edits.Add(evidence.ParsePath(note.Path))
		}
	}
	return edits
}

func unlessEmpty(fixes []Fix) *[]Fix {
	if len(fixes) == 0 {
		return nil
	}
	return &fixes
}

// redact cuts every path in one resource's notes. It leaves Fix to be worded again.
func redact(notes []Note, shorten func(string) string) {
	for i := range notes {
		note := &notes[i]
		if note.CausedByURN == "" {
			note.CausedBy = shorten(note.CausedBy)
		}
		if short := shorten(note.Path); short != note.Path {
			note.Path = short
			note.TFPath = ""
			note.Message = ofCutPath(note)
		}
		if note.Fixes != nil {
			note.Fix, note.Fixes = "", redactFixes(*note.Fixes, shorten)
		}
	}
}

// aboutHiddenPart opens a message that was worded for a longer path than its note shows.
const aboutHiddenPart = "What follows is about one entry inside this, whose key may be secret. "

func ofCutPath(note *Note) string {
	own := unitOf[note.ownCause()].whenCut
	_, rest, _ := strings.Cut(note.Message, ". ")
	switch {
	case strings.HasPrefix(note.Message, cmp.Or(own, aboutHiddenPart)) || strings.HasPrefix(note.Message, aboutHiddenPart):
		return note.Message
	case own != "" && note.Detail == "" && note.Role == RoleRoot:
		return strings.TrimSpace(own + " " + strings.TrimPrefix(rest, indexOfOld[1:]))
	default:
		return aboutHiddenPart + note.Message
	}
}

// redactFixes drops a fix that would, at a shorter path, remove or ignore more of the program than it was meant to.
func redactFixes(fixes []Fix, shorten func(string) string) *[]Fix {
	var kept []Fix
	for _, fix := range fixes {
		paths := make([]string, len(fix.Paths))
		for i, path := range fix.Paths {
			paths[i] = shorten(path)
		}
		isCut := !slices.Equal(paths, fix.Paths)
		if isCut && (fix.Action == ActionRemove || fix.Action == ActionIgnoreChanges) {
			continue
		}
		fix.Tried = fix.Tried && !isCut
		fix.Paths = slices.Compact(paths)
		kept = append(kept, fix)
	}
	return unlessEmpty(kept)
}
