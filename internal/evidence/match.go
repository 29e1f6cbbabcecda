package evidence

import (
	"cmp"
	"slices"
)

// candidatesPerElement bounds the search for an element's closest counterpart, which keeps alignment linear.
const candidatesPerElement = 16

// matcher finds a [Pairing].
type matcher struct {
	Pairing
	from, to []element
	taken    []bool
	paired   int
	// counts holds how often each token stands in each of the two lists, once that is needed.
	counts map[uint64][2]int
}

func newMatcher(from, to []element) *matcher {
	return &matcher{Pairing: InOrder(len(from), 0), from: from, to: to, taken: make([]bool, len(to))}
}

func (m *matcher) pair(i, j int, fit Fit) {
	m.To[i], m.Fit[i], m.taken[j] = j, fit, true
	m.paired++
}

func (m *matcher) isFree(c candidate) bool { return m.To[c.i] < 0 && !m.taken[c.j] }

// hasChoice reports whether the elements that are left could be paired in more than one way.
func (m *matcher) hasChoice() bool { return (len(m.from)-m.paired)*(len(m.to)-m.paired) > 1 }

func (m *matcher) pairEqual() {
	// The common start and end go first, so that among equal elements the one that changed is the one left over.
	shorter, start := min(len(m.from), len(m.to)), 0
	for ; start < shorter && m.from[start].exact == m.to[start].exact; start++ {
		m.pair(start, start, Whole)
	}
	for i, j := len(m.from)-1, len(m.to)-1; min(i, j) >= start && m.from[i].exact == m.to[j].exact; i, j = i-1, j-1 {
		m.pair(i, j, Whole)
	}
	waiting := make(map[uint64][]int, len(m.to)-m.paired)
	for j, e := range m.to {
		if !m.taken[j] {
			waiting[e.exact] = append(waiting[e.exact], j)
		}
	}
	for i, e := range m.from {
		if queue := waiting[e.exact]; m.To[i] < 0 && len(queue) > 0 {
			m.pair(i, queue[0], Whole)
			waiting[e.exact] = queue[1:]
		}
	}
}

// pairSimilar looks elements up by their rare tokens, and takes the pairs that have most in common. Then it adds to
// each element that is left one token for all its common ones: a rule of 100 may have no rare port, range or
// protocol, and yet be the only one with all three.
func (m *matcher) pairSimilar() {
	if !m.hasChoice() {
		return
	}
	m.pairBest(slices.DeleteFunc(m.candidates(func(e element) []uint64 { return e.tokens }), func(c candidate) bool { return !m.sharesMost(c) }))
	if !m.hasChoice() {
		return
	}
	m.pairBest(m.candidates(func(e element) []uint64 {
		var common uint64
		for _, token := range e.tokens {
			if count := m.count(token); count[0] > 0 && count[1] > candidatesPerElement {
				common += token
			}
		}
		return append(slices.Clip(e.tokens), common)
	}))
}

// candidate is a possible pair, with the number of tokens that speak for it.
type candidate struct{ i, j, shared int }

func (c candidate) distance() int { return max(c.i-c.j, c.j-c.i) }

// compare puts the better pair first.
func (c candidate) compare(other candidate) int {
	return cmp.Or(other.shared-c.shared, c.distance()-other.distance(), c.i-other.i, c.j-other.j)
}

func (m *matcher) candidates(keys func(element) []uint64) []candidate {
	candidates := make([]candidate, 0, len(m.from)-m.paired)
	holders := make(map[uint64][]int, len(m.to)-m.paired)
	for j, e := range m.to {
		if !m.taken[j] {
			for _, key := range keys(e) {
				// Once a key is too common, it does not matter who else has it.
				if known := holders[key]; len(known) <= candidatesPerElement {
					holders[key] = append(known, j)
				}
			}
		}
	}
	for i, e := range m.from {
		if m.To[i] < 0 {
			candidates = appendLikeliest(candidates, i, keys(e), holders)
		}
	}
	for n, c := range candidates {
		candidates[n].shared = m.from[c.i].shared(m.to[c.j])
	}
	return candidates
}

// appendLikeliest adds the few elements that have most of the rare keys. A key that many elements have
// identifies none of them.
func appendLikeliest(candidates []candidate, i int, keys []uint64, holders map[uint64][]int) []candidate {
	nearby := make([]int, 0, candidatesPerElement)
	for _, key := range keys {
		if known := holders[key]; len(known) <= candidatesPerElement {
			nearby = append(nearby, known...)
		}
	}
	slices.Sort(nearby)
	start := len(candidates)
	for n, j := range nearby {
		if n == 0 || j != nearby[n-1] {
			candidates = append(candidates, candidate{i: i, j: j})
		}
		candidates[len(candidates)-1].shared++
	}
	if len(candidates) > start+candidatesPerElement {
		slices.SortFunc(candidates[start:], candidate.compare)
	}
	return candidates[:min(len(candidates), start+candidatesPerElement)]
}

// pairBest takes the best candidates first. One whose element has another that is as good is a guess.
func (m *matcher) pairBest(candidates []candidate) {
	slices.SortFunc(candidates, candidate.compare)
	fromChoices := make([]int, len(m.from))
	toChoices := make([]int, len(m.to))
	for len(candidates) > 0 {
		end := slices.IndexFunc(candidates, func(c candidate) bool { return c.shared != candidates[0].shared })
		if end < 0 {
			end = len(candidates)
		}
		equals := slices.DeleteFunc(candidates[:end], func(c candidate) bool { return !m.isFree(c) || c.shared == 0 })
		for _, c := range equals {
			fromChoices[c.i]++
			toChoices[c.j]++
		}
		for _, c := range equals {
			if m.isFree(c) {
				m.pair(c.i, c.j, m.fit(c.i, c.j, fromChoices[c.i]+toChoices[c.j] == 2 && m.isTelling(c)))
			}
		}
		for _, c := range equals {
			fromChoices[c.i], toChoices[c.j] = 0, 0
		}
		candidates = candidates[end:]
	}
}

func (m *matcher) pairRest() {
	j, only := 0, !m.hasChoice()
	for i := range m.from {
		for j < len(m.to) && m.taken[j] {
			j++
		}
		if m.To[i] < 0 && j < len(m.to) {
			m.pair(i, j, m.fit(i, j, only && m.isTelling(candidate{i, j, m.from[i].shared(m.to[j])})))
		}
	}
}

func (m *matcher) fit(i, j int, similar bool) Fit {
	e := m.from[i]
	switch {
	case len(e.tokens) > 0 && e.shared(m.to[j]) == len(e.tokens):
		return Whole
	case similar:
		return Similar
	default:
		return Guess
	}
}

// sharesMost goes by the smaller element, as state adds outputs and defaults.
func (m *matcher) sharesMost(c candidate) bool {
	return 2*c.shared > min(len(m.from[c.i].tokens), len(m.to[c.j].tokens))
}

// isTelling reports whether two elements share most of what they have, or something that no other element has.
func (m *matcher) isTelling(c candidate) bool {
	others := m.to[c.j].tokens
	return m.sharesMost(c) || slices.ContainsFunc(m.from[c.i].tokens, func(token uint64) bool {
		// Counting reads both lists whole, so it is the last thing to try.
		at, shared := slices.BinarySearch(others, token)
		return shared && (at+1 == len(others) || others[at+1] != token) && m.count(token) == [2]int{1, 1}
	})
}

func (m *matcher) count(token uint64) [2]int {
	if m.counts == nil {
		m.counts = make(map[uint64][2]int, len(m.to))
		for side, elements := range [][]element{m.from, m.to} {
			for _, e := range elements {
				for _, token := range e.tokens {
					count := m.counts[token]
					count[side]++
					m.counts[token] = count
				}
			}
		}
	}
	return m.counts[token]
}

// mismatch counts the tokens that a complete pairing leaves unmatched.
func (m *matcher) mismatch(pairing Pairing) int {
	n := 0
	for i, j := range pairing.To {
		n += len(m.from[i].tokens) - m.from[i].shared(m.to[j])
	}
	return n
}
