package lineage

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// settleGuesses confirms or parts each pair that is a guess. Parted, the two are told as one element added and one
// removed, which is true whatever became of them.
func (w *walk) settleGuesses(n *Node, paired pairings, lists *aligner) {
	if w.reach != everyValue || !w.HasOld() {
		pairing := paired[n.Base()]
		for i, holds := range guessesThatHold(n, n.Base(), pairing) {
			if !holds {
				pairing.To[i] = -1
			}
		}
		return
	}
	// In a program an element that keeps its place is the same one, edited. An unknown may hide what would tell.
	toOld := paired[n.Old]
	for i, j := range toOld.To {
		if toOld.Fit[i] == evidence.Guess && i != j && !n.Checked.Index(i).ContainsUnknown() {
			toOld.To[i] = -1
		}
	}
	for _, state := range slices.Compact([]*evidence.Value{n.Unrefreshed, n.Stored, n.Prior}) {
		pairing := paired[state]
		if slices.ContainsFunc(pairing.Fit, func(fit evidence.Fit) bool { return fit != evidence.Whole }) {
			followOld(n, state, pairing, toOld, lists)
		}
	}
}

// guessesThatHold says for each pair whether it stands: a guess does by its place in a list, or as the only string
// or number that is left on each side.
func guessesThatHold(n *Node, other *evidence.Value, pairing evidence.Pairing) []bool {
	holds, sure := make([]bool, len(pairing.To)), 0
	for i := range holds {
		holds[i] = pairing.IsSure(i)
		if holds[i] {
			sure++
		}
	}
	isOneLeft := len(holds) == sure+1 && other.Len() == sure+1
	isSingleBlock := other.Len() == 1 && len(holds) == 1 && n.Traits().Type != evidence.SetType
	for i, j := range pairing.To {
		inPlace := i == j && (n.Traits().IsOrdered() || isSingleBlock)
		isLastScalar := isOneLeft && other.Index(j).IsScalar()
		holds[i] = holds[i] || inPlace || isLastScalar
	}
	return holds
}

// followOld pairs the program's elements with state's by way of the old inputs, which state was made from. An element
// that is new to the program is in state only if all of it is.
func followOld(n *Node, state *evidence.Value, pairing, toOld evidence.Pairing, lists *aligner) {
	// Old inputs that equal the new would align just as those did.
	fromOld := pairing.Clone()
	if !evidence.Equal(n.Old, n.Checked, nil) {
		fromOld = lists.align(n.Old, state)
	}
	holds := guessesThatHold(n, state, pairing)
	taken := make([]bool, state.Len())
	for i, j := range pairing.To {
		if j >= 0 && pairing.Fit[i] == evidence.Whole {
			taken[j] = true
		}
	}
	claimed := slices.Clone(taken)
	for k, j := range fromOld.To {
		if fromOld.IsSure(k) {
			claimed[j] = true
		}
	}
	for i, j := range pairing.To {
		k := toOld.To[i]
		switch {
		case j >= 0 && pairing.Fit[i] == evidence.Whole:
		case k >= 0 && fromOld.IsSure(k) && !taken[fromOld.To[k]]:
			pairing.To[i] = fromOld.To[k]
			pairing.Fit[i] = max(toOld.Fit[i], evidence.Similar)
		case j >= 0 && (k < 0 || !holds[i] || claimed[j]):
			pairing.To[i] = -1
		}
	}
}
