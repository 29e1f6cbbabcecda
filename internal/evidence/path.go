package evidence

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Indexes that stand for something other than one position.
const (
	// AnyIndex is any element of a list or set.
	AnyIndex = -1
	// CountIndex is the number of elements of a list, set or map.
	CountIndex = -2
	keyIndex   = -3
)

// Step is one key or index of a path.
type Step struct {
	Key   string
	Index int
}

// Key returns the step to an object's field or a map's entry.
func Key(key string) Step { return Step{Key: key, Index: keyIndex} }

// Index returns the step to a list's element.
func Index(i int) Step { return Step{Index: i} }

// IsKey reports whether the step is a key and not an index.
func (s Step) IsKey() bool { return s.Index == keyIndex }

// Path is a Pulumi property path. The empty path is the whole resource.
type Path []Step

// ParsePath reads a Pulumi property path, with "*" as AnyIndex. Text that does not parse gives its first
// name alone, so that nothing unchecked is ever printed.
func ParsePath(text string) Path {
	parsed, err := resource.ParsePropertyPath(text)
	if err != nil {
		if end := strings.IndexAny(text, ".["); end >= 0 {
			text = text[:end]
		}
		return Path{Key(text)}
	}
	path := make(Path, 0, len(parsed))
	for _, step := range parsed {
		switch step := step.(type) {
		case int:
			path = append(path, Index(max(step, AnyIndex)))
		case string:
			if step == "*" && !strings.Contains(text, `"*"`) {
				path = append(path, Index(AnyIndex))
			} else {
				path = append(path, Key(step))
			}
		}
	}
	return path
}

// String spells the path as Pulumi does.
func (p Path) String() string {
	text := make([]byte, 0, 64)
	for i, step := range p {
		switch {
		case step.Index == AnyIndex:
			text = append(text, "[*]"...)
		case step.Index >= 0:
			text = append(strconv.AppendInt(append(text, '['), int64(step.Index), 10), ']')
		case !step.IsKey():
		case !isPlainName(step.Key):
			text = append(text, `["`+strings.ReplaceAll(step.Key, `"`, `\"`)+`"]`...)
		case i > 0:
			text = append(append(text, '.'), step.Key...)
		default:
			text = append(text, step.Key...)
		}
	}
	return string(text)
}

func isPlainName(key string) bool {
	for _, c := range []byte(key) {
		if plain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'; !plain {
			return false
		}
	}
	return key != ""
}

// Append returns a new path, never one that shares p's memory.
func (p Path) Append(steps ...Step) Path { return slices.Concat(p, steps) }

// HasPrefix reports whether the path is at or below prefix.
func (p Path) HasPrefix(prefix Path) bool {
	return len(prefix) <= len(p) && slices.Equal(p[:len(prefix)], prefix)
}

// Matches reports whether the path is at or below p, in which AnyIndex stands for any key or index.
func (p Path) Matches(path Path) bool {
	return len(p) <= len(path) && slices.EqualFunc(p, path[:len(p)], func(a, b Step) bool { return a == b || a.Index == AnyIndex })
}

// Overlaps reports whether either path is at or below the other.
func (p Path) Overlaps(other Path) bool { return p.HasPrefix(other) || other.HasPrefix(p) }

// Top is the name of the top-level property, or "" for the whole resource.
func (p Path) Top() string {
	if len(p) == 0 {
		return ""
	}
	return p[0].Key
}

// OutermostList returns the path of the first list or set that p passes through.
func (p Path) OutermostList() (Path, bool) {
	i := slices.IndexFunc(p, func(s Step) bool { return !s.IsKey() })
	return p[:max(i, 0)], i >= 0
}

// WithoutIndexes returns the path with every index as AnyIndex.
func (p Path) WithoutIndexes() Path {
	general := p.Append()
	for i, step := range general {
		if !step.IsKey() {
			general[i] = Index(AnyIndex)
		}
	}
	return general
}

// PathSet answers how a path lies to many others in time proportional to its own length.
// The zero value is empty.
type PathSet struct {
	member   bool
	children map[Step]*PathSet
}

// NewPathSet returns the set of the given paths.
func NewPathSet(paths ...Path) *PathSet {
	set := &PathSet{}
	for _, path := range paths {
		set.Add(path)
	}
	return set
}

// Add puts a path in the set.
func (s *PathSet) Add(path Path) {
	for _, step := range path {
		next := s.children[step]
		if next == nil {
			if s.children == nil {
				s.children = map[Step]*PathSet{}
			}
			next = &PathSet{}
			s.children[step] = next
		}
		s = next
	}
	s.member = true
}

func (s *PathSet) find(path Path) *PathSet {
	for _, step := range path {
		if s == nil {
			break
		}
		s = s.children[step]
	}
	return s
}

// Has reports whether the path itself is in the set.
func (s *PathSet) Has(path Path) bool {
	node := s.find(path)
	return node != nil && node.member
}

// HasAtOrBelow reports whether the set holds the path or one below it.
func (s *PathSet) HasAtOrBelow(path Path) bool {
	node := s.find(path)
	return node != nil && (node.member || len(node.children) > 0)
}

// Above returns the length of the shortest member that the path is at or below.
func (s *PathSet) Above(path Path) (length int, found bool) {
	for ; s != nil; length++ {
		if s.member || length == len(path) {
			return length, s.member
		}
		s = s.children[path[length]]
	}
	return 0, false
}

// Overlaps reports whether the set holds the path, one above it or one below it.
func (s *PathSet) Overlaps(path Path) bool {
	_, above := s.Above(path)
	return above || s.HasAtOrBelow(path)
}
