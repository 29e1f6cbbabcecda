package evidence

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
)

// candidatesPerElement bounds the search for an element's closest counterpart, which keeps alignment linear.
const candidatesPerElement = 16

// longestFolded is the longest text whose case and outer spaces alignment overlooks. Every list above a text
// reads it again, and folding is slow.
const longestFolded = 1 << 10

// Pairing says which element of another list each element of a list became.
type Pairing struct {
	// To holds an index into the other list for each element, or -1.
	To []int
	// Guessed marks the pairs that have nothing in common but being left over.
	Guessed []bool
}

// Reordered reports whether paired elements stand in another order.
func (p Pairing) Reordered() bool {
	last := -1
	for i, j := range p.To {
		if j >= 0 && !p.Guessed[i] {
			if j < last {
				return true
			}
			last = j
		}
	}
	return false
}

// InOrder pairs two lists by position.
func InOrder(length, otherLength int) Pairing {
	pairing := Pairing{To: make([]int, length), Guessed: make([]bool, length)}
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
			below := mix(place, maphash.String(seed, child.key))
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
		if many = many[i:]; found {
			n, many = n+1, many[1:]
		}
	}
	return n
}

// Align pairs the elements of two lists by content: equal ones first, then the most similar, then what is
// left, in order. Terraform compares a list by position, so two lists of one length are paired that way
// unless content explains them far better.
func (p *Profile) Align(other *Profile) Pairing {
	positional := InOrder(len(p.elements), len(other.elements))
	if slices.EqualFunc(p.elements, other.elements, func(a, b element) bool { return a.exact == b.exact }) {
		return positional
	}
	m := matcher{from: p.elements, to: other.elements, Pairing: InOrder(len(p.elements), 0)}
	m.taken = make([]bool, len(m.to))
	m.pairEqual()
	if m.hasChoice() {
		m.pairSimilar()
	}
	m.pairRest()
	if p.schema.Is().Type == ListType && len(m.from) == len(m.to) && 2*m.mismatch(m.Pairing) >= m.mismatch(positional) {
		return positional
	}
	return m.Pairing
}

type matcher struct {
	Pairing
	from, to []element
	taken    []bool
}

func (m *matcher) pair(i, j int) { m.To[i], m.taken[j] = j, true }

// hasChoice reports whether the elements that are left could be paired in more than one way.
func (m *matcher) hasChoice() bool {
	paired := 0
	for _, j := range m.To {
		if j >= 0 {
			paired++
		}
	}
	return (len(m.from)-paired)*(len(m.to)-paired) > 1
}

func (m *matcher) pairEqual() {
	// The common start and end go first, so that among equal elements the one that changed is the one left over.
	shorter, start := min(len(m.from), len(m.to)), 0
	for ; start < shorter && m.from[start].exact == m.to[start].exact; start++ {
		m.pair(start, start)
	}
	for i, j := len(m.from)-1, len(m.to)-1; min(i, j) >= start && m.from[i].exact == m.to[j].exact; i, j = i-1, j-1 {
		m.pair(i, j)
	}
	waiting := map[uint64][]int{}
	for j, e := range m.to {
		if !m.taken[j] {
			waiting[e.exact] = append(waiting[e.exact], j)
		}
	}
	for i, e := range m.from {
		if queue := waiting[e.exact]; m.To[i] < 0 && len(queue) > 0 {
			m.pair(i, queue[0])
			waiting[e.exact] = queue[1:]
		}
	}
}

func (m *matcher) pairSimilar() {
	holders := map[uint64][]int{}
	for j, e := range m.to {
		if !m.taken[j] {
			for _, token := range e.tokens {
				holders[token] = append(holders[token], j)
			}
		}
	}
	var candidates []candidate
	for i, e := range m.from {
		if m.To[i] < 0 {
			for _, c := range likeliest(i, e, holders) {
				candidates = append(candidates, candidate{i, c.j, e.shared(m.to[c.j])})
			}
		}
	}
	slices.SortFunc(candidates, candidate.compare)
	for _, c := range candidates {
		if m.To[c.i] < 0 && !m.taken[c.j] {
			m.pair(c.i, c.j)
		}
	}
}

// candidate is a possible pair, with the number of tokens that speak for it.
type candidate struct{ i, j, shared int }

func (c candidate) distance() int { return max(c.i-c.j, c.j-c.i) }

// compare puts the better pair first.
func (c candidate) compare(other candidate) int {
	return cmp.Or(other.shared-c.shared, c.distance()-other.distance(), c.i-other.i, c.j-other.j)
}

// likeliest returns the few elements that have most of e's rare tokens. A token that many elements have
// identifies none of them.
func likeliest(i int, e element, holders map[uint64][]int) []candidate {
	var nearby []int
	for _, token := range e.tokens {
		if len(holders[token]) <= candidatesPerElement {
			nearby = append(nearby, holders[token]...)
		}
	}
	slices.Sort(nearby)
	var candidates []candidate
	for n, j := range nearby {
		if n == 0 || j != nearby[n-1] {
			candidates = append(candidates, candidate{i: i, j: j})
		}
		candidates[len(candidates)-1].shared++
	}
	if len(candidates) > candidatesPerElement {
		slices.SortFunc(candidates, candidate.compare)
	}
	return candidates[:min(len(candidates), candidatesPerElement)]
}

func (m *matcher) pairRest() {
	j := 0
	for i := range m.from {
		for j < len(m.to) && m.taken[j] {
			j++
		}
		if m.To[i] < 0 && j < len(m.to) {
			m.pair(i, j)
			m.Guessed[i] = m.from[i].shared(m.to[j]) == 0
		}
	}
}

// mismatch counts the tokens that a complete pairing leaves unmatched.
func (m *matcher) mismatch(pairing Pairing) int {
	n := 0
	for i, j := range pairing.To {
		n += len(m.from[i].tokens) - m.from[i].shared(m.to[j])
	}
	return n
}
