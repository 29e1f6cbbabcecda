// Package secrets decides how much of a path may be printed. The keys of a secret map are part of the secret.
package secrets

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Marks is what is known of one resource's secrets, from any number of versions of its inputs and state. What
// was secret in one of them is secret. The zero value knows of none.
type Marks struct {
	// Indexes are left out of secret and open, since the versions order and wrap their lists differently.
	secret evidence.PathSet
	// open has, sorted, each path of the program that is in no secret. Those are many, so only their hashes are kept.
	open []place
	// keys holds each key that stands inside a secret. A provider may copy such a map to a property without a mark.
	keys map[string]bool
	all  bool
}

// place is the hash of a path's keys. Its seed is random, so no input can be made to collide with another.
type place uint64

var seed = maphash.MakeSeed()

func (p place) below(key string) place {
	type step struct {
		from place
		key  string
	}
	return place(maphash.Comparable(seed, step{p, key}))
}

func keysOf(path evidence.Path) evidence.Path {
	return slices.DeleteFunc(path.Append(), func(step evidence.Step) bool { return !step.IsKey() })
}

// Mark records that the values at the paths are secret.
func (m *Marks) Mark(paths ...evidence.Path) {
	for _, path := range paths {
		m.secret.Add(keysOf(path))
	}
}

// MarkAll takes every property for secret, for a resource whose marks could not all be read.
func (m *Marks) MarkAll() { m.all = true }

// Any reports whether anything is marked.
func (m *Marks) Any() bool { return m.all || m.secret.HasAtOrBelow(nil) }

// Show records the keys of the program's inputs, once their secrets are marked: the rest it has in the open.
func (m *Marks) Show(program *evidence.Value) {
	var walk func(v *evidence.Value, path evidence.Path, at place)
	walk = func(v *evidence.Value, path evidence.Path, at place) {
		for _, element := range v.Elements() {
			walk(element, path, at)
		}
		for _, key := range evidence.Keys(v) {
			below := at.below(key)
			if _, inSecret := m.secret.Above(path); inSecret {
				m.hideKey(key)
			} else {
				m.open = append(m.open, below)
			}
			walk(v.Field(key), append(path, evidence.Key(key)), below)
		}
	}
	walk(program, nil, 0)
	slices.Sort(m.open)
	m.open = slices.Clone(slices.Compact(m.open))
}

func (m *Marks) isOpen(at place) bool {
	_, found := slices.BinarySearch(m.open, at)
	return found
}

func (m *Marks) hideKey(key string) {
	if m.keys == nil {
		m.keys = map[string]bool{}
	}
	m.keys[key] = true
}

// View is the marks with what else bears on a path.
type View struct {
	*Marks
	// Schema knows the sensitive attributes, and which keys are only the names of fields.
	Schema *evidence.Schema
	// Doubt says that the marks of the recorded inputs and state were not seen. A key is then printed only if
	// the schema names it or the program has it in the open.
	Doubt bool
	// HoldsSecret, unless it is nil, reports whether a key has a secret of the run in it, as when a service lists its
	// grants by token. It is asked only about keys that the program does not have in the open.
	HoldsSecret func(key string) bool
}

func (v View) mayBeSecret(key string) bool {
	return v.Doubt || v.keys[key] || (v.HoldsSecret != nil && v.HoldsSecret(key))
}

// Learn notes the keys that are cut from a path. Call it for all the resource's paths before the first [View.Cut].
func (v View) Learn(path evidence.Path) {
	for _, step := range path[v.marked(path):] {
		if step.IsKey() {
			v.hideKey(step.Key)
		}
	}
}

// Hide notes every key that stands inside a secret or a sensitive attribute of one version of the resource.
func (v View) Hide(value *evidence.Value) {
	var walk func(value *evidence.Value, path evidence.Path)
	walk = func(value *evidence.Value, path evidence.Path) {
		for i, element := range value.Elements() {
			walk(element, append(path, evidence.Index(i)))
		}
		for _, key := range evidence.Keys(value) {
			below := append(path, evidence.Key(key)) //nolint:gocritic // Nothing keeps the path.
			if v.marked(below) < len(below) {
				v.hideKey(key)
			}
			walk(value.Field(key), below)
		}
	}
	walk(value, nil)
}

// HasKey reports whether a path has a key that is not known to be the name of a field.
func (v View) HasKey(path evidence.Path) bool {
	schema := v.Schema
	for i, step := range path {
		schema = schema.Child(step)
		if i > 0 && step.IsKey() && schema.Is().Name == "" {
			return true
		}
	}
	return false
}

// marked is the length of the path down to its first secret or sensitive value.
func (v View) marked(path evidence.Path) int {
	length := len(v.Schema.Printable(path))
	if !v.Any() {
		return length
	}
	keys, inSecret := v.secret.Above(keysOf(path))
	switch {
	case v.all:
		return min(1, len(path))
	case !inSecret:
		return length
	}
	end := 0
	for ; keys > 0; end++ {
		if path[end].IsKey() {
			keys--
		}
	}
	return min(length, end)
}

// Cut returns the part of a path that may be printed. A top-level property's name always may.
func (v View) Cut(path evidence.Path) evidence.Path {
	path = path[:v.marked(path)]
	if len(v.keys) == 0 && !v.Doubt && v.HoldsSecret == nil {
		return path
	}
	schema, at := v.Schema, place(0)
	for i, step := range path {
		schema = schema.Child(step)
		if step.IsKey() {
			at = at.below(step.Key)
		}
		if isName := i == 0 || !step.IsKey() || schema.Is().Name != ""; isName {
			continue
		}
		if !v.isOpen(at) && v.mayBeSecret(step.Key) {
			return path[:i]
		}
	}
	return path
}

// IsSecret reports whether a path is at or inside a secret or a sensitive attribute.
func (v View) IsSecret(path evidence.Path) bool {
	return v.marked(path.Append(evidence.Key(""))) <= len(path)
}

// Shows reports whether a value that stands at a path has nothing secret in it, and no key that would be cut.
func (v View) Shows(path evidence.Path, value *evidence.Value) bool {
	if v.IsSecret(path) || len(v.Cut(path)) < len(path) {
		return false
	}
	for i, element := range value.Elements() {
		if !v.Shows(append(path, evidence.Index(i)), element) {
			return false
		}
	}
	return !slices.ContainsFunc(evidence.Keys(value), func(key string) bool { return !v.Shows(append(path, evidence.Key(key)), value.Field(key)) })
}

// Printable is [View.Cut] for a path that may have been read from a provider's answer. Pulumi's spelling does not escape
// backslashes, so a key with one, or with a quote, may have been read wrongly. Such a path keeps its property alone.
func (v View) Printable(path evidence.Path) evidence.Path {
	cut := v.Cut(path)
	mayHide := v.Any() || v.Doubt
	text := path.String()
	isAmbiguous := evidence.ParsePath(text).String() != text
	hasQuote := strings.Contains(text, `\"`)
	switch {
	case isAmbiguous && v.Schema != nil:
		return cut[:min(1, len(cut))]
	case mayHide && (isAmbiguous || hasQuote):
		return cut[:min(1, len(cut))]
	default:
		return cut
	}
}
