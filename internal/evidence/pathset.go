package evidence

import "slices"

// PathSet answers how a path lies to many others in time proportional to its own length.
// The zero value is empty.
type PathSet struct {
	member bool
	// Most nodes have one child, so the first needs no map.
	firstStep Step
	first     *PathSet
	others    map[Step]*PathSet
}

func (s *PathSet) child(step Step) *PathSet {
	if step == s.firstStep {
		return s.first
	}
	return s.others[step]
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
		switch {
		case s.first == nil:
			s.firstStep, s.first = step, &PathSet{}
		case s.child(step) != nil:
		case s.others == nil:
			s.others = map[Step]*PathSet{step: {}}
		default:
			s.others[step] = &PathSet{}
		}
		s = s.child(step)
	}
	s.member = true
}

func (s *PathSet) find(path Path) *PathSet {
	for _, step := range path {
		if s == nil {
			break
		}
		s = s.child(step)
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
	return node != nil && (node.member || node.first != nil)
}

// Above returns the length of the shortest member that the path is at or below.
func (s *PathSet) Above(path Path) (length int, found bool) {
	for ; s != nil; length++ {
		if s.member || length == len(path) {
			return length, s.member
		}
		s = s.child(path[length])
	}
	return 0, false
}

// Overlaps reports whether the set holds the path, one above it or one below it.
func (s *PathSet) Overlaps(path Path) bool {
	_, above := s.Above(path)
	return above || s.HasAtOrBelow(path)
}

// Covering takes the members as patterns, in which AnyIndex stands for any key or index, and returns one that the
// path is at or below. It prefers a short one, and a name to a wildcard.
func (s *PathSet) Covering(path Path) (pattern Path, found bool) {
	if s == nil || s.member || len(path) == 0 {
		return nil, s != nil && s.member
	}
	for _, step := range path[0].patterns() {
		if rest, found := s.child(step).Covering(path[1:]); found {
			return Path{step}.Append(rest...), true
		}
	}
	return nil, false
}

// Touches takes the members as patterns too, and reports whether one is at, above or below the path.
func (s *PathSet) Touches(path Path) bool {
	if s == nil || s.member || len(path) == 0 {
		return s != nil && (s.member || s.first != nil)
	}
	return slices.ContainsFunc(path[0].patterns(), func(step Step) bool { return s.child(step).Touches(path[1:]) })
}

// patterns returns the steps of a pattern that match this one.
func (s Step) patterns() []Step {
	if s.Index == AnyIndex {
		return []Step{s}
	}
	return []Step{s, Index(AnyIndex)}
}

// ParsePatterns reads the entries of an option such as ignoreChanges. An empty entry names nothing.
func ParsePatterns(entries []string) *PathSet {
	set := &PathSet{}
	for _, entry := range entries {
		if pattern := ParsePath(entry); len(pattern) > 0 {
			set.Add(pattern)
		}
	}
	return set
}

// SetsMoreThan reports whether the inputs have a value at or below a path that none of the given paths covers. A
// default does not count, as the program did not set it.
func SetsMoreThan(inputs *Value, path Path, given *PathSet) bool {
	var search func(v *Value, path Path) bool
	search = func(v *Value, path Path) bool {
		if _, isGiven := given.Above(path); isGiven || v.IsNull() || v.IsDefault() {
			return false
		}
		for i, element := range v.Elements() {
			if search(element, append(path, Index(i))) {
				return true
			}
		}
		for _, key := range Keys(v) {
			if search(v.Field(key), append(path, Key(key))) {
				return true
			}
		}
		return v.Kind() != List && v.Kind() != Object
	}
	return search(inputs.At(path), path.Append())
}
