package source

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// The library says where each node starts, as a line and a column. This file finds the offsets, and where each ends.

var (
	errorLine = regexp.MustCompile(`^yaml: line (\d+)`)
	// otherBreak matches what YAML takes for a line break, and an editor does not.
	otherBreak = regexp.MustCompile("\r([^\n]|$)|[\u0085\u2028\u2029\ufeff]")
	quoted     = regexp.MustCompile(`^("(\\(.|\n)|[^"\\])*"|'(''|[^'])*')`)
	// nodeProperties matches an anchor or a tag, with the space after it.
	nodeProperties = regexp.MustCompile(`^([&!][^\s,\[\]{}]*[ \t]*)+`)
)

func parseYAML(text string) (*program, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		// The library's error may quote the file.
		if line := errorLine.FindStringSubmatch(err.Error()); line != nil {
			return nil, fmt.Errorf("it does not parse, near line %s", line[1])
		}
		return nil, errors.New("it does not parse")
	}
	if otherBreak.MatchString(text) {
		return nil, errors.New("it has a line break other than LF or CRLF, or a byte order mark in the middle")
	}
	p := &program{}
	if len(document.Content) == 0 {
		return p, nil
	}
	l := newLocator(text)
	resources := valueOf(document.Content[0], "resources")
	for i := 0; resources.Kind == yaml.MappingNode && resources.Anchor == "" && i < len(resources.Content); i += 2 {
		key, body := resources.Content[i], resources.Content[i+1]
		name := cmp.Or(valueOf(body, "name").Value, key.Value)
		e := l.entry(key, body)
		declared := TargetOf(name, valueOf(body, "type").Value)
		p.Declarations = append(p.Declarations, &declaration{
			Start: e.Start, Line: key.Line, LastLine: key.Line, Name: &name, Type: declared.Type, Root: e.Value, key: key.Value, pkg: declared.Package,
		})
	}
	if l.isLost {
		return nil, errWouldDamage
	}
	return p, nil
}

// valueOf returns an empty node if there is no such key.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &yaml.Node{}
}

type locator struct {
	text       string
	lineStarts []int
	// The last position is kept, so that a file on one line is not counted through for every node.
	line, column, offset int
	// isLost is set once the text is not what the library's positions lead to expect.
	isLost bool
}

func newLocator(text string) *locator {
	l := &locator{text: text}
	start := 0
	for line := range strings.Lines(text) {
		l.lineStarts, start = append(l.lineStarts, start), start+len(line)
	}
	l.lineStarts = append(l.lineStarts, len(text))
	return l
}

func (l *locator) startOf(n *yaml.Node) int {
	if n.Line != l.line || n.Column < l.column {
		l.line, l.column, l.offset = n.Line, 1, l.lineStarts[min(n.Line, len(l.lineStarts))-1]
	}
	for ; l.column < n.Column && l.offset < len(l.text); l.column++ {
		_, size := utf8.DecodeRuneInString(l.text[l.offset:])
		l.offset += size
	}
	return l.offset
}

// after returns the offset past a mark that must come next, apart from space and comments.
func (l *locator) after(at int, mark string) int {
	at = skipSpace(l.text, at, "#")
	if !strings.HasPrefix(l.text[at:], mark) {
		l.isLost = true
		return at
	}
	return at + len(mark)
}

func (l *locator) entry(key, value *yaml.Node) *entry {
	name := l.node(key, 0)
	e := &entry{Start: name.Start}
	if _, isString := name.Value.(string); name.Kind == scalar && key.ShortTag() != "!!merge" {
		text := key.Value
		if isString {
			text, _ = unescapeInterpolation(text)
		}
		e.Key = &text
	}
	e.Value = l.node(value, l.after(name.End, ":"))
	e.End = e.Value.End
	return e
}

// node takes the offset past the colon or dash in front of it.
func (l *locator) node(from *yaml.Node, lead int) *node {
	n := &node{Kind: computed, Start: l.startOf(from), Open: lead}
	content := n.Start + len(nodeProperties.FindString(l.text[n.Start:]))
	switch {
	case from.Kind == yaml.AliasNode:
		n.End = min(len(l.text), n.Start+len("*"+from.Value))
	case from.Kind == yaml.ScalarNode:
		l.scalar(n, from, content)
	case from.Style&yaml.FlowStyle != 0:
		l.flow(n, from, content)
	default:
		l.block(n, from, content)
	}
	// An anchor's value is shared, and a tag may give it any meaning.
	if content > n.Start || isFunction(n) {
		n.Kind, n.Entries, n.Value = computed, nil, nil
	}
	return n
}

func isFunction(n *node) bool {
	return n.Kind == object && len(n.Entries) == 1 && n.Entries[0].Key != nil && strings.HasPrefix(strings.ToLower(*n.Entries[0].Key), "fn::")
}

func (l *locator) scalar(n *node, from *yaml.Node, content int) {
	switch {
	case from.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		n.End = content + len(quoted.FindString(l.text[content:]))
	case from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.End = l.endOfWords(lineEnd(l.text, content), from.Value)
		if hasComment := strings.Contains(l.text[content:lineEnd(l.text, content)], "#"); hasComment {
			return
		}
	case from.Value == "" && content == n.Start:
		// There is no text to replace.
		n.Start, n.End = n.Open, n.Open
		return
	default:
		n.End = l.endOfWords(content, from.Value)
	}

	var value any
	if from.Decode(&value) != nil {
		return
	}
	switch value := value.(type) {
	case int:
		n.Kind, n.Value = scalar, float64(value)
	case float64, bool, nil:
		n.Kind, n.Value = scalar, value
	default:
		if text, isLiteral := unescapeInterpolation(from.Value); isLiteral {
			n.Kind, n.Value = scalar, text
		}
	}
}

// endOfWords finds a value in text that has no escapes, and may have other spaces and line breaks.
func (l *locator) endOfWords(at int, value string) int {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(blanks+"\n", r) }) {
		at = len(l.text) - len(strings.TrimLeft(l.text[at:], blanks+"\r\n"))
		if !strings.HasPrefix(l.text[at:], word) {
			l.isLost = true
			return at
		}
		at += len(word)
	}
	return at
}

func (l *locator) flow(n *node, from *yaml.Node, content int) {
	open, closing := "[", "]"
	if from.Kind == yaml.MappingNode {
		open, closing = "{", "}"
	}
	n.Open = l.after(content, open)
	l.entries(n, from, func(element *yaml.Node, _ int) *entry {
		value := l.node(element, 0)
		return &entry{Start: value.Start, End: value.End, Value: value}
	}, n.Open)
	end := n.End
	if next := skipSpace(l.text, end, "#"); strings.HasPrefix(l.text[next:], ",") {
		end = next + 1
	}
	n.End = l.after(end, closing)
}

func (l *locator) block(n *node, from *yaml.Node, content int) {
	n.isBlock = true
	l.entries(n, from, func(element *yaml.Node, previousEnd int) *entry {
		lead := l.after(previousEnd, "-")
		value := l.node(element, lead)
		return &entry{Start: lead - len("-"), End: value.End, Value: value}
	}, content)
}

// entries reads a collection's, and sets its end to that of the last one.
func (l *locator) entries(n *node, from *yaml.Node, element func(element *yaml.Node, previousEnd int) *entry, start int) {
	n.Kind, n.End = list, start
	step := 1
	if from.Kind == yaml.MappingNode {
		n.Kind, step = object, 2
	}
	for i := 0; i < len(from.Content) && !l.isLost; i += step {
		var e *entry
		if n.Kind == list {
			e = element(from.Content[i], n.End)
		} else {
			e = l.entry(from.Content[i], from.Content[i+1])
			n.IsPartial = n.IsPartial || e.Key == nil
		}
		n.Entries, n.End = append(n.Entries, e), e.End
	}
}
