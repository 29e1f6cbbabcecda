package source

import (
	"errors"
	"slices"
	"strings"
)

// program is a parsed file. The parsers that run in another process write it as JSON. Offsets are in bytes.
type program struct {
	// Declarations has every call that may declare a resource, in the order of the text.
	Declarations []*declaration
	// Module is the name under which the file has Pulumi's SDK, or "". Imported has what it takes from the SDK by name.
	Module   string
	Imported []string
	// Import is the line that would import the SDK, and ImportAt where it would go.
	Import   string
	ImportAt int

	text        string
	byLine      map[int][]*declaration
	byName      map[string][]*declaration
	needsImport bool
}

// declaration is one call, or one entry of a YAML program's resources.
type declaration struct {
	// Start tells it from the others.
	Start int
	// An SDK may report any line from Line to LastLine.
	Line, LastLine, Column int
	// Name is nil if the resource's name is computed. Type is the last part of the class's or type's name.
	Name *string
	Type string
	// Root has the call's arguments, or the entry's fields.
	Root *node
	// key is the name by which a YAML program refers to it.
	key string
	// pkg starts a YAML resource's type. A component may have a child with its own name and class, from another package.
	pkg string
}

type kind string

const (
	scalar kind = "scalar"
	object kind = "object"
	list   kind = "list"
	// keywords is a Python call, whose keyword arguments are like an object's fields.
	keywords kind = "keywords"
	// computed is any expression that is not a literal. It is never edited.
	computed kind = "computed"
)

// node is an expression in the text, or one that is to be written.
type node struct {
	Kind       kind
	Start, End int
	// Value is a scalar's string, float64, bool or nil.
	Value any
	// Open is just after a collection's opening bracket. In YAML's block style it is after the colon or dash in front.
	Open    int
	Entries []*entry
	// IsPartial is set on a collection that has a spread or a computed key.
	IsPartial bool
	// Function is what a Python call calls.
	Function string
	isBlock  bool

	// isNew is set on a node that is not in the text. code is then a computed node's text.
	isNew bool
	code  string
	// replacement takes the node's place.
	replacement *node
	// mergedWith is the new options that the function mergeFunction is to merge with this node's.
	mergedWith    *node
	mergeFunction string
}

// entry is a field, an element or an argument. Start and End take in its key, and not its comma.
type entry struct {
	// Key is nil for an element, a positional argument and a spread.
	Key        *string
	Start, End int
	Value      *node
	isRemoved  bool
}

func (n *node) hasFields() bool { return n.Kind == object || n.Kind == keywords }

// field returns the last entry with one of the names, or nil.
func (n *node) field(names ...string) *entry {
	for _, e := range slices.Backward(n.Entries) {
		if e.Key != nil && !e.isRemoved && slices.Contains(names, *e.Key) {
			return e
		}
	}
	return nil
}

// mayOverride reports whether an object has a spread or a computed key after an entry, which may be nil.
func (n *node) mayOverride(e *entry) bool {
	at := slices.Index(n.Entries, e)
	return n.Kind == object && at >= 0 && slices.ContainsFunc(n.Entries[at:], func(later *entry) bool { return later.Key == nil })
}

// add takes nil for the key of an element.
func (n *node) add(key *string, value *node) {
	n.Entries = append(n.Entries, &entry{Key: key, Value: value})
}

// current is the node with its changes.
func (n *node) current() *node {
	if n.replacement != nil {
		return n.replacement
	}
	return n
}

func (n *node) isLiteral() bool {
	return n.Kind != computed && !n.IsPartial && !slices.ContainsFunc(n.Entries, func(e *entry) bool { return !e.Value.isLiteral() })
}

func (n *node) clone() *node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.replacement, clone.mergedWith, clone.Entries = n.replacement.clone(), n.mergedWith.clone(), nil
	for _, e := range n.Entries {
		copied := *e
		copied.Value = e.Value.clone()
		clone.Entries = append(clone.Entries, &copied)
	}
	return &clone
}

// meaning is what the node says once its changes are made, whatever its layout. All computed nodes have the same.
func (n *node) meaning() any {
	n = n.current()
	switch {
	case n.Kind == computed || n.mergedWith != nil:
		return computed
	case n.Kind == scalar:
		return n.Value
	}
	meaning := []any{n.Kind}
	for _, e := range n.Entries {
		if !e.isRemoved {
			meaning = append(meaning, e.Key, e.Value.meaning())
		}
	}
	return meaning
}

func (p *program) index(text string) {
	p.text, p.byLine, p.byName = text, map[int][]*declaration{}, map[string][]*declaration{}
	for _, d := range p.Declarations {
		for line := d.Line; line <= d.LastLine; line++ {
			p.byLine[line] = append(p.byLine[line], d)
		}
		if d.Name != nil {
			p.byName[*d.Name] = append(p.byName[*d.Name], d)
		}
	}
}

var errNotFound = errors.New("its declaration could not be found")

// find goes by the line if the SDK gave one, and otherwise by the name. It refuses to guess among several.
func (p *program) find(target Target) (*declaration, error) {
	hasType := func(d *declaration) bool {
		return strings.EqualFold(d.Type, target.Type) && (d.pkg == "" || d.pkg == target.Package)
	}
	candidates := slices.DeleteFunc(slices.Clone(p.byName[target.Name]), func(d *declaration) bool { return !hasType(d) })
	if target.Line > 0 {
		candidates = slices.DeleteFunc(slices.Clone(p.byLine[target.Line]), func(d *declaration) bool {
			if d.Name != nil {
				return *d.Name != target.Name
			}
			// A subclass or a helper may pass on other arguments than it is given.
			return !hasType(d)
		})
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(d *declaration) bool {
			return !hasType(d) || (target.Column > 0 && d.Column != target.Column)
		})
	}
	if len(candidates) != 1 {
		return nil, errNotFound
	}
	return candidates[0], nil
}

// fromSDK returns the code for one of the SDK's names, and has the SDK imported if that takes it.
func (p *program) fromSDK(name string) string {
	switch {
	case slices.Contains(p.Imported, name):
		return name
	case p.Module != "":
		return p.Module + "." + name
	default:
		p.needsImport = true
		return "pulumi." + name
	}
}
