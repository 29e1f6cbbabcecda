package finding

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/note"
)

// withoutRepeats leaves one note for what a refresh's Diff, a preview and its update all found, and for the entries
// of a secret map that read alike once their keys are cut. It takes the notes of one resource, or those that have none.
func withoutRepeats(published []*Published) []*Published {
	type claim struct {
		path  string
		cause note.Cause
	}
	inUpdate := map[claim]bool{}
	for _, p := range published {
		if p.Operation == note.OperationUpdate {
			inUpdate[claim{p.Path, p.Cause}] = true
		}
	}

	type statement struct {
		claim
		operation        note.Operation
		effect           note.Effect
		detail, provider string
	}
	earlier := map[statement][]*Published{}
	return slices.DeleteFunc(published, func(p *Published) bool {
		said := statement{claim{p.Path, p.Cause}, p.Operation, p.Effect, p.Detail, p.Provider}
		isRetold := p.RPC == "Diff" && p.Operation == note.OperationRefresh && inUpdate[said.claim]
		if isRetold || slices.ContainsFunc(earlier[said], p.repeats) {
			return true
		}
		earlier[said] = append(earlier[said], p)
		return false
	})
}

// repeats takes an earlier note with the same path, cause and effect. That is usually about the same thing, in whatever
// words. Where two things can share a path, the two must also say the same.
func (p *Published) repeats(earlier *Published) bool {
	// An element that goes may have had the index of one that comes.
	isElement := strings.HasSuffix(p.Path, "]")
	isOfSameCall := p.Finding.Entry == earlier.Finding.Entry
	if p.URN == "" || isElement || isOfSameCall {
		return p.ownMessage() == earlier.ownMessage()
	}
	return true
}

// ownMessage leaves out what is said of the whole resource.
func (p *Published) ownMessage() string {
	return Join(slices.DeleteFunc(slices.Clone(p.Sentences), func(s Sentence) bool { return s.Code == AboutCaveat }))
}
