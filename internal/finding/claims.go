package finding

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/note"
)

// Support is the evidence behind the claims that a reader acts on without checking. A rule may expect any of them, but
// [Publish] makes none whose evidence is missing.
type Support struct {
	// Proves is the cause that experiments have borne out: the diff stays with this difference alone, and goes without it.
	Proves note.Cause `json:",omitempty"`
	// Repeats is set when an up with these inputs has left this difference, or when the provider must make it again.
	Repeats bool `json:",omitempty"`
	// IsEdit is set when no refresh, import, lookup, policy or transform can have given the new value.
	IsEdit bool `json:",omitempty"`
}

// twoHistories are the remarks that leave open how a difference came about. No experiment can settle that.
var twoHistories = []Code{MayBeNoEdit, MayBeEdit, MayBeDrift}

// Prove records that experiments have borne out the finding's present cause.
func (f *Finding) Prove() { f.Certainty, f.Support.Proves = note.Observed, f.Cause }

// IsProved is false again once a rule has given the finding another cause.
func (f *Finding) IsProved() bool {
	isTested := f.Support.Proves != "" && f.Support.Proves == f.OwnCause()
	return isTested && f.Certainty != note.Inferred && !f.Is(SaysNothing) && !slices.ContainsFunc(twoHistories, f.Has)
}

// ComesBack reports whether there is reason to expect that applying will not end it. What changes nothing stays as it
// is, so only a change needs evidence.
func (f *Finding) ComesBack() bool {
	isExpected := f.Recurs == note.RecursLikely || f.Recurs == note.RecursYes
	return isExpected && (f.Support.Repeats || !f.Changes())
}

// MustRepeat records that the difference is known to come back.
func (f *Finding) MustRepeat(recurs note.Recurs) { f.Recurs, f.Support.Repeats = recurs, true }

func (f *Finding) claimedCertainty() note.Certainty {
	if f.IsProved() {
		return note.Proved
	}
	return f.Certainty
}

func (f *Finding) claimedRecurs() note.Recurs {
	if f.Recurs == note.RecursNo || f.ComesBack() {
		return f.Recurs
	}
	return note.RecursUnknown
}

// claimedRemarks calls a difference from the recorded inputs the user's edit only if nothing else can explain it.
func (f *Finding) claimedRemarks(remarks []Remark) []Remark {
	claimed := slices.Clone(remarks)
	for i, remark := range claimed {
		if remark.Code == Edit && f.Support.IsEdit {
			claimed[i].Code = YourEdit
		}
	}
	return claimed
}
