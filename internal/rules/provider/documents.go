package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
)

// mostInside bounds the paths that are named inside one document.
const mostInside = 100

// valuesWouldTell is said of two documents that differ.
var valuesWouldTell = finding.Remark{
	Code: finding.ValuesWouldTell, Optional: true, Format: "To see which keys differ, use `pulumi-diff-explain run --values`.",
}

// innerDifferences returns the edits that would make one document hold what another does, apart from the order of
// its lists. Their paths have keys from inside a string, which only a sighting may carry.
func innerDifferences(from, to *evidence.Value) (edits []evidence.Edit) {
	lineage.Differences(from, to, nil, func(n *lineage.Node) {
		if n.Aspect == lineage.Content && n.Parent != nil {
			edits = append(edits, undoing(n, n.Base()))
		}
	})
	return edits
}

func pathsOfEdits(edits []evidence.Edit) (paths []evidence.Path) {
	for _, edit := range edits {
		paths = append(paths, edit.Path)
	}
	return paths
}

// sightingOf gives the paths inside a document that the provider cares about or, where it cannot be asked, all that differ.
func sightingOf(c *call, exp *experimenter, f *draft) evidence.Sighting {
	if f.at == nil || !slices.Equal(f.Path, f.at.Path()) {
		return evidence.Sighting{}
	}
	sighting := evidence.Sighting{Program: f.at.Checked, State: f.at.State(), Inside: f.inside}
	if sighting.Inside == nil && f.documents[0] != nil && f.Changes() {
		sighting.Inside = pathsOfEdits(exp.keysThatMatter(f.at))
	}
	if a, b, both := c.documents.Open(f.documents[0], f.documents[1]); sighting.Inside == nil && both {
		sighting.Inside = pathsOfEdits(innerDifferences(a, b))
	}
	sighting.Inside = sighting.Inside[:min(len(sighting.Inside), mostInside)]
	return sighting
}

// tryDocument diffs with edits made inside the program's document, and all else put right.
func (exp *experimenter) tryDocument(n *lineage.Node, program *evidence.Value, edits []evidence.Edit) experiment {
	return experiment{applied: exp.allBut(), changes: []change{*inputEdit(n, evidence.PatchDocument(program, edits))}}
}

// keysThatMatter returns the edits to the program's document that the provider needs in order to see no change. It
// returns nil if that cannot be told, as when the provider compares the text.
func (exp *experimenter) keysThatMatter(n *lineage.Node) (needed []evidence.Edit) {
	if exp == nil || n.Leftover {
		return nil
	}
	program, stored, both := exp.diff.documents.Open(n.Checked, n.Prior)
	if known, asked := exp.needed[n]; asked || !both {
		return known
	}
	edits := innerDifferences(program, stored)
	control := exp.run(exp.tryDocument(n, program, edits))
	var search func(low, high int, known bool) bool
	// Where one half of a range that matters does not, the other is taken to.
	search = func(low, high int, known bool) (answered bool) {
		matters := yes
		if !known {
			matters = exp.differ(n.Path(), control, exp.tryDocument(n, program, slices.Concat(edits[:low], edits[high:])))
		}
		if matters == yes && high-low == 1 {
			needed = append(needed, edits[low])
		} else if matters == yes {
			middle, before := (low+high)/2, len(needed)
			return search(low, middle, false) && search(middle, high, len(needed) == before && high-middle > 1)
		}
		return matters != open
	}
	if len(edits) == 0 || !search(0, len(edits), false) {
		needed = nil
	}
	if exp.needed == nil {
		exp.needed = map[*lineage.Node][]evidence.Edit{}
	}
	exp.needed[n] = needed
	return needed
}

// droppedKeys returns the paths inside the program's document at which the provider sees no change whatever the value.
// It looks only at what was just edited, unless standing notes are wanted.
func (exp *experimenter) droppedKeys(n *lineage.Node) (dropped []evidence.Path) {
	d := exp.diff
	program, stored, both := d.documents.Open(n.Checked, n.Prior)
	if !both || n.Leftover {
		return nil
	}
	edited := &evidence.PathSet{}
	if _, old, known := d.documents.Open(n.Checked, n.Old); known {
		edited = evidence.NewPathSet(pathsOfEdits(innerDifferences(program, old))...)
	}
	suspects := slices.DeleteFunc(innerDifferences(program, stored), func(edit evidence.Edit) bool {
		isWanted := d.options.Standing || edited.Overlaps(edit.Path)
		return !isWanted || !edit.Path[len(edit.Path)-1].IsKey() || program.At(edit.Path).IsEmpty()
	})
	// A lone suspect in a document that changes is what changes it.
	isAlone := n.Changes() && len(innerDifferences(program, stored)) == 1
	if len(suspects) == 0 || isAlone {
		return nil
	}
	var needed []evidence.Edit
	if n.Changes() {
		needed = exp.keysThatMatter(n)
	}
	control := exp.run(exp.tryDocument(n, program, needed))
	matter := evidence.NewPathSet(pathsOfEdits(needed)...)
	for _, suspect := range suspects {
		other := evidence.Edit{Path: suspect.Path, Value: program.At(suspect.Path).Another()}
		if other.Value == nil || matter.Overlaps(other.Path) || exp.isStopped {
			continue
		}
		if exp.differ(n.Path(), control, exp.tryDocument(n, program, append(slices.Clip(needed), other))) == no {
			dropped = append(dropped, other.Path)
		}
	}
	return dropped
}
