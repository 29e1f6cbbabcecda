package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// A warning shows this many groups of like notes, and this many paths in each. The report has them all.
const (
	warningGroups = 8
	warningPaths  = 6
	warningWidth  = 100
)

// Warning renders the notes of one resource and call as the text of one Pulumi warning: roots first, like
// notes grouped, knock-ons on one line. It is safe to print on a terminal. No notes give "".
func Warning(notes []Note) string {
	if len(notes) == 0 {
		return ""
	}
	lines := []string{headline(notes)}
	left := 0
	for i, group := range finding.Alike(notes) {
		if i < warningGroups {
			lines = append(lines, renderGroup(group)...)
		} else {
			left += len(group)
		}
	}
	if left > 0 {
		lines = append(lines, "  and "+plaintext.Count(left, "more note")+"; a report has them all")
	}
	if terraformType := notes[0].TFType; terraformType != "" {
		lines = append(lines, "  Terraform resource: "+terraformType)
	}
	if id := notes[0].TraceID; id != "" {
		lines = append(lines, "  trace: "+id)
	}
	for i, line := range lines {
		lines[i] = plaintext.Line(line)
	}
	return strings.Join(lines, "\n")
}

func headline(notes []Note) string {
	has := func(match func(Note) bool) bool { return slices.ContainsFunc(notes, match) }
	effect := func(effect Effect) bool { return has(func(n Note) bool { return n.Effect == effect }) }
	operation := notes[0].Operation
	switch {
	case effect(EffectError) && operation == OperationImport:
		return "why this import does not validate"
	case effect(EffectError):
		return "why this fails"
	case finding.DefinitionOf(notes[0].Cause).Headline != "":
		return finding.DefinitionOf(notes[0].Cause).Headline
	case operation == OperationRefresh:
		return "what this refresh found"
	case operation == OperationImport && !effect(EffectUpdate) && !effect(EffectReplace):
		return "what this import left out"
	case !effect(EffectUpdate) && !effect(EffectReplace):
		return "why this does not change"
	}
	text := "why this updates"
	if effect(EffectReplace) {
		text = "why this is replaced"
	}
	var remarks []string
	changingRoot := func(n Note) bool { return n.Role == RoleRoot && n.Effect != EffectNone }
	if has(changingRoot) && !has(func(n Note) bool {
		return changingRoot(n) && (n.Certainty == Inferred || !finding.DefinitionOf(n.Cause).Is(finding.BlamesState))
	}) {
		remarks = append(remarks, "your program did not change")
	}
	if has(func(n Note) bool { return changingRoot(n) && n.Recurs == RecursLikely }) {
		remarks = append(remarks, "it will likely come back")
	}
	if len(remarks) > 0 {
		text += " (" + strings.Join(remarks, "; ") + ")"
	}
	return text
}

func renderGroup(group []Note) []string {
	first := group[0]
	followsByItself := first.Evidence == EvidenceEngine || finding.DefinitionOf(first.Cause).Is(finding.Follows)
	if first.Role == RoleKnockOn && !followsByItself && first.Effect != EffectReplace {
		return []string{fmt.Sprintf("  Pulumi lists %s only because of %s", plaintext.Count(len(group), "more path"), first.CausedBy)}
	}
	code := string(first.Cause)
	if first.Detail != "" {
		code += "/" + first.Detail
	}
	if first.Certainty != Observed {
		code += ", " + string(first.Certainty)
	}
	paths := plaintext.List(group, warningPaths, func(note Note) string { return orWholeResource(note.Path) })
	title := "  " + paths + "  [" + code + "]"
	switch first.Effect {
	case EffectReplace:
		title += "  forces replacement"
	case EffectNone:
		title += "  no effect"
	case EffectUpdate, EffectError, EffectDelete:
	}
	if first.Role == RoleKnockOn {
		title += "  follows from " + orWholeResource(first.CausedBy)
		if first.Effect != EffectReplace {
			return []string{title}
		}
	}
	if terraform := terraformPath(group); terraform != "" {
		title += "  Terraform: " + terraform
	}
	message := first.Message
	if first.Certainty == Inferred {
		message = "Probably: " + message
	}
	lines := slices.Concat([]string{title}, plaintext.Wrap("    ", message, warningWidth),
		plaintext.Wrap("    fix: ", first.Fix, warningWidth), plaintext.Wrap("    provider: ", first.ProviderFix, warningWidth))
	if first.Source != nil {
		lines = append(lines, plaintext.Wrap("    source: ", first.Source.String(), warningWidth)...)
	}
	return lines
}

func orWholeResource(path string) string {
	if path == "" {
		return "(the whole resource)"
	}
	return path
}

var terraformIndex = regexp.MustCompile(`\.\d+\b`)

// terraformPath is the group's one Terraform path, with "*" where indexes differ. It is empty if the paths
// differ otherwise, or say no more than Pulumi's.
func terraformPath(group []Note) string {
	common := strings.Split(group[0].TFPath, ".")
	shape := terraformIndex.ReplaceAllString(group[0].TFPath, ".*")
	for _, note := range group[1:] {
		if terraformIndex.ReplaceAllString(note.TFPath, ".*") != shape {
			return ""
		}
		for i, step := range strings.Split(note.TFPath, ".") {
			if step != common[i] {
				common[i] = "*"
			}
		}
	}
	if group[0].TFPath == group[0].Path {
		return ""
	}
	return strings.Join(common, ".")
}
