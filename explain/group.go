package explain

import (
	"encoding/binary"
	"strconv"
)

// Group collects the notes that say the same about different paths or resources, in order of first appearance.
func Group(notes []*Note) (groups [][]*Note) {
	if len(notes) == 1 {
		return [][]*Note{notes}
	}
	index, key := map[string]int{}, make([]byte, 0, 1024)
	for _, note := range notes {
		key = appendLikeness(key[:0], note)
		group, known := index[string(key)]
		if !known {
			group, groups = len(groups), append(groups, nil)
			index[string(key)] = group
		}
		groups[group] = append(groups[group], note)
	}
	return groups
}

// appendLikeness spells out a note without its place, and its fixes without their paths.
func appendLikeness(key []byte, note *Note) []byte {
	add := func(fields ...string) {
		for _, field := range fields {
			key = append(binary.AppendUvarint(key, uint64(len(field))), field...)
		}
	}
	// A note about no resource has only its provider for a subject.
	provider := ""
	if note.URN == "" {
		provider = note.Provider
	}
	add(provider, string(note.Operation), string(note.Cause), note.Detail, string(note.Role), note.CausedBy, note.CausedByURN, string(note.Effect),
		string(note.Certainty), string(note.Recurs), note.Message, note.Fix, note.ProviderFix, strconv.FormatBool(note.Standing))
	if note.ProviderFix != "" {
		add(note.TFType)
	}
	if source := note.Source; source != nil {
		add(source.File, strconv.Itoa(source.Line))
	}
	if note.Fixes != nil {
		for _, fix := range *note.Fixes {
			add(string(fix.Action), string(fix.Risk), fix.Command, fix.Alias, strconv.FormatBool(fix.Tried))
		}
	}
	return key
}

// where returns pointers to the notes that pass a test.
func where(notes []Note, passes func(*Note) bool) (chosen []*Note) {
	for i := range notes {
		if passes(&notes[i]) {
			chosen = append(chosen, &notes[i])
		}
	}
	return chosen
}
