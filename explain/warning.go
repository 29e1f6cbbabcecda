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
	var hints []string
	for i, group := range finding.Alike(notes) {
		if i < warningGroups {
			lines = append(lines, renderGroup(group)...)
			hints = withHints(hints, group[0])
		} else {
			left += len(group)
		}
	}
	if left > 0 {
		lines = append(lines, "  and "+plaintext.Count(left, "more note")+". Set PULUMI_DIFF_EXPLAIN_REPORT to a file name to get them all.")
	}
	for _, hint := range hints {
		lines = append(lines, plaintext.Wrap("  ", hint, warningWidth)...)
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

// withHints adds the hints of a note's fixes that are not there yet.
func withHints(hints []string, note Note) []string {
	if note.Fixes == nil {
		return hints
	}
	for _, fix := range *note.Fixes {
		if !slices.Contains(hints, fix.Hint) {
			hints = append(hints, fix.Hint)
		}
	}
	return hints
}

func headline(notes []Note) string {
	has := func(effect Effect) bool {
		return slices.ContainsFunc(notes, func(n Note) bool { return n.Effect == effect })
	}
	operation, changes := notes[0].Operation, has(EffectUpdate) || has(EffectReplace)
	switch {
	case has(EffectError) && operation == OperationImport:
		return "why this import fails"
	case has(EffectError):
		return "why this fails"
	case finding.DefinitionOf(notes[0].Cause).Headline != "":
		return finding.DefinitionOf(notes[0].Cause).Headline
	case operation == OperationRefresh:
		return "what this refresh found"
	case operation == OperationImport && !changes:
		return "what this import left out"
	case !changes:
		return "why this does not change"
	case has(EffectReplace):
		return "why this is replaced" + recurrence(notes)
	default:
		return "why this is updated" + recurrence(notes)
	}
}

// recurrence completes the headline of an update or a replacement.
func recurrence(notes []Note) string {
	roots := slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return n.Role != RoleRoot || n.Effect == EffectNone })
	mayBeEdit := func(n Note) bool {
		return n.Certainty == Inferred || !finding.DefinitionOf(n.Cause).Is(finding.BlamesState)
	}
	comesBack := func(n Note) bool { return n.Recurs == RecursLikely || n.Recurs == RecursYes }
	// An edit may force the replacement once, beside a permanent diff that only updates.
	isReplaced := slices.ContainsFunc(notes, func(n Note) bool { return n.Effect == EffectReplace })
	switch {
	case slices.ContainsFunc(roots, func(n Note) bool { return comesBack(n) && (n.Effect == EffectReplace || !isReplaced) }):
		return " on every run"
	case len(roots) > 0 && !slices.ContainsFunc(roots, mayBeEdit):
		return ", although your program did not change"
	default:
		return ""
	}
}

var effectWords = map[Effect]string{EffectReplace: "forces replacement", EffectNone: "no effect"}

func renderGroup(group []Note) []string {
	first := group[0]
	isKnockOn := first.Role == RoleKnockOn
	followsByItself := first.Evidence == EvidenceEngine || finding.DefinitionOf(first.Cause).Is(finding.Follows)
	if isKnockOn && !followsByItself && first.Effect != EffectReplace {
		return []string{fmt.Sprintf("  Pulumi lists %s only because of %s", plaintext.Count(len(group), "more path"), first.CausedBy)}
	}
	var origin string
	if isKnockOn {
		origin = "because of " + orWholeResource(first.CausedBy)
	}
	paths := plaintext.List(group, warningPaths, func(note Note) string { return orWholeResource(note.Path) })
	title := "  " + paths + "  [" + finding.CodeOf(first) + "]" + finding.Marks(effectWords[first.Effect], origin, finding.CertaintyWords(first.Certainty))
	if isKnockOn && first.Effect != EffectReplace {
		return []string{title}
	}
	if terraform := terraformPath(group); terraform != "" {
		title += "  Terraform: " + terraform
	}
	lines := append([]string{title}, plaintext.Wrap("    ", first.Message, warningWidth)...)
	for i, text := range finding.FixTexts(first) {
		lines = append(lines, plaintext.Wrap("    "+finding.FixLabel(i), text, warningWidth)...)
	}
	lines = append(lines, plaintext.Wrap("    provider fix: ", first.ProviderFix, warningWidth)...)
	if first.Source != nil {
		lines = append(lines, plaintext.Wrap("    source: ", first.Source.String(), warningWidth)...)
	}
	return lines
}

func orWholeResource(path string) string {
	if path == "" {
		return "the whole resource"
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
