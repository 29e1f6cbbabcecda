package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// splicer turns the changes in a declaration's tree into edits of the text. Two insertions at one place keep their
// order, so it always does the inside of a collection first.
type splicer struct {
	writer
	text  string
	edits []udiff.Edit
}

func splice(s spelling, p *program, changed []*declaration) []udiff.Edit {
	sp := &splicer{text: p.text}
	newline := newlineOf(p.text)
	for _, d := range changed {
		sp.writer = writerFor(s, p.text, d, newline)
		sp.node(d.Root)
	}
	if p.needsImport {
		sp.insert(p.ImportAt, p.Import+newline)
	}
	udiff.SortEdits(sp.edits)
	return asWholeLines(p.text, joined(sp.edits), newline)
}

func (sp *splicer) replace(start, end int, text string) {
	sp.edits = append(sp.edits, udiff.Edit{Start: start, End: end, New: text})
}

func (sp *splicer) insert(at int, text string) { sp.replace(at, at, text) }

func (sp *splicer) node(n *node) {
	if n.replacement != nil {
		sp.replace(n.Start, n.End, sp.inPlaceOf(n))
		return
	}
	if n.mergedWith != nil {
		sp.insert(n.Start, n.mergeFunction+"(")
	}
	var old, added []*entry
	for _, e := range n.Entries {
		switch {
		case e.Value.isNew && !e.isRemoved:
			added = append(added, e)
		case !e.Value.isNew:
			old = append(old, e)
		}
		if !e.Value.isNew && !e.isRemoved {
			sp.node(e.Value)
		}
	}
	switch {
	case added == nil && !slices.ContainsFunc(old, func(e *entry) bool { return e.isRemoved }):
	case n.isBlock:
		sp.block(n, old, added)
	default:
		sp.brackets(n, old, added)
	}
	if n.mergedWith != nil {
		sp.insert(n.End, ", "+sp.value(n.mergedWith, nil)+")")
	}
}

// inPlaceOf writes a string with the quotation marks of the one that it replaces.
func (sp *splicer) inPlaceOf(n *node) string {
	text, isString := n.replacement.Value.(string)
	_, wasString := n.Value.(string)
	if !isString || !wasString {
		return sp.value(n.replacement, nil)
	}
	if lines, fits := sp.literalBlock(n, text); fits {
		return lines
	}
	return sp.quote(text, markOf(sp.text, n))
}

// commaAfter returns the offset of an entry's comma, or -1.
func (sp *splicer) commaAfter(e *entry) int {
	if at := skipSpace(sp.text, e.End, sp.style().comment); strings.HasPrefix(sp.text[at:], ",") {
		return at
	}
	return -1
}

// brackets edits a collection that has commas between its entries. It ends with a comma afterwards only if it did before.
func (sp *splicer) brackets(n *node, old, added []*entry) {
	kept := slices.DeleteFunc(slices.Clone(old), func(e *entry) bool { return e.isRemoved })
	if len(kept) == 0 {
		sp.refill(n, old, added)
		return
	}
	last := kept[len(kept)-1]
	endsInComma := sp.commaAfter(old[len(old)-1]) >= 0
	comma := sp.commaAfter(last)
	switch {
	case added != nil:
		sp.addAfter(n, last, added, endsInComma)
	case comma >= 0 && !endsInComma:
		sp.replace(comma, comma+1, "")
	}
	for _, e := range old {
		if e.isRemoved {
			sp.remove(e, e.Start > last.Start)
		}
	}
}

// refill edits a collection that keeps none of its entries. Any comments in it stay.
func (sp *splicer) refill(n *node, old, added []*entry) {
	var between strings.Builder
	from := n.Open
	for _, e := range old {
		between.WriteString(sp.text[from:e.Start])
		from = e.End
	}
	between.WriteString(sp.text[from : n.End-1])

	text := strings.Join(sp.entries(n.Kind, added, nil), ", ")
	if n.Kind == object && text != "" {
		text = sp.style().padding + text + sp.style().padding
	}
	if strings.Trim(between.String(), blanks+",\r\n") == "" {
		sp.replace(n.Open, n.End-1, text)
		return
	}
	// YAML needs a space before a comment.
	if text != "" {
		sp.insert(n.Open, text+" ")
	}
	for _, e := range old {
		sp.remove(e, false)
	}
}

// addAfter gives each new entry a line of its own if the last one has.
func (sp *splicer) addAfter(n *node, last *entry, added []*entry, endsInComma bool) {
	at := last.End
	if comma := sp.commaAfter(last); comma >= 0 {
		at = comma + 1
	} else {
		sp.insert(at, ",")
	}
	separator := " "
	var indent *string
	if startsLine(sp.text, last.Start) {
		own := indentAt(sp.text, last.Start)
		separator, indent = sp.newline+own, &own
		if endsLine(sp.text, at) || strings.HasPrefix(sp.text[skipBlanks(sp.text, at):], sp.style().comment) {
			at = lineEnd(sp.text, at)
		}
	}
	text := separator + strings.Join(sp.entries(n.Kind, added, indent), ","+separator)
	if endsInComma {
		text += ","
	}
	sp.insert(at, text)
}

// remove takes an entry out with its comma, and with its lines if nothing else is on them.
func (sp *splicer) remove(e *entry, isAtEnd bool) {
	end := e.End
	if comma := sp.commaAfter(e); comma == skipBlanks(sp.text, e.End) {
		end = comma + 1
	} else if comma >= 0 {
		sp.replace(comma, comma+1, "")
	}
	switch {
	case startsLine(sp.text, e.Start) && endsLine(sp.text, end):
		sp.replace(previousLineEnd(sp.text, e.Start), lineEnd(sp.text, end), "")
	case startsLine(sp.text, e.Start) && isAtEnd:
		sp.replace(e.Start, end, "")
	case isAtEnd:
		sp.replace(skipBlanksBack(sp.text, e.Start), end, "")
	default:
		sp.replace(e.Start, skipBlanks(sp.text, end), "")
	}
}

// joined makes one edit of those that touch, or that take out the same spaces.
func joined(sorted []udiff.Edit) (edits []udiff.Edit) {
	for _, edit := range sorted {
		if last := len(edits) - 1; last >= 0 && edit.Start <= edits[last].End {
			edits[last].End, edits[last].New = max(edits[last].End, edit.End), edits[last].New+edit.New
		} else {
			edits = append(edits, edit)
		}
	}
	return edits
}

// asWholeLines moves an edit that adds or removes lines past the line break before them. The text comes out the same,
// and a patch does not show the line before as changed.
func asWholeLines(text string, edits []udiff.Edit, newline string) []udiff.Edit {
	for i, edit := range edits {
		isBetweenBreaks := strings.HasPrefix(text[edit.Start:], newline) && strings.HasPrefix(text[edit.End:], newline)
		if isBetweenBreaks && strings.HasPrefix(cmp.Or(edit.New, newline), newline) {
			edits[i] = udiff.Edit{Start: edit.Start + len(newline), End: edit.End + len(newline), New: (edit.New + newline)[len(newline):]}
		}
	}
	return edits
}
