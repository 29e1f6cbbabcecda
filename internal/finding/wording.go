package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Phrases is how a cause words its fixes, where that differs from [usualPhrases]. A phrase is a lower-case imperative
// in which {paths}, {command} and {alias} stand for the fix's own. {values} is its paths with their values in state.
type Phrases map[note.Action]string

var usualPhrases = Phrases{
	note.ActionRemove:              "remove {paths} from your program",
	note.ActionMatchState:          "set {values}",
	note.ActionSet:                 "set {paths} to the value that you want",
	note.ActionIgnoreChanges:       "add ignoreChanges{paths}",
	note.ActionAddAlias:            "to keep the resource, add aliases: [{alias}]",
	note.ActionDeleteBeforeReplace: "add the option deleteBeforeReplace: true",
	note.ActionRun:                 "run `{command}`",
	note.ActionApply:               "run `{command}`",
}

// WhereToFind names a command that shows state's value. `pulumi preview --diff` draws the inputs instead.
func WhereToFind(isUnsaved bool) string {
	if isUnsaved {
		return "To see a value that was just read, use `pulumi-diff-explain run --values`."
	}
	return "To see a value in state, use `pulumi-diff-explain run --values`, or look under outputs in `pulumi stack export`."
}

// FixesWithValues words the note's fixes again, with the exact text to write. literals has state's value for each path
// of the resource that may show it. The note itself never holds a value, as it also goes into spans.
func (p *Published) FixesWithValues(literals map[string]string) (texts []string) {
	if p.Fixes == nil {
		return nil
	}
	for _, fix := range *p.Fixes {
		// With very many like notes, the text is for all of them and the paths are only this one's.
		isOwnText := fix.Text == textOf(p.Finding, fix, nil)
		if isOwnText {
			fix.Text = textOf(p.Finding, fix, literals)
		}
		texts = append(texts, fix.Text)
	}
	return texts
}

// paragraphOf puts all that is said of some fixes into one text.
func paragraphOf(fixes []note.Fix) string {
	var sentences, hints []string
	for i, fix := range fixes {
		text := "Or " + fix.Text
		if i == 0 {
			text = strings.ToUpper(fix.Text[:1]) + fix.Text[1:]
		}
		sentences = append(sentences, strings.TrimSuffix(text, ".")+".")
		if fix.Hint != "" {
			hints = append(hints, fix.Hint)
		}
	}
	return strings.Join(slices.Concat(sentences, hints), " ")
}

// textOf takes nil if no value may be shown.
func textOf(f *Finding, fix note.Fix, literals map[string]string) string {
	// One pass, so that no user's text is taken for a placeholder.
	fill := strings.NewReplacer("{paths}", listPaths(fix), "{values}", listValues(f, fix, literals), "{command}", fix.Command, "{alias}", aliasOf(fix))
	text := fill.Replace(phraseFor(f, fix)) + testedWords(fix)
	if risk := riskWords(f, fix); risk != "" {
		return text + ". " + risk
	}
	return text
}

func phraseFor(f *Finding, fix note.Fix) string {
	own := definitions[f.OwnCause()].Phrases[fix.Action]
	if offer := f.Offer(fix.Action); offer != nil {
		own = cmp.Or(offer.Phrase, own)
	}
	switch {
	case own != "":
		return own
	case fix.Action == note.ActionAddAlias && fix.Risk != "":
		return "if they are the same resource, add aliases: [{alias}]"
	case fix.Action == note.ActionRemove && fix.Risk == note.RiskAdoptsDrift:
		return "to keep the change, remove {paths} from your program"
	default:
		return usualPhrases[fix.Action]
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
	isOption := fix.Action == note.ActionIgnoreChanges
	switch {
	case isOption && len(fix.Paths) > mostPaths:
		return " for " + countPaths(fix)
	case isOption:
		entries := make([]string, len(fix.Paths))
		for i, path := range fix.Paths {
			entries[i] = strconv.Quote(path)
		}
		return ": [" + strings.Join(entries, ", ") + "]"
	case len(fix.Paths) > mostPaths:
		return countPaths(fix)
	default:
		return joinWithAnd(fix.Paths)
	}
}

func countPaths(fix note.Fix) string { return fmt.Sprintf("each of these %d paths", len(fix.Paths)) }

func joinWithAnd(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// listValues gives the values themselves only if it has them all.
func listValues(f *Finding, fix note.Fix, literals map[string]string) string {
	var settings []string
	for _, path := range fix.Paths {
		if literal := literals[path]; literal != "" {
			settings = append(settings, path+" to "+literal)
		}
	}
	if len(settings) == len(fix.Paths) {
		return joinWithAnd(settings)
	}
	values, place := "the value", "state"
	if len(fix.Paths) > 1 && len(fix.Paths) <= mostPaths {
		values = "the values"
	}
	if f.Circumstances.IsUnsaved {
		place = "the cloud"
	}
	return listPaths(fix) + " to " + values + " in " + place
}

// testedWords is empty for a fix that no plan could test.
func testedWords(fix note.Fix) string {
	switch {
	case fix.Tried:
		return " (tested)"
	case fix.Command != "" || fix.Action == note.ActionSet:
		return ""
	default:
		return " (not tested)"
	}
}

// riskWords is empty for ignoreChanges, whose cost is always the same and so is a hint.
func riskWords(f *Finding, fix note.Fix) string {
	switch {
	case fix.Action == note.ActionDeleteBeforeReplace:
		return "Pulumi then deletes the old resource and its data before it creates the replacement."
	case fix.Action == note.ActionAddAlias && fix.Risk == note.RiskReplaces:
		return "Preview again, because a changed, secret or unknown input may still replace the resource. If they are different resources, this one takes over the old one's data."
	case fix.Risk == note.RiskTakesOver:
		return "If they are not, do not add it, because this resource then takes over the old one's data."
	case fix.Risk == note.RiskReplaces:
		return "This may replace the resource."
	case fix.Risk == note.RiskDiscardsValue:
		return "This gives up the value that you asked for."
	case fix.Risk == note.RiskDeletes:
		return "The update also removes or resets other values that were set outside your program."
	case fix.Risk == note.RiskAdoptsDrift:
		return adoptionWords(f.Circumstances)
	default:
		return ""
	}
}

func adoptionWords(c Circumstances) string {
	var sentences []string
	if !c.IsDrift {
		sentences = append(sentences, "If it was changed outside Pulumi, this keeps that change.")
	}
	// Against the old state, the new value would be an edit, which may replace the resource.
	if c.IsUnsaved {
		sentences = append(sentences, "Use --refresh on your next update.")
	}
	return strings.Join(sentences, " ")
}

func hintFor(f *Finding, fix note.Fix) string {
	switch fix.Action {
	case note.ActionMatchState:
		return WhereToFind(f.Circumstances.IsUnsaved)
	case note.ActionIgnoreChanges:
		return "With ignoreChanges, Pulumi stops updating a property. It hides your later edits, and any change made outside Pulumi stays."
	case note.ActionApply:
		if isTargeted := f.Offer(fix.Action).Command != nil; !isTargeted {
			return "`pulumi up` updates the whole stack. To update one resource, add `--target '**::NAME'`."
		}
	}
	return ""
}
