package source

import (
	"cmp"
	"strconv"
	"strings"
)

// spelling is how a language writes literals.
type spelling interface {
	// fieldName is the language's name for a property that Pulumi has in camel case.
	fieldName(name string) string
	// quote writes a string. like is the quotation mark to prefer, or 0.
	quote(text string, like byte) string
	// key writes an object's key, without what follows it.
	key(name string, like byte) string
	style() style
}

type style struct {
	null, yes, no string
	// padding stands inside the braces of an object on one line.
	padding string
	// comment starts one that runs to the end of the line.
	comment string
	// indent is one level, if the file does not show it.
	indent string
}

// longestInline is the most bytes that a new collection takes on one line, where its neighbours each have their own.
const longestInline = 70

// writer writes new nodes as the text around them is written.
type writer struct {
	spelling
	newline string
	// unit is one level of indentation, and mark the declaration's quotation mark, or 0.
	unit string
	mark byte
}

// value writes on one line, unless the line's indentation is given and the value is long.
func (w writer) value(n *node, indent *string) string {
	n = n.current()
	switch n.Kind {
	case scalar:
		return w.scalar(n.Value, w.mark)
	case computed:
		return n.code
	}
	open, closing, padding := "{", "}", w.style().padding
	switch n.Kind {
	case list:
		open, closing, padding = "[", "]", ""
	case keywords:
		open, closing, padding = n.Function+"(", ")", ""
	}
	if len(n.Entries) == 0 {
		return open + closing
	}
	inline := open + padding + strings.Join(w.entries(n.Kind, n.Entries, nil), ", ") + padding + closing
	if indent == nil || len(inline) <= longestInline {
		return inline
	}
	inner := *indent + w.unit
	return open + w.newline + inner + strings.Join(w.entries(n.Kind, n.Entries, &inner), ","+w.newline+inner) + w.newline + *indent + closing
}

func (w writer) entries(in kind, entries []*entry, indent *string) (texts []string) {
	for _, e := range entries {
		value := w.value(e.Value, indent)
		switch {
		case e.Key == nil:
			texts = append(texts, value)
		case in == keywords:
			texts = append(texts, *e.Key+"="+value)
		default:
			texts = append(texts, w.key(*e.Key, w.mark)+": "+value)
		}
	}
	return texts
}

func (w writer) scalar(value any, mark byte) string {
	switch value := value.(type) {
	case string:
		return w.quote(value, mark)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		if value {
			return w.style().yes
		}
		return w.style().no
	default:
		return w.style().null
	}
}

// singleQuoted rewrites a string in double quotes, for a language that has the same escapes in both.
func singleQuoted(doubleQuoted string) string {
	inner := doubleQuoted[1 : len(doubleQuoted)-1]
	return "'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(inner) + "'"
}

// writerFor takes the quotation mark and the indentation from a declaration's own text.
func writerFor(s spelling, text string, d *declaration, newline string) writer {
	w := writer{spelling: s, newline: newline}
	var look func(n *node)
	look = func(n *node) {
		if _, isString := n.Value.(string); isString && !n.isNew && w.mark == 0 {
			w.mark = markOf(text, n)
		}
		for _, e := range n.Entries {
			if n.isNew || e.Value.isNew {
				continue
			}
			if w.unit == "" && startsLine(text, e.Start) {
				w.unit = strings.TrimPrefix(indentAt(text, e.Start), indentAt(text, n.Open-1))
			}
			look(e.Value)
		}
	}
	look(d.Root)
	w.unit = cmp.Or(w.unit, s.style().indent)
	return w
}

// markOf returns 0 for a node that does not end in a quotation mark.
func markOf(text string, n *node) byte {
	if n.End > n.Start && (text[n.End-1] == '"' || text[n.End-1] == '\'') {
		return text[n.End-1]
	}
	return 0
}
