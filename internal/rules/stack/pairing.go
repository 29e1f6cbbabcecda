package stack

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record"
)

// mostMasks bounds, for one kind of resource, the different sets of unknown inputs that are matched. Each costs a pass
// over the deletes.
const mostMasks = 16

// pairing says which of the resources that come and go are one.
type pairing struct {
	// pairs are in the order of the new resources' URNs.
	pairs     []pair
	isRenamed map[*record.Change]bool
	// hasTwins has the old resources for which there is more than one reading.
	hasTwins map[*record.Change]bool
}

type pair struct {
	old, fresh *candidate
	// isOneObject is set when the old resource's ID shows that.
	isOneObject bool
}

// candidate is a resource that comes or goes, with its inputs ready to compare.
type candidate struct {
	*record.Change
	// likeness has a hash for each input that the program chose, and unknown names those that are not known yet.
	likeness map[string]uint64
	unknown  []string
}

// kind is what two resources must share to be one. A default provider's name changes with its version.
type kind struct {
	operation       *record.Operation
	token, provider string
}

func kindOf(change *record.Change) kind {
	k := kind{operation: change.Operation, token: urns.Type(change.URN)}
	if !urns.IsDefaultProvider(change.Provider) {
		k.provider = urns.Name(change.Provider)
	}
	return k
}

// newCandidate leaves out a default, and a name that was made from the resource's own: the old resource keeps both under an alias.
func newCandidate(change *record.Change) *candidate {
	c := &candidate{Change: change, likeness: map[string]uint64{}}
	bag := change.Inputs.Struct()
	inputs := new(evidence.Decoder).Decode(bag)
	for key, field := range bag.GetFields() {
		value, text := inputs.Field(key), field.GetStringValue()
		switch {
		case value.ContainsUnknown():
			c.unknown = append(c.unknown, key)
		case isAutoName(text, urns.Name(change.URN)) || value.IsDefault():
		case !value.IsEmpty():
			c.likeness[key] = evidence.Fingerprint(value, nil)
		}
	}
	slices.Sort(c.unknown)
	return c
}

// isAutoName recognises a resource's name followed by the random digits that Pulumi adds.
func isAutoName(text, name string) bool {
	const shortestSuffix = 7
	suffix, isNamed := strings.CutPrefix(strings.ToLower(text), strings.ToLower(name))
	suffix = strings.TrimLeft(suffix, "-_")
	return isNamed && len(suffix) >= shortestSuffix && strings.Trim(suffix, "0123456789abcdef") == ""
}

var likenessSeed = maphash.MakeSeed()

// without hashes the likeness but for some inputs.
func (c *candidate) without(mask []string) (sum uint64) {
	type input struct {
		key   string
		value uint64
	}
	for key, value := range c.likeness {
		if _, isMasked := slices.BinarySearch(mask, key); !isMasked {
			sum += maphash.Comparable(likenessSeed, input{key, value})
		}
	}
	return sum
}

// renames pairs the resources the first time that it is called.
func (s *Stack) renames() *pairing {
	if s.pairing != nil {
		return s.pairing
	}
	deleted, created := map[kind][]*record.Change{}, map[kind][]*record.Change{}
	for _, resource := range s.Resources() {
		if change := resource.Deletion; change != nil {
			deleted[kindOf(change)] = append(deleted[kindOf(change)], change)
		}
		if change := resource.Creation; change != nil {
			created[kindOf(change)] = append(created[kindOf(change)], change)
		}
	}
	s.pairing = &pairing{isRenamed: map[*record.Change]bool{}, hasTwins: map[*record.Change]bool{}}
	for k := range deleted {
		if len(created[k]) > 0 {
			s.pairing.match(candidatesOf(deleted[k]), candidatesOf(created[k]))
		}
	}
	for i, p := range s.pairing.pairs {
		s.pairing.pairs[i].isOneObject = s.identityOf(p.old.Change).isNamedBy(leavesByPath(p.fresh.Inputs))
	}
	s.pairByIdentity(slices.Concat(slices.Collect(maps.Values(deleted))...), slices.Concat(slices.Collect(maps.Values(created))...))
	slices.SortFunc(s.pairing.pairs, func(x, y pair) int { return strings.Compare(x.fresh.URN, y.fresh.URN) })
	return s.pairing
}

// pairByIdentity finds, among the rest, the renames that come with an edit or a new type.
func (s *Stack) pairByIdentity(deleted, created []*record.Change) {
	result := s.pairing
	isTaken := func(change *record.Change) bool { return result.isRenamed[change] }
	deleted, created = slices.DeleteFunc(deleted, isTaken), slices.DeleteFunc(created, isTaken)
	if len(deleted) == 0 || len(created) == 0 {
		return
	}
	news := newcomersAmong(created)
	oldsOf := map[*record.Change][]*record.Change{}
	for _, old := range deleted {
		if same := news.naming(old, s.identityOf(old)); len(same) == 1 {
			oldsOf[same[0]] = append(oldsOf[same[0]], old)
		}
	}
	for fresh, olds := range oldsOf {
		if len(olds) == 1 {
			result.pairs = append(result.pairs, pair{old: newCandidate(olds[0]), fresh: newCandidate(fresh), isOneObject: true})
			result.isRenamed[olds[0]], result.isRenamed[fresh] = true, true
		}
	}
}

func candidatesOf(changes []*record.Change) []*candidate {
	candidates := make([]*candidate, len(changes))
	for i, change := range changes {
		candidates[i] = newCandidate(change)
	}
	return candidates
}

// match takes resources of one kind. One that only moves to another parent keeps its name, which tells it from its
// twins, so those are paired first.
func (result *pairing) match(olds, news []*candidate) {
	result.pairBy(olds, news, func(c *candidate) string { return urns.Name(c.URN) })
	isTaken := func(c *candidate) bool { return result.isRenamed[c.Change] }
	result.pairBy(slices.DeleteFunc(olds, isTaken), slices.DeleteFunc(news, isTaken), func(*candidate) string { return "" })
}

// pairBy takes each old and new resource that have the same key and inputs, unless either has another such partner.
// An unknown input matches any value.
func (result *pairing) pairBy(olds, news []*candidate, keyOf func(*candidate) string) {
	type slot struct {
		key  string
		hash uint64
	}
	byMask := map[string][]*candidate{}
	for _, fresh := range news {
		mask := strings.Join(fresh.unknown, "\x00")
		byMask[mask] = append(byMask[mask], fresh)
	}
	if len(byMask) > mostMasks {
		return
	}

	partners := map[*candidate]int{}
	lastPartner := map[*candidate]*candidate{}
	for _, alike := range byMask {
		mask := alike[0].unknown
		newsIn, oldsIn := map[slot][]*candidate{}, map[slot]int{}
		for _, fresh := range alike {
			at := slot{keyOf(fresh), fresh.without(mask)}
			wouldMatchAny := len(mask) > 0 && len(fresh.likeness) == 0 && at.key == ""
			if !wouldMatchAny {
				newsIn[at] = append(newsIn[at], fresh)
			}
		}
		for _, old := range olds {
			at := slot{keyOf(old), old.without(mask)}
			oldsIn[at]++
			if len(newsIn[at]) > 0 {
				partners[old] += len(newsIn[at])
				lastPartner[old] = newsIn[at][0]
			}
		}
		for at, count := range oldsIn {
			for _, fresh := range newsIn[at] {
				partners[fresh] = count
			}
		}
	}

	for old, fresh := range lastPartner {
		result.hasTwins[old.Change] = partners[old] > 1 || partners[fresh] > 1
		if !result.hasTwins[old.Change] {
			result.pairs = append(result.pairs, pair{old: old, fresh: fresh})
			result.isRenamed[old.Change], result.isRenamed[fresh.Change] = true, true
		}
	}
}
