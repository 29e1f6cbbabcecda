package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// walkElements gives each element of a list or set one lineage, however the stages have ordered them.
func (d *diff) walkElements(l *lineage) {
	isSet := l.traits().Type == evidence.SetType
	pairings := d.pairStages(l)
	oldPairing, priorPairing := pairings[l.old], pairings[l.prior]
	if !isSet && priorPairing.Reordered() {
		d.judgeOrder(l, oldPairing.Reordered())
	}
	seen := map[uint64]bool{}
	for i := range l.checked.Len() {
		child := l.child(evidence.Index(i))
		from := l.all()
		for s, stage := range child.all() {
			*stage = (*from[s]).Index(pairings[*from[s]].To[i])
		}
		child.stateStep = evidence.Index(pairings[l.stored].To[i])
		child.displaced = l.displaced || isSet || priorPairing.To[i] != i
		child.unrecorded = l.unrecorded || child.old == nil && child.prior != nil
		if isSet && !child.checked.ContainsUnknown() {
			fingerprint := evidence.Fingerprint(child.checked, child.schema)
			child.duplicate, seen[fingerprint] = seen[fingerprint], true
		}
		d.walk(child)
	}
	d.walkLeftovers(l, pairings)
}

// pairStages pairs the checked inputs' elements with those of each stage.
func (d *diff) pairStages(l *lineage) map[*evidence.Value]evidence.Pairing {
	count := l.checked.Len()
	var anchor *evidence.Profile
	pairings := make(map[*evidence.Value]evidence.Pairing, stageCount)
	for _, stage := range l.all() {
		v := *stage
		if _, done := pairings[v]; done {
			continue
		}
		keepsOrder := v == l.checked || v == l.program || v == l.config || v == l.planned && l.traits().Type == evidence.ListType
		switch {
		case v.Kind() != evidence.List:
			pairings[v] = evidence.InOrder(count, 0)
		case v.Len() == count && (keepsOrder || evidence.Survives(l.checked, v, l.schema)):
			pairings[v] = evidence.InOrder(count, count)
		default:
			if anchor == nil {
				anchor = evidence.NewProfile(l.checked.Elements(), l.schema)
			}
			pairings[v] = anchor.Align(evidence.NewProfile(v.Elements(), l.schema))
		}
	}
	if d.hasOld && !l.refreshed {
		// An element that is new to the program is no version of a stored one that it has nothing in common with.
		for _, state := range []*evidence.Value{l.unrefreshed, l.stored, l.prior} {
			for i, guessed := range pairings[state].Guessed {
				if guessed && pairings[l.old].To[i] < 0 {
					pairings[state].To[i] = -1
				}
			}
		}
	}
	return pairings
}

// leftovers is the elements of one stage that no new input was paired with.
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
			left.indexes, left.elements = append(left.indexes, j), append(left.elements, element)
		}
	}
	return left
}

// walkLeftovers follows the elements that state or the plan has and the new inputs have not.
func (d *diff) walkLeftovers(l *lineage, pairings map[*evidence.Value]evidence.Pairing) {
	base := d.base(l)
	removed, added := leftoversOf(base, pairings[base]), leftoversOf(l.planned, pairings[l.planned])
	rows := make([]*lineage, len(removed.indexes))
	for i, index := range removed.indexes {
		rows[i] = l.child(evidence.Index(index))
	}
	if len(rows) > 0 {
		anchor := evidence.NewProfile(removed.elements, l.schema)
		for s, stage := range l.all() {
			left := leftoversOf(*stage, pairings[*stage])
			for i, j := range anchor.Align(evidence.NewProfile(left.elements, l.schema)).To {
				if j < 0 {
					continue
				}
				*rows[i].all()[s] = left.elements[j]
				if stage == &l.planned {
					added.elements[j] = nil
				}
			}
		}
	}
	for j, element := range added.elements {
		if element != nil {
			row := l.child(evidence.Index(added.indexes[j]))
			row.planned = element
			rows = append(rows, row)
		}
	}
	for _, row := range rows {
		d.walk(row)
	}
}

// judgeOrder explains a list whose elements state holds in another order.
func (d *diff) judgeOrder(l *lineage, edited bool) {
	changes := d.answer.changes && d.answer.all.Overlaps(l.path())
	if d.plan != nil {
		changes = d.answer.changes && !evidence.Equal(l.prior, l.planned, l.schema)
	}
	isList := l.traits().Type == evidence.ListType
	var f *finding
	switch {
	case !changes && isList:
		f = d.suppressed(l).standingIf(!edited || l.refreshed)
	case !changes:
		return
	case edited && !l.refreshed:
		f = found(InputChanged, "Your program lists these in another order than the last up or refresh recorded.").recurring(RecursNo)
	default:
		f = d.stateCause(l, normalized(evidence.Order), edited)
	}
	// Without a schema the list may be a set, whose order means nothing.
	if !isList {
		f.certainty, f.doubt = Inferred, lastResort
	}
	d.add(l, f)
}
