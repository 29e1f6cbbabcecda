package finding

import (
	"fmt"

	"github.com/diffexplain/diffexplain/internal/note"
)

// Likeness is equal for notes that say the same about different paths or resources.
type Likeness struct {
	// rest is the note without its place, and without what its pointers lead to.
	rest   note.Note
	source note.Source
	// fixes leaves out their paths.
	fixes string
}

// LikenessOf is for an output that says a thing once.
func LikenessOf(n note.Note) Likeness {
	var likeness Likeness
	if n.Source != nil {
		likeness.source = *n.Source
	}
	if n.Fixes != nil {
		for _, fix := range *n.Fixes {
			likeness.fixes += fmt.Sprintf("%q %q %q %q %t;", fix.Action, fix.Risk, fix.Command, fix.Alias, fix.Tried)
		}
	}
	// A note about no resource has only its provider for a subject.
	if n.URN != "" {
		n.Provider = ""
	}
	// The type is shown only with the advice to the provider's author.
	if n.ProviderFix == "" {
		n.TFType = ""
	}
	n.URN, n.Path, n.TFPath = "", "", ""
	n.RPC, n.Evidence, n.TraceID = "", "", ""
	n.Fixes, n.Source = nil, nil
	likeness.rest = n
	return likeness
}

// Alike collects the notes that have one [Likeness], in order of first appearance.
func Alike(notes []note.Note) [][]note.Note { return groupBy(notes, LikenessOf) }

// groupBy keeps the order in which the groups, and the items in each, first appear.
func groupBy[Item any, Key comparable](items []Item, keyOf func(Item) Key) (groups [][]Item) {
	indexOf := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, isKnown := indexOf[key]; !isKnown {
			indexOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], item)
	}
	return groups
}
