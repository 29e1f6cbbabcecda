package finding

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// mostPaths is how many paths of like notes a fix takes together. Past it each note's fix has its own path alone,
// which keeps a report linear in its notes.
const mostPaths = 12

const tooManyToGuess = "Too many properties differ to suggest a fix that is not tested. `pulumi-diff-explain run --prove` tests one."

// shareAndWordFixes gives each group of like notes in one resource their fixes together, and words those.
func shareAndWordFixes(published []*Published) {
	withFixes := slices.DeleteFunc(slices.Clone(published), func(p *Published) bool { return p.Fixes == nil })
	type likeness struct {
		Likeness
		isUnsaved bool
	}
	likenessOf := func(p *Published) likeness {
		own := p.Note
		own.Message = p.ownMessage()
		return likeness{LikenessOf(own), p.Finding.Circumstances.IsUnsaved}
	}
	for _, group := range groupBy(withFixes, likenessOf) {
		dropLargeGuesses(group)
		if group[0].Fixes != nil {
			shareFixes(group)
		}
	}
}

func shareFixes(group []*Published) {
	f, fixes := group[0].Finding, slices.Clone(*group[0].Fixes)
	hasFewPaths := true
	for i := range fixes {
		fixes[i].Paths = pathsOf(group, i)
		fixes[i].Text, fixes[i].Hint = textOf(f, fixes[i], nil), hintFor(f, fixes[i])
		hasFewPaths = hasFewPaths && len(fixes[i].Paths) <= mostPaths
	}
	paragraph := paragraphOf(fixes)
	for _, member := range group {
		member.Fix = paragraph
		if hasFewPaths {
			member.Fixes = &fixes
			continue
		}
		for i, fix := range fixes {
			(*member.Fixes)[i].Text, (*member.Fixes)[i].Hint = fix.Text, fix.Hint
		}
	}
}

// dropLargeGuesses takes from like notes each untested fix that edits many properties. One of those edits may well fail
// validation. The same field of many elements is one property.
func dropLargeGuesses(group []*Published) {
	for i, fix := range slices.Backward(*group[0].Fixes) {
		properties := map[string]bool{}
		for _, path := range pathsOf(group, i) {
			properties[evidence.ParsePath(path).WithoutIndexes().String()] = true
		}
		if fix.Tried || len(properties) <= mostPaths {
			continue
		}
		for _, member := range group {
			*member.Fixes = slices.Delete(slices.Clone(*member.Fixes), i, i+1)
		}
	}
	if !isFitToGive(group[0].Finding, *group[0].Fixes) {
		for _, member := range group {
			member.Fixes, member.Fix = nil, tooManyToGuess
		}
	}
}

// isFitToGive reports whether what is left of a finding's fixes still keeps the rules of advice.
func isFitToGive(f *Finding, left []note.Fix) bool {
	if len(left) == 0 {
		return false
	}
	first := Offer{Action: left[0].Action, Risk: left[0].Risk, Tried: left[0].Tried}
	onlyHidesDrift := f.Circumstances.IsDrift && first.Action == note.ActionIgnoreChanges
	return !onlyHidesDrift && !(adviser{Finding: f}).mayNotLead(first)
}

// pathsOf collects the paths that like notes have in one of their fixes.
func pathsOf(group []*Published, fix int) (paths []string) {
	seen := map[string]bool{}
	for _, member := range group {
		for _, path := range (*member.Fixes)[fix].Paths {
			if !seen[path] {
				seen[path] = true
				paths = append(paths, path)
			}
		}
	}
	return paths
}
