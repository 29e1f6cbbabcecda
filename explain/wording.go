package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// mostPaths is how many paths of like notes a fix takes together. Past it each note's fix has its own path alone,
// which keeps a report linear in its notes.
const mostPaths = 12

// phrases is how a cause words its fixes, where that differs from [usualPhrases]. A phrase is a lower-case
// imperative in which {paths}, {command} and {alias} stand for the fix's own. Its risk is added at {risk}, or at the end.
type phrases map[Action]string

// asInState names a command that shows state. `pulumi preview --diff` draws the inputs instead.
const asInState = "as state has it (`pulumi stack export` shows that, under outputs)"

var usualPhrases = phrases{
	ActionRemove:        "leave {paths} out of your program",
	ActionMatchState:    "write {paths} " + asInState,
	ActionSet:           "set {paths} to the value that you want",
	ActionIgnoreChanges: "use ignoreChanges{paths}",
	ActionAddAlias:      "to keep the resource, give it the option aliases: [{alias}]",
	ActionRun:           "run `{command}`",
	ActionApply:         "run `pulumi up`",
}

const uncertainAlias = "if the two are the same resource, give this one the option aliases: [{alias}]"

// wordFixes gives each group of like notes in one resource their fixes together, and words Fix from those.
func wordFixes(notes []Note) {
	wordable := where(notes, isWordable)
	for _, note := range wordable {
		note.Fix = ""
	}
	for _, members := range Group(wordable) {
		first := members[0]
		fixes, few := slices.Clone(*first.Fixes), true
		for i := range fixes {
			fixes[i].Paths = pathsOf(members, i)
			few = few && len(fixes[i].Paths) <= mostPaths
		}
		text := wordsFor(first.ownCause(), fixes)
		for _, member := range members {
			member.Fix = text
			if few {
				member.Fixes = &fixes
			}
		}
	}
}

// isWordable is false for a note without fixes, and for one with an action of a later release, whose words are kept.
func isWordable(note *Note) bool {
	isUnknown := func(fix Fix) bool { return usualPhrases[fix.Action] == "" && fix.Action != ActionReplace }
	return note.Fixes != nil && len(*note.Fixes) > 0 && !slices.ContainsFunc(*note.Fixes, isUnknown)
}

func pathsOf(members []*Note, fix int) (paths []string) {
	seen := map[string]bool{}
	for _, member := range members {
		for _, path := range (*member.Fixes)[fix].Paths {
			if !seen[path] {
				seen[path], paths = true, append(paths, path)
			}
		}
	}
	return paths
}

func wordsFor(cause Cause, fixes []Fix) string {
	sentences := make([]string, len(fixes))
	for i, fix := range fixes {
		phrase := cmp.Or(unitOf[cause].phrases[fix.Action], usualPhrases[fix.Action])
		if fix.Action == ActionAddAlias && fix.Risk != "" {
			phrase = uncertainAlias
		}
		before, after, _ := strings.Cut(phrase, "{risk}")
		sentences[i] = "Or " + before
		if i == 0 {
			sentences[i] = strings.ToUpper(before[:1]) + before[1:]
		}
		// Users' text goes in last, so that none of it is taken for a placeholder.
		sentences[i] = fill(sentences[i], fix) + caveats(cause, fix) + after + "."
	}
	return strings.Join(sentences, " ")
}

func fill(phrase string, fix Fix) string {
	if strings.Contains(phrase, "{command}") {
		return strings.Replace(phrase, "{command}", fix.Command, 1)
	}
	if strings.Contains(phrase, "{alias}") {
		return strings.Replace(phrase, "{alias}", strconv.Quote(fix.Alias), 1)
	}
	return strings.Replace(phrase, "{paths}", listPaths(fix), 1)
}

func listPaths(fix Fix) string {
	last := len(fix.Paths) - 1
	many := fmt.Sprintf("each of these %d paths", len(fix.Paths))
	ignores := fix.Action == ActionIgnoreChanges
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

func caveats(cause Cause, fix Fix) (words string) {
	if fix.Tried {
		words = " (checked with another plan)"
	}
	switch {
	case fix.Risk == RiskHidesChanges && cause.has(mayBeOutside):
		return words + ", which also hides your later edits there; a change made outside Pulumi then stays"
	case fix.Risk == RiskHidesChanges:
		return words + ", which also hides your later edits there"
	case fix.Action == ActionAddAlias && fix.Risk == RiskReplaces:
		return words + ". If a secret or an unknown input differs, that may replace the resource. If they are not the same, this one takes over the old one's data"
	case fix.Risk == RiskTakesOver:
		return words + ". If they are not, this one takes over the old one's object and data"
	case fix.Risk == RiskReplaces:
		return words + ", which may replace the resource"
	case fix.Risk == RiskDeletes:
		return words + ", which deletes what only the cloud has"
	default:
		return words
	}
}
