package evidence

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

// parseDocument reads a JSON or YAML object or list. It returns nil for anything that it cannot compare
// faithfully, such as a key that is no string. pay is asked for the values that aliases repeat.
func parseDocument(text string, pay func(values int) bool) *document {
	var c converter
	parsed := &document{format: YAML}
	if isBracketed(text) && json.Valid([]byte(text)) {
		var tree any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		c.failed = decoder.Decode(&tree) != nil
		parsed.format, parsed.Value = JSON, c.fromJSON(tree, 0)
	} else {
		// Decoding into nodes expands no alias, and skips the check for repeated keys, which is quadratic.
		var root, rest yaml.Node
		decoder := yaml.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&root) != nil || len(root.Content) != 1 || !errors.Is(decoder.Decode(&rest), io.EOF) {
			return nil
		}
		c.anchors, c.pay = map[*yaml.Node]anchor{}, pay
		parsed.Value = c.fromYAML(root.Content[0], 0)
	}
	hasStructure := parsed.kind == Object || parsed.kind == List
	if c.failed || !hasStructure {
		return nil
	}
	parsed.values = parsed.count()
	return parsed
}

func (v *Value) count() int {
	n := 1
	for i := range v.children {
		n += v.children[i].count()
	}
	return n
}

// converter turns a parser's tree into a value. After it has failed its results mean nothing.
type converter struct {
	failed  bool
	anchors map[*yaml.Node]anchor
	pay     func(values int) bool
	// weight is the price of all that is converted so far, with aliases expanded.
	weight int
}

type anchor struct {
	value  Value
	weight int
}

func (c *converter) fail() Value {
	c.failed = true
	return Value{}
}

func (c *converter) fromJSON(tree any, depth int) Value {
	if c.failed || depth > MaxDepth {
		return c.fail()
	}
	switch tree := tree.(type) {
	case json.Number:
		return c.numeral(tree.String())
	case []any:
		elements := make([]Value, len(tree))
		for i, element := range tree {
			elements[i] = c.fromJSON(element, depth+1)
		}
		return NewList(elements)
	case map[string]any:
		fields := make([]Value, 0, len(tree))
		for key, field := range tree {
			fields = append(fields, c.fromJSON(field, depth+1).Named(key))
		}
		return NewObject(fields)
	default:
		return FromGo(tree)
	}
}

func (c *converter) numeral(text string) Value {
	// A float64 holds every whole number of this many digits, and most numbers are short.
	const exactDigits = 15
	if n, err := strconv.ParseFloat(text, 64); err == nil && len(text) <= exactDigits && !strings.ContainsAny(text, "eE") {
		return NewNumber(n)
	}
	if n := parseNumeral(text); n != nil {
		return NewBigNumber(n)
	}
	return c.fail()
}

func (c *converter) fromYAML(node *yaml.Node, depth int) Value {
	if c.failed || depth > MaxDepth {
		return c.fail()
	}
	start := c.weight
	c.weight += 1 + len(node.Value)/bytesPerValue
	var v Value
	switch node.Kind {
	case yaml.AliasNode:
		// The copy shares its anchor's memory, but every comparison walks it again. An anchor that holds its own
		// alias is not finished yet.
		target, finished := c.anchors[node.Alias]
		c.weight += target.weight
		if !finished || !c.pay(target.weight) {
			return c.fail()
		}
		return target.value
	case yaml.SequenceNode:
		elements := make([]Value, len(node.Content))
		for i, element := range node.Content {
			elements[i] = c.fromYAML(element, depth+1)
		}
		v = NewList(elements)
	case yaml.MappingNode:
		v = c.mapping(node, depth)
	default:
		v = c.scalar(node)
	}
	if node.Anchor != "" {
		c.anchors[node] = anchor{v, c.weight - start}
	}
	return v
}

// mapping gives a mapping its own keys and then those that it merges, of which the first wins.
func (c *converter) mapping(node *yaml.Node, depth int) Value {
	fields := make([]Value, 0, len(node.Content)/2)
	has := make(map[string]bool, len(node.Content)/2)
	var merged []Value
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := c.fromYAML(node.Content[i], depth+1)
		value := c.fromYAML(node.Content[i+1], depth+1)
		merges := node.Content[i].ShortTag() == "!!merge"
		switch {
		case merges && value.kind == List:
			merged = append(merged, value.children...)
		case merges:
			merged = append(merged, value)
		case key.kind != String || has[key.text]:
			return c.fail()
		default:
			has[key.text] = true
			fields = append(fields, value.Named(key.text))
		}
	}
	for _, source := range merged {
		if source.kind != Object || !c.pay(len(source.children)) {
			return c.fail()
		}
		for _, field := range source.children {
			if !has[field.key] {
				has[field.key], fields = true, append(fields, field)
			}
		}
	}
	return NewObject(fields)
}

func (c *converter) scalar(node *yaml.Node) Value {
	if tag := node.ShortTag(); tag == "!!str" || tag == "!!merge" {
		return NewString(node.Value)
	}
	// Decode is slow, and a plain whole number is the commonest value that needs it.
	if n, err := strconv.Atoi(node.Value); err == nil && node.ShortTag() == "!!int" && strconv.Itoa(n) == node.Value {
		return FromGo(n)
	}
	var resolved any
	if node.Decode(&resolved) != nil {
		return c.fail()
	}
	if moment, isTime := resolved.(time.Time); isTime {
		return NewString(moment.String())
	}
	return FromGo(resolved)
}
