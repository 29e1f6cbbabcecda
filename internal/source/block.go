package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file splices YAML's block style, in which indentation takes the place of brackets and commas.

// block edits a collection that has at least one entry in the text.
func (sp *splicer) block(n *node, old, added []*entry) {
	isRemoved := func(e *entry) bool { return e.isRemoved }
	if added == nil && !slices.ContainsFunc(old, func(e *entry) bool { return !isRemoved(e) }) {
		sp.insert(n.Open, " "+sp.value(newNode(n.Kind), nil))
	}
	for i, e := range old {
		if isRemoved(e) {
			sp.removeFromBlock(e, old[i+1:])
		}
	}
	first := old[0].Start
	indent := strings.Repeat(" ", utf8.RuneCountInString(sp.text[lineStart(sp.text, first):first]))
	for _, e := range added {
		sp.insert(lineEnd(sp.text, old[len(old)-1].End), sp.newline+indent+sp.blockEntry(e, indent))
	}
}

func (sp *splicer) removeFromBlock(e *entry, later []*entry) {
	followsDash := !startsLine(sp.text, e.Start)
	nextMovesUp := len(later) > 0 && !later[0].isRemoved && strings.TrimSpace(sp.text[e.End:later[0].Start]) == ""
	switch {
	case followsDash && nextMovesUp:
		sp.replace(e.Start, later[0].Start, "")
	case followsDash:
		sp.replace(skipBlanksBack(sp.text, e.Start), e.End, "")
	case endsLine(sp.text, e.End):
		sp.replace(previousLineEnd(sp.text, e.Start), lineEnd(sp.text, e.End), "")
	default:
		// The comment after it stays.
		sp.replace(e.Start, skipBlanks(sp.text, e.End), "")
	}
}

// blockEntry writes an entry that starts at the given indentation.
func (sp *splicer) blockEntry(e *entry, indent string) string {
	value := e.Value.current()
	head, inner := "- ", indent+"  "
	if e.Key != nil {
		head, inner = sp.key(*e.Key, 0)+": ", indent+sp.unit
	}
	if len(value.Entries) == 0 {
		return head + sp.value(value, nil)
	}
	lines := make([]string, len(value.Entries))
	for i, child := range value.Entries {
		lines[i] = sp.blockEntry(child, inner)
	}
	if e.Key != nil {
		head = strings.TrimSuffix(head, " ") + sp.newline + inner
	}
	return head + strings.Join(lines, sp.newline+inner)
}

// literalBlock writes a text in the place of a YAML scalar that starts with "|", if that style can hold it.
func (sp *splicer) literalBlock(old *node, text string) (lines string, fits bool) {
	header := lineEnd(sp.text, old.Start)
	isLiteral := old.Kind == scalar && strings.HasPrefix(sp.text[old.Start:], "|") && header < old.End
	body, endsInBreak := strings.CutSuffix(text, "\n")
	isPrintable := !strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
	if !isLiteral || !isPrintable || body == "" || strings.TrimSpace(body) != body {
		return "", false
	}
	firstLine := len(sp.text) - len(strings.TrimLeft(sp.text[header:], " \r\n"))
	indent := indentAt(sp.text, firstLine)
	lines = "|-"
	if endsInBreak {
		lines = "|"
	}
	for line := range strings.SplitSeq(EscapeInterpolation(body), "\n") {
		lines += sp.newline
		if line != "" {
			lines += indent + line
		}
	}
	return lines, true
}
