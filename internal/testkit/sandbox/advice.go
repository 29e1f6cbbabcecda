package sandbox

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
)

// Actions lists a note's fixes as "action paths !risk", with commas between them.
func Actions(note explain.Note) string {
	var actions []string
	for _, fix := range Fixes(note) {
		text := strings.Join(slices.Concat([]string{string(fix.Action)}, fix.Paths), " ")
		if fix.Risk != "" && fix.Action != explain.ActionIgnoreChanges {
			text += " !" + string(fix.Risk)
		}
		actions = append(actions, text)
	}
	return strings.Join(actions, ", ")
}

// Fixes returns a note's fixes, or none.
func Fixes(note explain.Note) []explain.Fix {
	if note.Fixes == nil {
		return nil
	}
	return *note.Fixes
}

// The terms that only one kind of provider has.
var (
	sdkv2Terms     = regexp.MustCompile(`CustomizeDiff|DiffSuppressFunc|StateFunc|set hash`)
	frameworkTerms = regexp.MustCompile(`UseStateForUnknown|plan modifier|ModifyPlan|semantic equality`)
	bridgeTerms    = regexp.MustCompile(`PreCheckCallback|TransformFromState|[Tt]he bridge|Computed`)
)

// CheckTerms finds advice that is meant for another kind of provider than "sdkv2", "framework" or "unbridged".
func CheckTerms(notes []explain.Note, kind string) (problems error) {
	foreign := map[string][]*regexp.Regexp{"sdkv2": {frameworkTerms}, "framework": {sdkv2Terms}, "unbridged": {sdkv2Terms, frameworkTerms, bridgeTerms}}
	for _, note := range notes {
		for _, terms := range foreign[kind] {
			if term := terms.FindString(note.Message + note.Fix + note.ProviderFix); term != "" {
				problems = errors.Join(problems, fmt.Errorf("%s [%s] speaks of %s to a provider that is %s", note.Path, note.Cause, term, kind))
			}
		}
		if kind == "unbridged" && strings.Contains(Actions(note), string(explain.ActionIgnoreChanges)) {
			problems = errors.Join(problems, fmt.Errorf("%s [%s] offers an ignoreChanges that the provider may not honour", note.Path, note.Cause))
		}
	}
	return problems
}

// CheckAdvice holds notes against the rules of advice, as far as their data can show. It shares no code with what
// enforces them.
func CheckAdvice(notes []explain.Note) (problems error) {
	for _, note := range notes {
		for rule, broken := range brokenRules(note) {
			if broken {
				problems = errors.Join(problems, fmt.Errorf("%s [%s]: %s: %s (%s)", note.Path, note.Cause, rule, Actions(note), note.Fix))
			}
		}
	}
	return problems
}

func brokenRules(note explain.Note) map[string]bool {
	fixes := Fixes(note)
	var first explain.Fix
	if len(fixes) > 0 {
		first = fixes[0]
	}
	some := func(match func(explain.Fix) bool) bool { return slices.ContainsFunc(fixes, match) }
	has := func(actions ...explain.Action) bool {
		return some(func(fix explain.Fix) bool { return slices.Contains(actions, fix.Action) })
	}
	ignores := has(explain.ActionIgnoreChanges)
	isEdit := slices.Contains([]explain.Cause{explain.InputChanged, explain.InputUnknown, explain.DependencyChanged}, note.Cause)
	isDiff := note.Effect == explain.EffectUpdate || note.Effect == explain.EffectReplace
	permanent := isDiff && (note.Recurs == explain.RecursLikely || note.Recurs == explain.RecursYes)
	riskWords := map[explain.Risk]string{
		explain.RiskHidesChanges: "hides", explain.RiskReplaces: "replace", explain.RiskDeletes: "removes", explain.RiskTakesOver: "takes over",
		explain.RiskAdoptsDrift: "keep", explain.RiskDiscardsValue: "gives up",
	}
	removesMeantValue := func(fix explain.Fix) bool {
		return fix.Action == explain.ActionRemove && fix.Risk == explain.RiskDiscardsValue
	}
	ranked := slices.DeleteFunc(slices.Clone(fixes), removesMeantValue)
	isRiskyUp := func(fix explain.Fix) bool {
		return fix.Action == explain.ActionApply && fix.Risk == explain.RiskReplaces
	}
	// These two are about a step that the user has asked for.
	isOnRequest := note.Cause == explain.NotTargeted || note.Cause == explain.Collision
	return map[string]bool{
		"a replacement is to be applied": note.Effect == explain.EffectReplace && has(explain.ActionApply) && !some(isRiskyUp),
		"a meant value is removed first": removesMeantValue(first),
		"drift is only hidden":           note.Cause == explain.Drift && first.Action == explain.ActionIgnoreChanges,
		"keeping drift has no risk": note.Cause == explain.Drift && some(func(fix explain.Fix) bool {
			return (fix.Action == explain.ActionMatchState || fix.Action == explain.ActionRemove) && fix.Risk != explain.RiskAdoptsDrift
		}),
		"a command names no stack":                  some(func(fix explain.Fix) bool { return fix.Command != "" && !strings.Contains(fix.Command, " --stack ") }),
		"a replacement is advised":                  has(explain.ActionReplace) || strings.Contains(note.Fix, "--replace"),
		"the first fix is an up that may replace":   isRiskyUp(first) && !isOnRequest,
		"an uncertain alias does not start with If": first.Action == explain.ActionAddAlias && first.Risk != "" && !strings.HasPrefix(note.Fix, "If "),
		"the first fix does not avoid replacing":    note.Effect == explain.EffectReplace && first.Risk == explain.RiskReplaces && !isOnRequest,
		"an edit is undone":                         isEdit && note.Detail != "deprecated" && some(func(fix explain.Fix) bool { return fix.Action != explain.ActionSet }),
		"ignoreChanges is not last":                 ignores && ranked[len(ranked)-1].Action != explain.ActionIgnoreChanges,
		"ignoreChanges is offered in words only":    !ignores && strings.Contains(note.Fix, "ignoreChanges: ["),
		"ignoring drift does not say it stays":      ignores && note.Cause == explain.Drift && !strings.Contains(note.Fix, "stays"),
		"a permanent diff is to be applied":         permanent && has(explain.ActionApply),
		"a permanent diff is left to the user":      permanent && first.Action == explain.ActionSet && !first.Tried,
		"a format does not fit its arguments":       strings.Contains(note.Message, "%!"),
		"a command does not show state":             strings.Contains(note.Fix, "preview --diff"),
		"a risk is not marked": some(func(fix explain.Fix) bool {
			return fix.Action == explain.ActionIgnoreChanges && fix.Risk != explain.RiskHidesChanges
		}),
		"a risk is not in the words": some(func(fix explain.Fix) bool { return !strings.Contains(note.Fix, riskWords[fix.Risk]) }),
		"a fix lacks what it acts on": some(func(fix explain.Fix) bool {
			takesPaths := slices.Contains([]explain.Action{explain.ActionRemove, explain.ActionMatchState, explain.ActionSet, explain.ActionIgnoreChanges}, fix.Action)
			takesCommand := fix.Action == explain.ActionRun || fix.Action == explain.ActionApply
			return takesPaths != (len(fix.Paths) > 0) || takesCommand != (fix.Command != "") || strings.Contains(fix.Command, "\n")
		}),
		"the words leave out a path or command": some(func(fix explain.Fix) bool {
			unquoted := strings.ReplaceAll(note.Fix, `\"`, `"`)
			leftOut := func(path string) bool {
				return !strings.Contains(unquoted, path) && !strings.Contains(unquoted, "each of these")
			}
			return !strings.Contains(note.Fix, fix.Command) || slices.ContainsFunc(fix.Paths, leftOut)
		}),
	}
}
