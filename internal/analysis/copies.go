package analysis

import (
	"reflect"

	"github.com/diffexplain/diffexplain/explain"
)

// copies keeps one of each value. A stack's notes repeat a few sentences, paths and fixes, and its resources a few
// parents, source positions and answers.
type copies struct {
	texts map[string]string
	// fixes has the last list that each text was worded from.
	fixes map[string]*[]explain.Fix
}

func newCopies() copies { return copies{map[string]string{}, map[string]*[]explain.Fix{}} }

func (c copies) share(text string) string {
	if kept, isKnown := c.texts[text]; isKnown {
		return kept
	}
	c.texts[text] = text
	return text
}

func (c copies) shareIn(note *explain.Note) {
	for _, text := range []*string{&note.Provider, &note.URN, &note.RPC, &note.Path, &note.TFPath, &note.Message, &note.Fix, &note.ProviderFix} {
		*text = c.share(*text)
	}
	if kept := c.fixes[note.Fix]; reflect.DeepEqual(kept, note.Fixes) {
		note.Fixes = kept
	} else {
		c.fixes[note.Fix] = note.Fixes
	}
}
