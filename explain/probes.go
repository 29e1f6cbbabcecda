package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// These experiments each answer one question that a rule could only guess at.

// verdict is the answer to such a question.
type verdict uint8

const (
	open verdict = iota
	no
	yes
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// differ says whether the provider sees a change at a path in one experiment, given that it sees none in the control.
func (lab *laboratory) differ(path evidence.Path, control *outcome, e experiment) verdict {
	if control == nil || control.mayChange(path) {
		return open
	}
	result := lab.run(e)
	if result == nil {
		return open
	}
	return verdictOf(result.mayChange(path))
}

// reacts says whether a change, which may be nil, gives a diff at a path that has none once all else is put right.
func (lab *laboratory) reacts(n *lineage.Node, c *change) verdict {
	if c == nil {
		return open
	}
	others := lab.allBut()
	for i, r := range lab.remedies {
		if r.at == n {
			others[i] = 0
		}
	}
	return lab.differ(n.Path(), lab.try(others), experiment{applied: others, changes: []change{*c}})
}

// transforms says whether a string that is held back goes through a StateFunc: the provider then sees a change even
// from a state that holds the very input. A Transform would look the same, and only the wrap sees those.
func (lab *laboratory) transforms(n *lineage.Node) verdict {
	if n.Checked.Kind() != evidence.String || n.Traits().Live() || !lab.diff.servesSDKv2() {
		return open
	}
	return lab.reacts(n, stateEdit(n, n.Checked))
}

// isOrdered tells a list from a set, by giving the provider state's own elements in another order.
func (lab *laboratory) isOrdered(n *lineage.Node) verdict {
	if lab == nil || n.Prior.Len() < 2 || n.Leftover {
		return open
	}
	control := lab.run(experiment{changes: []change{*inputEdit(n, n.Prior)}})
	return lab.differ(n.Path(), control, experiment{changes: []change{*inputEdit(n, n.Prior.Rotated())}})
}

// hasDefault says whether Check fills in a property that is taken out of the program.
func (lab *laboratory) hasDefault(n *lineage.Node) verdict {
	if lab == nil || lab.diff.recorder.Recheck == nil {
		return open
	}
	if _, asked := lab.defaults[n.Place()]; !asked && lab.spend() {
		if lab.defaults == nil {
			lab.defaults = map[uint64]verdict{}
		}
		lab.defaults[n.Place()] = open
		if checked := lab.check([]evidence.Edit{{Path: n.Path()}}); checked.GetInputs() != nil {
			lab.defaults[n.Place()] = verdictOf(!new(evidence.Decoder).Decode(checked.GetInputs()).At(n.Path()).IsNull())
		}
	}
	return lab.defaults[n.Place()]
}
