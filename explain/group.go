package explain

import (
	"encoding/binary"
	"strconv"
)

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
	fixes := make([]byte, 0, 128)
	if note.Fixes != nil {
		for _, fix := range *note.Fixes {
			for _, field := range [...]string{string(fix.Action), string(fix.Risk), fix.Command, fix.Alias, strconv.FormatBool(fix.Tried)} {
				fixes = append(binary.AppendUvarint(fixes, uint64(len(field))), field...)
			}
		}
	}
	// A note about no resource has only its provider for a subject.
	if note.URN != "" {
		note.Provider = ""
	}
	note.URN, note.Path, note.TFPath, note.RPC, note.Evidence, note.TraceID, note.Fixes = "", "", "", "", "", "", nil
	return likeness{note, string(fixes)}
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
