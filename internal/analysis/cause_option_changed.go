package analysis

import (
	"maps"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

func changedOptions(s *step) []string {
	var names []string
	if s.Old.Protect != s.New.Protect {
		names = append(names, "protect")
	}
	if s.Old.RetainOnDelete != s.New.RetainOnDelete {
		names = append(names, "retainOnDelete")
	}
	return names
}

// gravestOf holds, for each resource, the note that does most to it outside a refresh. Among equals a root wins.
func gravestOf(lines []*report.Line) map[string]*report.Line {
	weight := func(line *report.Line) int {
		weight := 2 * (1 + slices.Index([]explain.Effect{explain.EffectUpdate, explain.EffectReplace, explain.EffectDelete}, line.Effect))
		if line.Role == explain.RoleRoot && weight > 0 {
			weight++
		}
		return weight
	}
	gravest := map[string]*report.Line{}
	for _, line := range lines {
		known := gravest[line.URN]
		if line.Operation != explain.OperationRefresh && weight(line) > 0 && (known == nil || weight(line) > weight(known)) {
			gravest[line.URN] = line
		}
	}
	return gravest
}

// explainSteps accounts for each step that the provider's answer does not.
func (a *Analysis) explainSteps() {
	// A provider knows only that some resource is replaced for moving to it. The steps say which.
	a.lines = slices.DeleteFunc(a.lines, func(line *report.Line) bool {
		return a.Seen.Events > 0 && line.RPC == "DiffConfig" && line.Cause == explain.OptionChanged && line.Effect == explain.EffectReplace
	})
	gravest := gravestOf(a.lines)
	for _, urn := range slices.Sorted(maps.Keys(a.resources)) {
		s, cause := a.resources[urn].step, gravest[urn]
		if s == nil || s.New == nil {
			continue
		}
		for _, option := range changedOptions(s) {
			line := a.engineNote(urn, explain.OptionChanged, explain.EffectNone,
				"The resource option "+option+" changes. Pulumi records that in state, and nothing happens in the cloud.")
			line.Detail = option
			if s.Op == "same" {
				line.Message += " The provider sees no change, whatever is drawn under this row."
			}
			a.add(line)
		}
		switch {
		case s.Op == "same" || isImplicit(urn):
		case s.replaces() && (cause == nil || cause.Effect != explain.EffectReplace):
			a.add(a.whyEngineReplaces(s, gravest))
		case cause == nil && len(s.Old.InitErrors) > 0:
			line := a.engineNote(urn, explain.OptionChanged, explain.EffectUpdate, "The last create or update failed part-way, so Pulumi tries it again.")
			line.Detail = "retry"
			a.add(line)
		case cause == nil:
			line := a.engineNote(urn, explain.Unexplained, explain.EffectUpdate, "Pulumi updates this, and the log has no change of its inputs, nor any answer from a provider, that asks for it.")
			line.Recurs = explain.RecursUnknown
			a.add(line)
		}
	}
}

// providerURN takes the ID off a provider reference.
func providerURN(reference string) string {
	return reference[:max(0, strings.LastIndex(reference, "::"))]
}

func (a *Analysis) whyEngineReplaces(s *step, gravest map[string]*report.Line) *report.Line {
	line := a.engineNote(s.URN, explain.OptionChanged, explain.EffectReplace, "")
	provider := providerURN(s.New.Provider)
	setting := gravest[provider]
	given := a.passageAt(s.URN, 0).options
	switch {
	case s.New.External:
		line.Detail = "external"
		line.Message = "Your program used to declare this resource, and now looks one up. Unless that is the same one, Pulumi deletes the one that it managed."
	case s.Old.External:
		line.Detail = "external"
		line.Message = "Your program used to look this resource up, and now declares it. Pulumi creates a new one, and leaves the one that it read as it is."
		line.Fix = "To manage the existing one instead, give its ID in the resource's import option."
	case slices.Contains(s.Keys, "deletedWith") || slices.Contains(s.Keys, "replaceWith"):
		a.replacedWithAnother(line, s.Keys[0])
	case providerURN(s.Old.Provider) == provider && s.Old.Provider != s.New.Provider && setting != nil && setting.Effect == explain.EffectReplace:
		line.Cause = explain.ProviderConfigChanged
		line.Role = explain.RoleKnockOn
		line.CausedBy = setting.Path
		line.CausedByURN = provider
		line.Message = "Replaced because its provider " + urns.Name(provider) + " is replaced."
		if setting.Path != "" {
			line.Message = strings.TrimSuffix(line.Message, ".") + ", because the setting " + setting.Path + " changed."
		}
	case s.Old.Taint:
		line.Detail = "taint"
		line.Message = "The resource is tainted, so Pulumi replaces it."
		// A command must stay one line, whatever the resource's name.
		if plaintext.Line(s.URN) == s.URN {
			line.Fixes = &[]explain.Fix{{Action: explain.ActionRun, Command: "pulumi state untaint '" + strings.ReplaceAll(s.URN, "'", `'\''`) + "'"}}
		}
	case slices.Contains(s.Keys, "provider") && providerURN(s.Old.Provider) != provider:
		line.Detail = "provider"
		line.Message = "The resource's provider changed from " + urns.Name(providerURN(s.Old.Provider)) + " to " + urns.Name(provider) +
			", and the two differ in a setting that forces replacement."
	case slices.Contains(s.Keys, "id"):
		line.Detail = "replace"
		line.Message = "You asked for this replacement, with --replace or --target-replace."
	case given.trigger != nil:
		line.Detail = "replace"
		line.Message = "Pulumi replaces this because its option replacementTrigger changed, or is not known yet."
	case given.imports:
		line.Detail = "replace"
		line.Certainty = explain.Inferred
		line.Message = "The option import names another ID than state has, so Pulumi takes that resource and deletes the present one."
	default:
		line.Detail, line.Certainty = "replace", explain.Inferred
		line.Message = "Pulumi itself chose this replacement, not a provider: an option asks for it, or an earlier run deleted the resource and did not get to create it again."
	}
	return line
}

func (a *Analysis) replacedWithAnother(line *report.Line, option string) {
	other := "a resource"
	for _, urn := range a.passageAt(line.URN, 0).options.replacedWith[option] {
		if known := a.resources[urn]; known != nil && known.step != nil && known.step.replaces() {
			other = a.directory.Name(urn)
			line.Role = explain.RoleKnockOn
			line.CausedByURN = urn
		}
	}
	line.Detail = option
	line.Message = "Replaced because its option " + option + " names " + other + ", which is replaced."
}
