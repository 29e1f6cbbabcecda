package explain

import "fmt"

// Group collects the notes that say the same about different paths or resources, in order of first appearance.
func Group(notes []Note) [][]Note {
	var groups [][]Note
	for _, members := range groupIndexes(notes, func(*Note) bool { return true }) {
		group := make([]Note, len(members))
		for i, member := range members {
			group[i] = notes[member]
		}
		groups = append(groups, group)
	}
	return groups
}

// likeness is a note without its place.
type likeness struct {
	Note
	// fixes stands for the note's fixes without their paths.
	fixes string
}

func likenessOf(note Note) likeness {
	var fixes string
	if note.Fixes != nil {
		for _, fix := range *note.Fixes {
			fixes += fmt.Sprintf("%q%q%q%q%t", fix.Action, fix.Risk, fix.Command, fix.Alias, fix.Tried)
		}
	}
	// A note about no resource has only its provider for a subject.
	if note.URN != "" {
		note.Provider = ""
	}
	note.URN, note.Path, note.TFPath, note.RPC, note.Evidence, note.TraceID, note.Fixes = "", "", "", "", "", "", nil
	return likeness{note, fixes}
}

func groupIndexes(notes []Note, counts func(*Note) bool) (groups [][]int) {
	var index map[likeness]int
	for i := range notes {
		if !counts(&notes[i]) {
			continue
		}
		key := likenessOf(notes[i])
		group, known := index[key]
		if !known {
			if index == nil {
				index = map[likeness]int{}
			}
			group, groups = len(groups), append(groups, nil)
			index[key] = group
		}
		groups[group] = append(groups[group], i)
	}
	return groups
}
