package provider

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
func (exp *experimenter) differ(path evidence.Path, control *outcome, e experiment) verdict {
	if control == nil || control.mayChange(path) {
		return open
	}
	result := exp.run(e)
	if result == nil {
		return open
	}
	return verdictOf(result.mayChange(path))
}

// reacts says whether a change, which may be nil, gives a diff at a path that has none once all else is put right.
func (exp *experimenter) reacts(n *lineage.Node, c *change) verdict {
	if c == nil {
		return open
	}
	others := exp.allBut()
	for i, r := range exp.remedies {
		if r.at == n {
			others[i] = 0
		}
	}
	return exp.differ(n.Path(), exp.try(others), experiment{applied: others, changes: []change{*c}})
}

// transforms says whether a string that is held back goes through a StateFunc: the provider then sees a change even
// from a state that holds the very input. A Transform would look the same, and only the wrap sees those.
func (exp *experimenter) transforms(n *lineage.Node) verdict {
	if n.Checked.Kind() != evidence.String || n.Traits().Live() || !exp.diff.servesSDKv2() {
		return open
	}
	return exp.reacts(n, stateEdit(n, n.Checked))
}

// isOrdered tells a list from a set, by giving the provider state's own elements in another order.
func (exp *experimenter) isOrdered(n *lineage.Node) verdict {
	if exp == nil || n.Prior.Len() < 2 || n.Leftover {
		return open
	}
	control := exp.run(experiment{changes: []change{*inputEdit(n, n.Prior)}})
	return exp.differ(n.Path(), control, experiment{changes: []change{*inputEdit(n, n.Prior.Rotated())}})
}

// hasDefault says whether Check fills in a property that is taken out of the program.
func (exp *experimenter) hasDefault(n *lineage.Node) verdict {
	if exp == nil || exp.checker == nil {
		return open
	}
	if _, asked := exp.defaults[n.Place()]; !asked && exp.spend() {
		if exp.defaults == nil {
			exp.defaults = map[uint64]verdict{}
		}
		exp.defaults[n.Place()] = open
		if checked := exp.check([]evidence.Edit{{Path: n.Path()}}); checked.GetInputs() != nil {
			exp.defaults[n.Place()] = verdictOf(!new(evidence.Decoder).Decode(checked.GetInputs()).At(n.Path()).IsNull())
		}
	}
	return exp.defaults[n.Place()]
}
