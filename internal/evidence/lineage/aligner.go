package lineage

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// aligner aligns the versions of one list. The old inputs and each state mostly hold the same, so it does no work twice.
type aligner struct {
	schema   *evidence.Schema
	lists    []*evidence.Value
	profiles []*evidence.Profile
	done     []alignment
}

type alignment struct {
	from, to *evidence.Profile
	pairing  evidence.Pairing
}

// align returns a pairing that the caller may change.
func (a *aligner) align(fromList, toList *evidence.Value) evidence.Pairing {
	from, to := a.profile(fromList), a.profile(toList)
	i := slices.IndexFunc(a.done, func(earlier alignment) bool { return earlier.from.Equal(from) && earlier.to.Equal(to) })
	if i < 0 {
		i = len(a.done)
		a.done = append(a.done, alignment{from, to, from.Align(to)})
	}
	return a.done[i].pairing.Clone()
}

func (a *aligner) profile(list *evidence.Value) *evidence.Profile {
	if i := slices.Index(a.lists, list); i >= 0 {
		return a.profiles[i]
	}
	a.lists = append(a.lists, list)
	a.profiles = append(a.profiles, evidence.NewProfile(list.Elements(), a.schema))
	return a.profiles[len(a.profiles)-1]
}
