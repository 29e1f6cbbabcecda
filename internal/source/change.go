package source

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Change is one fix. It is made whole or not at all.
type Change struct {
	Steps   []Step
	Options Options
	// Schema tells a field, whose name Python spells differently, from a map's key. It may be nil.
	Schema *evidence.Schema
}

// Step edits one input. Its indexes are those of the unedited program. Values are as encoding/json decodes them.
type Step struct {
	Path evidence.Path
	// Old is nil if the step adds the value, and New if it removes it.
	Old, New any
}

// Options is what a change adds to a resource's options.
type Options struct {
	IgnoreChanges       []string
	Alias               *note.AliasParts
	DeleteBeforeReplace bool
}

// IsEmpty reports whether there is nothing to add.
func (o Options) IsEmpty() bool {
	return o.IgnoreChanges == nil && o.Alias == nil && !o.DeleteBeforeReplace
}

// Steps returns the fewest steps, as far as that is easy to see, from one version of the inputs to another. What is
// equal in both is not touched, so it may be computed.
func Steps(before, after map[string]any) []Step { return stepsAt(nil, before, after) }

func stepsAt(path evidence.Path, before, after any) (steps []Step) {
	oldFields, wasObject := before.(map[string]any)
	newFields, isObject := after.(map[string]any)
	oldElements, wasList := before.([]any)
	newElements, isList := after.([]any)
	switch {
	case reflect.DeepEqual(before, after):
		return nil
	case wasObject && isObject:
		keys := slices.AppendSeq(slices.Collect(maps.Keys(oldFields)), maps.Keys(newFields))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			steps = append(steps, stepsAt(path.Append(evidence.Key(key)), oldFields[key], newFields[key])...)
		}
		return steps
	case wasList && isList:
		return stepsInList(path, oldElements, newElements)
	default:
		return []Step{{Path: path, Old: before, New: after}}
	}
}

func stepsInList(path evidence.Path, before, after []any) (steps []Step) {
	rest := after
	for i, element := range before {
		if len(rest) > 0 && reflect.DeepEqual(element, rest[0]) {
			rest = rest[1:]
		} else {
			steps = append(steps, Step{Path: path.Append(evidence.Index(i)), Old: element})
		}
	}
	if onlyRemoves := len(rest) == 0; onlyRemoves {
		return steps
	}
	// No step can put a null into a list.
	if slices.Contains(before, nil) || slices.Contains(after, nil) {
		return []Step{{Path: path, Old: before, New: after}}
	}
	steps = nil
	at := func(elements []any, i int) any {
		if i < len(elements) {
			return elements[i]
		}
		return nil
	}
	for i := range max(len(before), len(after)) {
		steps = append(steps, stepsAt(path.Append(evidence.Index(i)), at(before, i), at(after, i))...)
	}
	return steps
}

// The reasons to leave a declaration alone.
var (
	errComputed  = errors.New("the value is computed, or shared with other code")
	errNoKeyword = errors.New("the key cannot be written as a keyword argument")
	errElsewhere = errors.New("the declaration does not have the value that Pulumi was given")
)

func (c Change) makeIn(editor Editor, p *program, d *declaration) error {
	for _, step := range c.Steps {
		inputs, err := editor.inputsOf(d)
		if err != nil {
			return err
		}
		if err := c.makeStep(editor, inputs, step); err != nil {
			return err
		}
	}
	if c.Options.IsEmpty() {
		return nil
	}
	return editor.addOptions(p, d, c.Options)
}

func (c Change) makeStep(s spelling, inputs *node, step Step) error {
	parent, last := inputs, len(step.Path)-1
	for depth := range last {
		e, err := c.entryAt(s, parent, step.Path[:depth+1])
		if err != nil {
			return err
		}
		if e == nil {
			return errElsewhere
		}
		parent = e.Value.current()
	}
	e, err := c.entryAt(s, parent, step.Path)
	switch {
	case err != nil:
		return err
	case e == nil:
		return c.addTo(s, parent, step)
	}

	old := e.Value.current()
	switch {
	case !old.isLiteral():
		return errComputed
	case !mayHold(old, step.Old):
		return errElsewhere
	case step.New == nil && parent.IsPartial:
		// A spread may have the same key.
		return errComputed
	case step.New == nil:
		e.isRemoved = true
	default:
		e.Value.replacement = c.nodeOf(s, step.Path, step.New)
	}
	return nil
}

func (c Change) addTo(s spelling, parent *node, step Step) error {
	at := step.Path[len(step.Path)-1]
	switch {
	case parent.IsPartial:
		return errComputed
	case step.Old != nil, !at.IsKey() && at.Index != len(parent.Entries):
		return errElsewhere
	case parent.Kind == keywords && c.isInMap(step.Path) && !identifier.MatchString(at.Key):
		return errNoKeyword
	case at.IsKey():
		parent.add(c.keyAt(s, step.Path, parent.Kind), c.nodeOf(s, step.Path, step.New))
	default:
		parent.add(nil, c.nodeOf(s, step.Path, step.New))
	}
	return nil
}

// entryAt looks up the last step of a path. It returns nil if the collection has no such entry.
func (c Change) entryAt(s spelling, parent *node, path evidence.Path) (*entry, error) {
	at := path[len(path)-1]
	switch {
	case parent.Kind == computed, parent.Kind == list && parent.IsPartial:
		return nil, errComputed
	case at.IsKey() && parent.hasFields():
		e := parent.field(at.Key)
		// Python takes a field under either name. Without a schema any key may be one.
		if e == nil && !c.isInMap(path) {
			e = parent.field(s.fieldName(at.Key))
		}
		if parent.mayOverride(e) {
			return nil, errComputed
		}
		return e, nil
	case at.IsKey() || parent.Kind != list:
		return nil, errElsewhere
	case at.Index < len(parent.Entries):
		return parent.Entries[at.Index], nil
	default:
		return nil, nil
	}
}

// mayHold is false if a literal is not what the program passed on, as when a transform changes it. A YAML program's
// numbers and booleans may have become strings.
func mayHold(n *node, value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return n.hasFields()
	case []any:
		return n.Kind == list && len(n.Entries) == len(value)
	default:
		return n.Kind == scalar && fmt.Sprint(n.Value) == fmt.Sprint(value)
	}
}

func (c Change) isInMap(path evidence.Path) bool {
	return c.Schema.At(path[:len(path)-1]).Is().Type == evidence.MapType
}

// keyAt spells the last key of a path, in a collection of the given kind.
func (c Change) keyAt(s spelling, path evidence.Path, in kind) *string {
	key := path[len(path)-1].Key
	mayBeField := len(path) == 1 || in == keywords || c.Schema.At(path[:len(path)-1]).Is().Type == evidence.ObjectType
	if mayBeField && !c.isInMap(path) {
		key = s.fieldName(key)
	}
	return &key
}

func (c Change) nodeOf(s spelling, path evidence.Path, value any) *node {
	switch value := value.(type) {
	case map[string]any:
		n := newNode(object)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if below := path.Append(evidence.Key(key)); value[key] != nil {
				n.add(c.keyAt(s, below, object), c.nodeOf(s, below, value[key]))
			}
		}
		return n
	case []any:
		n := newNode(list)
		for i, element := range value {
			n.add(nil, c.nodeOf(s, path.Append(evidence.Index(i)), element))
		}
		return n
	default:
		return newScalar(value)
	}
}

func newNode(k kind) *node { return &node{Kind: k, isNew: true} }

func newScalar(value any) *node { return &node{Kind: scalar, Value: value, isNew: true} }

func newCode(code string) *node { return &node{Kind: computed, code: code, isNew: true} }
