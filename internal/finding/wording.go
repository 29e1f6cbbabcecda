package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/note"
)

// mostPaths is how many paths of like notes a fix takes together. Past it each note's fix has its own path alone,
// which keeps a report linear in its notes.
const mostPaths = 12

// Phrases is how a cause words its fixes, where that differs from [usualPhrases]. A phrase is a lower-case
// imperative in which {paths}, {command} and {alias} stand for the fix's own. Its risk is added at {risk}, or at the end.
type Phrases map[note.Action]string

// AsInState names a command that shows state. `pulumi preview --diff` draws the inputs instead.
const AsInState = "as state has it (`pulumi stack export` shows that, under outputs)"

var usualPhrases = Phrases{
	note.ActionRemove:        "leave {paths} out of your program",
	note.ActionMatchState:    "write {paths} " + AsInState,
	note.ActionSet:           "set {paths} to the value that you want",
	note.ActionIgnoreChanges: "use ignoreChanges{paths}",
	note.ActionAddAlias:      "to keep the resource, give it the option aliases: [{alias}]",
	note.ActionRun:           "run `{command}`",
	note.ActionApply:         "run `pulumi up`",
}

const uncertainAlias = "if the two are the same resource, give this one the option aliases: [{alias}]"

// wordFixes gives each group of like notes in one resource their fixes together, and words Fix from those.
func wordFixes(published []*Published) {
	withFixes := slices.DeleteFunc(slices.Clone(published), func(p *Published) bool { return p.Fixes == nil })
	likenessOf := func(p *Published) Likeness {
		own := p.Note
		own.Message = p.ownMessage()
		return LikenessOf(own)
	}
	for _, group := range groupBy(withFixes, likenessOf) {
		fixes := slices.Clone(*group[0].Fixes)
		hasFewPaths := true
		for i := range fixes {
			fixes[i].Paths = pathsOf(group, i)
			hasFewPaths = hasFewPaths && len(fixes[i].Paths) <= mostPaths
		}
		text := wordsFor(definitions[group[0].Finding.OwnCause()], fixes)
		for _, member := range group {
			member.Fix = text
			if hasFewPaths {
				member.Fixes = &fixes
			}
		}
	}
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

func wordsFor(cause Definition, fixes []note.Fix) string {
	sentences := make([]string, len(fixes))
	for i, fix := range fixes {
		phrase := cmp.Or(cause.Phrases[fix.Action], usualPhrases[fix.Action])
		if fix.Action == note.ActionAddAlias && fix.Risk != "" {
			phrase = uncertainAlias
		}
		before, after, _ := strings.Cut(phrase, "{risk}")
		sentences[i] = "Or " + before
		if i == 0 {
			sentences[i] = strings.ToUpper(before[:1]) + before[1:]
		}
		// Users' text goes in last, so that none of it is taken for a placeholder.
		sentences[i] = fill(sentences[i], fix) + remarksOn(cause, fix) + after + "."
	}
	return strings.Join(sentences, " ")
}

func fill(phrase string, fix note.Fix) string {
	if strings.Contains(phrase, "{command}") {
		return strings.Replace(phrase, "{command}", fix.Command, 1)
	}
	if strings.Contains(phrase, "{alias}") {
		return strings.Replace(phrase, "{alias}", strconv.Quote(fix.Alias), 1)
	}
	return strings.Replace(phrase, "{paths}", listPaths(fix), 1)
}

func listPaths(fix note.Fix) string {
	last := len(fix.Paths) - 1
	many := fmt.Sprintf("each of these %d paths", len(fix.Paths))
	ignores := fix.Action == note.ActionIgnoreChanges
	switch {
	case ignores && len(fix.Paths) > mostPaths:
		return " on " + many
	case ignores:
		entries := make([]string, len(fix.Paths))
		for i, path := range fix.Paths {
			entries[i] = strconv.Quote(path)
		}
		return ": [" + strings.Join(entries, ", ") + "]"
	case len(fix.Paths) > mostPaths:
		return many
	case last > 0:
		return strings.Join(fix.Paths[:last], ", ") + " and " + fix.Paths[last]
	default:
		return strings.Join(fix.Paths, "")
	}
}

func remarksOn(cause Definition, fix note.Fix) (words string) {
	if fix.Tried {
		words = " (checked with another plan)"
	}
	switch {
	case fix.Risk == note.RiskHidesChanges && cause.Is(MayBeOutside):
		return words + ", which also hides your later edits there; a change made outside Pulumi then stays"
	case fix.Risk == note.RiskHidesChanges:
		return words + ", which also hides your later edits there"
	case fix.Action == note.ActionAddAlias && fix.Risk == note.RiskReplaces:
		return words + ". If a secret or an unknown input differs, that may replace the resource. If they are not the same, this one takes over the old one's data"
	case fix.Risk == note.RiskTakesOver:
		return words + ". If they are not, this one takes over the old one's object and data"
	case fix.Risk == note.RiskReplaces:
		return words + ", which may replace the resource"
	case fix.Risk == note.RiskAdoptsDrift:
		return words + ". If it was changed outside Pulumi, that keeps the change"
	case fix.Risk == note.RiskDeletes:
		return words + ", which deletes what only the cloud has"
	default:
		return words
	}
}
