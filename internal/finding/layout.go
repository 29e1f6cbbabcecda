package finding

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/note"
)

// This file has what the wrap's warnings and the command's text lay out alike.

// FixTexts returns a note's fixes one by one, best first. Advice that is only words, or that an earlier release wrote, is one text.
func FixTexts(n note.Note) (texts []string) {
	if n.Fixes != nil {
		for _, fix := range *n.Fixes {
			texts = append(texts, fix.Text)
		}
	}
	switch {
	case len(texts) > 0 && !slices.Contains(texts, ""):
		return texts
	case n.Fix != "":
		return []string{n.Fix}
	default:
		return nil
	}
}

// FixLabel stands in front of a note's fix with the given index.
func FixLabel(index int) string {
	if index == 0 {
		return "fix: "
	}
	return "or:  "
}

// CodeOf returns a note's cause with its detail, as in state-normalized/case.
func CodeOf(n note.Note) string { return strings.TrimSuffix(string(n.Cause)+"/"+n.Detail, "/") }

// CertaintyWords is empty for what was simply observed.
func CertaintyWords(certainty note.Certainty) string {
	return map[note.Certainty]string{note.Inferred: "not certain", note.Proved: "confirmed"}[certainty]
}

// Marks puts the words that qualify a note in parentheses, after a space. It leaves out empty ones.
func Marks(words ...string) string {
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	if len(words) == 0 {
		return ""
	}
	return " (" + strings.Join(words, ", ") + ")"
}
