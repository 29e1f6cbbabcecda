package evidence

import (
	"hash/maphash"
	"slices"
	"strings"
)

// longestFolded is the longest text whose case and outer spaces alignment overlooks. Every list above a text
// reads it again, and folding is slow.
const longestFolded = 1 << 10

// Fit is how much speaks for pairing two elements.
type Fit uint8

// The fits.
const (
	// Whole is a pair of which the second has all that the first has, and any pair that needed no search.
	Whole Fit = iota
	// Similar is a pair with more in common than either has with another element.
	Similar
	// Guess is a pair that is only left over, or as good as another.
	Guess
)

// Pairing says which element of another list each element of a list became.
type Pairing struct {
	// To holds an index into the other list for each element, or -1.
	To  []int
	Fit []Fit
}

// IsSure reports whether an element has a counterpart that is more than a guess.
func (p Pairing) IsSure(i int) bool { return p.To[i] >= 0 && p.Fit[i] != Guess }

// Reordered reports whether paired elements stand in another order.
func (p Pairing) Reordered() bool {
	last := -1
	for i, j := range p.To {
		if p.IsSure(i) {
			if j < last {
				return true
			}
			last = j
		}
	}
	return false
}

// Clone returns a pairing that can be changed without changing p.
func (p Pairing) Clone() Pairing { return Pairing{slices.Clone(p.To), slices.Clone(p.Fit)} }

// InOrder pairs two lists by position.
func InOrder(length, otherLength int) Pairing {
	pairing := Pairing{To: make([]int, length), Fit: make([]Fit, length)}
	for i := range pairing.To {
		pairing.To[i] = i
		if i >= otherLength {
			pairing.To[i] = -1
		}
	}
	return pairing
}

// Elements returns a list's elements.
func (v *Value) Elements() []*Value {
	if v.Kind() != List {
		return nil
	}
	elements := make([]*Value, len(v.children))
	for i := range elements {
		elements[i] = &v.children[i]
	}
	return elements
}

// element is a list's element reduced to what identifies it: a hash for each non-zero scalar in it.
type element struct {
	tokens []uint64
	exact  uint64
}

// Profile is a list prepared for alignment.
type Profile struct {
	schema   *Schema
	elements []element
}

// NewProfile prepares the elements of a list or set whose own schema is given.
func NewProfile(values []*Value, schema *Schema) *Profile {
	profile := &Profile{schema: schema, elements: make([]element, len(values))}
	tokens := make([]uint64, 0, 4*len(values))
	for i, v := range values {
		e, start := &profile.elements[i], len(tokens)
		tokens = e.gather(tokens, v, schema.Child(Index(i)), 0)
		e.tokens = tokens[start:len(tokens):len(tokens)]
		slices.Sort(e.tokens)
	}
	return profile
}

// gather leaves out zeros and outputs, which one stage has and another has not. Tokens ignore case, so
// that a respelled element still finds its counterpart.
func (e *element) gather(tokens []uint64, v *Value, schema *Schema, place uint64) []uint64 {
	switch {
	case !schema.Is().Settable():
	case v.Kind() == Object || v.Kind() == List:
		for i := range v.children {
			child := &v.children[i]
			below := place
			if v.kind == Object {
				below = mix(place, maphash.String(seed, child.key))
			}
			tokens = e.gather(tokens, child, schema.Child(Key(child.key)), below)
		}
	case v.Kind() != Unknown && !v.IsZero():
		text := v.spelling()
		e.exact += mix(place, maphash.String(seed, text))
		if len(text) <= longestFolded {
			text = strings.ToLower(strings.TrimSpace(text))
		}
		tokens = append(tokens, mix(place, maphash.String(seed, text)))
	}
	return tokens
}

// shared counts the tokens that two elements have in common, in time that follows the smaller one.
func (e element) shared(other element) int {
	few, many := e.tokens, other.tokens
	if len(few) > len(many) {
		few, many = many, few
	}
	n := 0
	for _, token := range few {
		i, found := slices.BinarySearch(many, token)
		many = many[i:]
		if found {
			n, many = n+1, many[1:]
		}
	}
	return n
}

// Equal reports whether two lists have the same elements in the same order, as far as alignment looks.
func (p *Profile) Equal(other *Profile) bool {
	return slices.EqualFunc(p.elements, other.elements, func(a, b element) bool { return a.exact == b.exact })
}

// Align pairs the elements of two lists by content: equal ones first, then the most similar, then what is
// left, in order. Terraform compares a list by position, so two lists of one length are paired that way
// unless content explains them better.
func (p *Profile) Align(other *Profile) Pairing {
	positional := InOrder(len(p.elements), len(other.elements))
	if p.Equal(other) {
		return positional
	}
	m := newMatcher(p.elements, other.elements)
	m.pairEqual()
	m.pairSimilar()
	m.pairRest()
	if p.schema.Is().IsOrdered() && len(m.from) == len(m.to) && m.mismatch(m.Pairing) >= m.mismatch(positional) {
		for i := range positional.Fit {
			positional.Fit[i] = m.fit(i, i, m.from[i].shared(m.to[i]) > 0)
		}
		return positional
	}
	return m.Pairing
}
