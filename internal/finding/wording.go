package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
)

// mostPaths is how many paths of like notes a fix takes together. Past it each note's fix has its own path alone,
// which keeps a report linear in its notes.
const mostPaths = 12

// Phrases is how a cause words its fixes, where that differs from [usualPhrases]. A phrase is a lower-case imperative
// in which {paths}, {command} and {alias} stand for the fix's own. Its risk is added at {risk}, or at the end.
type Phrases map[note.Action]string

// AsInState stands in a phrase for where to find state's value.
const AsInState = "{state}"

// WhereToFind names a command that shows state's value. `pulumi preview --diff` draws the inputs instead.
func WhereToFind(isUnsaved bool) string {
	if isUnsaved {
		return "as it was just read (`pulumi-diff-explain run --values` shows that)"
	}
	return "as state has it (`pulumi stack export` shows that, under outputs)"
}

var usualPhrases = Phrases{
	note.ActionRemove:              "leave {paths} out of your program",
	note.ActionMatchState:          "write {paths} " + AsInState,
	note.ActionSet:                 "set {paths} to the value that you want",
	note.ActionIgnoreChanges:       "use ignoreChanges{paths}",
	note.ActionAddAlias:            "to keep the resource, give it the option aliases: [{alias}]",
	note.ActionDeleteBeforeReplace: "give the resource the option deleteBeforeReplace: true",
	note.ActionRun:                 "run `{command}`",
	note.ActionApply:               "run `{command}`",
}

const tooManyToGuess = "Too many properties differ to give a fix that is not tested. `pulumi-diff-explain run --prove` tests one."

// wordFixes gives each group of like notes in one resource their fixes together, and words Fix from those.
func wordFixes(published []*Published) {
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
		if group[0].Fixes == nil {
			continue
		}
		fixes := slices.Clone(*group[0].Fixes)
		hasFewPaths := true
		for i := range fixes {
			fixes[i].Paths = pathsOf(group, i)
			hasFewPaths = hasFewPaths && len(fixes[i].Paths) <= mostPaths
		}
		text := wordsFor(group[0].Finding, fixes)
		for _, member := range group {
			member.Fix = text
			if hasFewPaths {
				member.Fixes = &fixes
			}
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
	// What is left must be fit to come first.
	if left := *group[0].Fixes; len(left) == 0 || (adviser{Finding: group[0].Finding}).mayNotLead(Offer{Action: left[0].Action, Risk: left[0].Risk, Tried: left[0].Tried}) {
		for _, member := range group {
			member.Fixes, member.Fix = nil, tooManyToGuess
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

func wordsFor(f *Finding, fixes []note.Fix) string {
	sentences := make([]string, len(fixes))
	for i, fix := range fixes {
		before, after, _ := strings.Cut(phraseFor(f, fix), "{risk}")
		sentences[i] = "Or " + before
		if i == 0 {
			sentences[i] = strings.ToUpper(before[:1]) + before[1:]
		}
		// One pass, so that no user's text is taken for a placeholder.
		fill := strings.NewReplacer(
			"{paths}", listPaths(fix), "{command}", fix.Command, "{alias}", aliasOf(fix), AsInState, WhereToFind(f.Circumstances.IsUnsaved))
		sentences[i] = fill.Replace(sentences[i]) + testedWords(fix) + riskWords(f, fix) + after + "." + nextStep(f, fix)
	}
	return strings.Join(sentences, " ")
}

func phraseFor(f *Finding, fix note.Fix) string {
	switch {
	case fix.Action == note.ActionAddAlias && fix.Risk != "" && definitions[f.Cause].Phrases[fix.Action] == "":
		return "if the two are the same resource, give this one the option aliases: [{alias}]"
	case fix.Action == note.ActionRemove && fix.Risk == note.RiskAdoptsDrift:
		return "to accept that, leave {paths} out of your program"
	case fix.Action == note.ActionRemove && fix.Risk == note.RiskDiscardsValue:
		return "if you can do without it, leave {paths} out of your program"
	case fix.Action == note.ActionSet && fix.Tried:
		// The message names the value that was tried.
		return "set {paths} that way"
	default:
		return cmp.Or(definitions[f.OwnCause()].Phrases[fix.Action], usualPhrases[fix.Action])
	}
}

// aliasOf spells an alias as Pulumi's TypeScript and YAML do.
func aliasOf(fix note.Fix) string {
	parts := fix.AliasParts
	if parts == nil {
		return strconv.Quote(fix.Alias)
	}
	var fields []string
	if parts.Name != "" {
		fields = append(fields, "name: "+strconv.Quote(parts.Name))
	}
	if parts.Type != "" {
		fields = append(fields, "type: "+strconv.Quote(parts.Type))
	}
	if parts.Parent != "" {
		fields = append(fields, "parent: the resource "+strconv.Quote(urns.Name(parts.Parent)))
	}
	if parts.NoParent {
		fields = append(fields, "noParent: true")
	}
	return "{" + strings.Join(fields, ", ") + "}"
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

// testedWords is empty for a fix that no plan could test.
func testedWords(fix note.Fix) string {
	switch {
	case fix.Tried:
		return " (checked with another plan)"
	case fix.Command != "" || fix.Action == note.ActionSet:
		return ""
	default:
		return " (not tested)"
	}
}

func riskWords(f *Finding, fix note.Fix) string {
	switch {
	case fix.Risk == note.RiskHidesChanges && definitions[f.OwnCause()].Is(MayBeOutside):
		return ", which also hides your later edits there; a change made outside Pulumi then stays"
	case fix.Risk == note.RiskHidesChanges:
		return ", which also hides your later edits there"
	case fix.Action == note.ActionDeleteBeforeReplace:
		return ". Pulumi will then replace the resource by deleting it first, with what it holds"
	case fix.Action == note.ActionAddAlias && fix.Risk == note.RiskReplaces:
		return ". An input that differs, or that is secret or unknown, may then replace the resource. If they are not the same, this one takes over the old one's data"
	case fix.Risk == note.RiskTakesOver:
		return ". If they are not, this one takes over the old one's object and data"
	case fix.Risk == note.RiskReplaces:
		return ", which may replace the resource"
	case fix.Risk == note.RiskAdoptsDrift && f.Circumstances.IsDrift:
		return ", which makes the outside change part of your program"
	case fix.Risk == note.RiskAdoptsDrift:
		return ". If it was changed outside Pulumi, that keeps the change"
	case fix.Risk == note.RiskDiscardsValue:
		return ", which gives up the value that you asked for"
	case fix.Risk == note.RiskDeletes:
		return ", which deletes what only the cloud has"
	default:
		return ""
	}
}

// nextStep is what else it takes to follow a fix for drift, or "".
func nextStep(f *Finding, fix note.Fix) string {
	if !f.Circumstances.MayBeDrift {
		return ""
	}
	restore := f.Offer(note.ActionApply)
	switch {
	case fix.Action == note.ActionApply && restore.Command == nil:
		return " That updates the whole stack, unless you add --target with this resource's URN."
	case fix.Risk == note.RiskAdoptsDrift && f.Circumstances.IsUnsaved:
		// Against the old state, the new value would be an edit, which may replace the resource.
		return " Then give your next `pulumi up` --refresh."
	default:
		return ""
	}
}
