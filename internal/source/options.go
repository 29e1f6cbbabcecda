package source

import (
	"errors"
	"reflect"
	"slices"

	"github.com/diffexplain/diffexplain/internal/note"
)

var errOldParent = errors.New("the alias has to refer to the old parent")

// aliasFields returns an alias's name and type. Each language has its own way to give the parent.
func aliasFields(k kind, parts *note.AliasParts, typeKey string) *node {
	alias := newNode(k)
	if parts.Name != "" {
		alias.set("name", newScalar(parts.Name))
	}
	if parts.Type != "" {
		alias.set(typeKey, newScalar(parts.Type))
	}
	return alias
}

func (n *node) set(key string, value *node) {
	if e := n.field(key); e != nil {
		e.Value.replacement = value
	} else {
		n.add(&key, value)
	}
}

// optionsNode returns the options as new code. alias may be nil.
func optionsNode(s spelling, k kind, ignored []string, alias *node, deletesFirst bool) *node {
	options := newNode(k)
	if ignored != nil {
		paths := newNode(list)
		for _, path := range ignored {
			paths.add(nil, newScalar(path))
		}
		options.set(s.fieldName("ignoreChanges"), paths)
	}
	if alias != nil {
		aliases := newNode(list)
		aliases.add(nil, alias)
		options.set("aliases", aliases)
	}
	if deletesFirst {
		options.set(s.fieldName("deleteBeforeReplace"), newScalar(true))
	}
	return options
}

// mergeInto adds new options to those in a literal. It reports false, and adds none, if it cannot see all that they would join.
func mergeInto(existing, added *node) bool {
	isHidden := func(option *entry) bool {
		e := existing.field(*option.Key)
		return e != nil && e.Value.current().Kind != option.Value.Kind
	}
	if !existing.hasFields() || existing.IsPartial || slices.ContainsFunc(added.Entries, isHidden) {
		return false
	}
	for _, option := range added.Entries {
		e := existing.field(*option.Key)
		if e == nil || option.Value.Kind != list {
			existing.set(*option.Key, option.Value)
			continue
		}
		for _, element := range option.Value.Entries {
			isSame := func(other *entry) bool { return reflect.DeepEqual(other.Value.meaning(), element.Value.meaning()) }
			if !slices.ContainsFunc(e.Value.Entries, isSame) {
				e.Value.add(nil, element.Value)
			}
		}
	}
	return true
}

// mergeOrWrap leaves options that are computed or shared as they are, and has one of the SDK's functions merge them with the new ones.
func mergeOrWrap(existing, added *node, function func() string) {
	switch {
	case existing.mergedWith != nil:
		mergeInto(existing.mergedWith, added)
	case !mergeInto(existing, added):
		existing.mergedWith, existing.mergeFunction = added, function()
	}
}
