package lineage

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// pairings says, for each stage's list, which of its elements each of the lead's became.
type pairings map[*evidence.Value]evidence.Pairing

// descendElements gives each element of a list or set one lineage, however the stages have ordered them.
func (w *walk) descendElements(n *Node) {
	isSet := n.Traits().Type == evidence.SetType
	paired := w.pairStages(n)
	base := paired[n.Base()]
	if !isSet && base.Reordered() {
		order := n.as(Order)
		order.OrderEdited = paired[n.Old].Reordered()
		w.visit(order)
	}
	from, seen := n.all(), map[uint64]bool{}
	var positions [stageCount][]int
	for s, stage := range from {
		positions[s] = paired[*stage].To
	}
	for i := range n.Lead().Len() {
		child := n.child(evidence.Index(i))
		for s, stage := range child.all() {
			*stage = (*from[s]).Index(positions[s][i])
		}
		child.stateStep = evidence.Index(positions[Stored][i])
		child.Displaced = n.Displaced || isSet || base.To[i] != i
		isOnlyInState := child.Old == nil && child.Prior != nil
		child.unrecorded = n.unrecorded || isOnlyInState
		if isSet && w.reach == everyValue && !child.Checked.ContainsUnknown() {
			fingerprint := evidence.Fingerprint(child.Checked, child.Schema)
			child.Duplicate, seen[fingerprint] = seen[fingerprint], true
		}
		w.descend(child)
	}
	w.descendLeftovers(n, paired)
}

func (w *walk) pairStages(n *Node) pairings {
	lead := n.Lead()
	count := lead.Len()
	lists := aligner{schema: n.Schema}
	paired := pairings{}
	for _, stage := range n.all() {
		v := *stage
		if _, done := paired[v]; done {
			continue
		}
		switch {
		case v.Kind() != evidence.List:
			paired[v] = evidence.InOrder(count, 0)
		case v.Len() == count && (w.keepsOrder(n, v) || evidence.Survives(lead, v, n.Schema)):
			paired[v] = evidence.InOrder(count, count)
		default:
			paired[v] = lists.align(lead, v)
		}
	}
	w.settleGuesses(n, paired, &lists)
	return paired
}

// keepsOrder reports whether a stage's list is made from the lead element by element. A planned set is not.
func (w *walk) keepsOrder(n *Node, v *evidence.Value) bool {
	if v == n.Lead() || w.lead != Checked {
		return v == n.Lead()
	}
	plannedList := v == n.Planned && n.Traits().IsOrdered()
	return v == n.Program || v == n.Config || plannedList
}

// leftovers is the elements of one stage that none of the lead's was paired with.
type leftovers struct {
	indexes  []int
	elements []*evidence.Value
}

func leftoversOf(v *evidence.Value, pairing evidence.Pairing) leftovers {
	elements := v.Elements()
	for _, j := range pairing.To {
		if j >= 0 {
			elements[j] = nil
		}
	}
	var left leftovers
	for j, element := range elements {
		if element != nil {
			left.indexes = append(left.indexes, j)
			left.elements = append(left.elements, element)
		}
	}
	return left
}

// descendLeftovers follows the elements that the base or the plan has and the lead has not.
func (w *walk) descendLeftovers(n *Node, paired pairings) {
	base := w.against(n)
	removed := leftoversOf(base, paired[base])
	added := leftoversOf(n.Planned, paired[n.Planned])
	rows := make([]*Node, len(removed.indexes))
	for i, index := range removed.indexes {
		rows[i] = n.child(evidence.Index(index))
		rows[i].Leftover = true
	}
	if len(rows) > 0 {
		anchor := evidence.NewProfile(removed.elements, n.Schema)
		for s, stage := range n.all() {
			left := leftoversOf(*stage, paired[*stage])
			pairing := anchor.Align(evidence.NewProfile(left.elements, n.Schema))
			for i, j := range pairing.To {
				// With as many on each side, state may only have respelled them beyond recognition.
				isWildGuess := pairing.Fit[i] == evidence.Guess && len(left.elements) != len(rows)
				if j < 0 || isWildGuess {
					continue
				}
				// Users know an element by its place in their program. Where Pulumi draws state's, that one stays.
				if Stage(s) == Old && w.reach == everyValue && !w.Answer.namesBelow(n.Path()) {
					rows[i].Step = evidence.Index(left.indexes[j])
					rows[i].Former = true
				}
				*rows[i].all()[s] = left.elements[j]
				if Stage(s) == Planned {
					added.elements[j] = nil
				}
			}
		}
	}
	for j, element := range added.elements {
		if element != nil {
			row := n.child(evidence.Index(added.indexes[j]))
			row.Planned, row.Leftover = element, true
			rows = append(rows, row)
		}
	}
	for _, row := range rows {
		w.descend(row)
	}
}
