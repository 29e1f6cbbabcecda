package finding

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/note"
)

// redactor cuts the paths of one resource at its secrets.
type redactor struct {
	// hidden has what the provider's calls showed to be secret.
	hidden *evidence.PathSet
	// view has what the audience knows besides, and may be nil.
	view *secrets.View
}

func newRedactor(findings []*Finding, view *secrets.View) redactor {
	r := redactor{hidden: &evidence.PathSet{}, view: view}
	for _, f := range findings {
		for _, path := range f.Hidden {
			r.hidden.Add(path)
		}
		if view != nil {
			view.Learn(f.Path)
		}
	}
	return r
}

func withoutHidden(path evidence.Path, hidden *evidence.PathSet) evidence.Path {
	if length, isHidden := hidden.Above(path); isHidden {
		return path[:max(0, length-1)]
	}
	return path
}

// cut returns the part of a path that may be printed.
func (r redactor) cut(path evidence.Path) evidence.Path {
	path = withoutHidden(path, r.hidden)
	if r.view == nil {
		return path
	}
	return r.view.Printable(path)
}

// offers returns a finding's offers at their printable paths. It leaves out one that would, at a shorter path, remove
// or ignore more of the program than it was meant to.
func (r redactor) offers(f *Finding) (offers []Offer) {
	for _, offer := range f.Offers {
		if path := r.cut(offer.Path); len(path) < len(offer.Path) {
			if offer.Action == note.ActionRemove || offer.Action == note.ActionIgnoreChanges {
				continue
			}
			offer.Path, offer.Tried = path, false
		}
		offers = append(offers, offer)
	}
	return offers
}

// remarksForCutPath fits remarks that were made for a longer path than the note shows.
func remarksForCutPath(f *Finding) []Remark {
	whenCut := definitions[f.Cause].WhenCut
	switch {
	case f.Root != nil && f.Root.Via != "":
		// A chain of resources is told by top-level properties alone.
		return f.Remarks
	case whenCut != "" && f.Has(Edit):
		rest := without(without(f.Remarks, Edit), FormerIndex)
		return slices.Insert(rest, 0, Remark{Code: Edit, Format: whenCut, Optional: true})
	default:
		return slices.Concat([]Remark{Say("This is about one entry, whose key may be secret.")}, f.Remarks)
	}
}
