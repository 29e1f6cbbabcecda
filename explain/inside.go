package explain

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// mostInside bounds the paths that are named inside one document.
const mostInside = 100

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
func (s *subject) sightingOf(f *finding) evidence.Sighting {
	if f.at == nil || !slices.Equal(f.path, f.at.Path()) {
		return evidence.Sighting{}
	}
	sighting := evidence.Sighting{Program: f.at.Checked, State: f.at.State(), Inside: f.inside}
	if sighting.Inside == nil && f.documents[0] != nil && f.changes() {
		sighting.Inside = pathsOfEdits(s.lab.keysThatMatter(f.at))
	}
	if a, b, both := s.documents.Open(f.documents[0], f.documents[1]); sighting.Inside == nil && both {
		sighting.Inside = pathsOfEdits(innerDifferences(a, b))
	}
	sighting.Inside = sighting.Inside[:min(len(sighting.Inside), mostInside)]
	return sighting
}

// tryDocument diffs with edits made inside the program's document, and all else put right.
func (lab *laboratory) tryDocument(n *lineage.Node, program *evidence.Value, edits []evidence.Edit) experiment {
	return experiment{applied: lab.allBut(), changes: []change{*inputEdit(n, evidence.PatchDocument(program, edits))}}
}

// keysThatMatter returns the edits to the program's document that the provider needs in order to see no change. It
// returns nil if that cannot be told, as when the provider compares the text.
func (lab *laboratory) keysThatMatter(n *lineage.Node) (needed []evidence.Edit) {
	if lab == nil || n.Leftover {
		return nil
	}
	program, stored, both := lab.diff.documents.Open(n.Checked, n.Prior)
	if known, asked := lab.needed[n]; asked || !both {
		return known
	}
	edits := innerDifferences(program, stored)
	control := lab.run(lab.tryDocument(n, program, edits))
	var search func(low, high int, known bool) bool
	// Where one half of a range that matters does not, the other is taken to.
	search = func(low, high int, known bool) (answered bool) {
		matters := yes
		if !known {
			matters = lab.differ(n.Path(), control, lab.tryDocument(n, program, slices.Concat(edits[:low], edits[high:])))
		}
		if matters == yes && high-low == 1 {
			needed = append(needed, edits[low])
		} else if middle, before := (low+high)/2, len(needed); matters == yes {
			return search(low, middle, false) && search(middle, high, len(needed) == before && high-middle > 1)
		}
		return matters != open
	}
	if len(edits) == 0 || !search(0, len(edits), false) {
		needed = nil
	}
	if lab.needed == nil {
		lab.needed = map[*lineage.Node][]evidence.Edit{}
	}
	lab.needed[n] = needed
	return needed
}

// droppedKeys returns the paths inside the program's document at which the provider sees no change whatever the value.
// It looks only at what was just edited, unless standing notes are wanted.
func (lab *laboratory) droppedKeys(n *lineage.Node) (dropped []evidence.Path) {
	d := lab.diff
	program, stored, both := d.documents.Open(n.Checked, n.Prior)
	if !both || n.Leftover {
		return nil
	}
	edited := &evidence.PathSet{}
	if _, old, known := d.documents.Open(n.Checked, n.Old); known {
		edited = evidence.NewPathSet(pathsOfEdits(innerDifferences(program, old))...)
	}
	suspects := slices.DeleteFunc(innerDifferences(program, stored), func(edit evidence.Edit) bool {
		return !edit.Path[len(edit.Path)-1].IsKey() || program.At(edit.Path).IsEmpty() || !d.standing && !edited.Overlaps(edit.Path)
	})
	// A lone suspect in a document that changes is what changes it.
	if len(suspects) == 0 || n.Changes() && len(innerDifferences(program, stored)) == 1 {
		return nil
	}
	var needed []evidence.Edit
	if n.Changes() {
		needed = lab.keysThatMatter(n)
	}
	control := lab.run(lab.tryDocument(n, program, needed))
	matter := evidence.NewPathSet(pathsOfEdits(needed)...)
	for _, suspect := range suspects {
		other := evidence.Edit{Path: suspect.Path, Value: program.At(suspect.Path).Another()}
		if other.Value == nil || matter.Overlaps(other.Path) || lab.exhausted {
			continue
		}
		if lab.differ(n.Path(), control, lab.tryDocument(n, program, append(slices.Clip(needed), other))) == no {
			dropped = append(dropped, other.Path)
		}
	}
	return dropped
}
