package analysis

import "github.com/diffexplain/diffexplain/explain"

// texts keeps one copy of each text. A stack's notes repeat a few sentences and paths, and its resources
// a few parents, source positions and answers.
type texts map[string]string

func (t texts) share(text string) string {
	if kept, isKnown := t[text]; isKnown {
		return kept
	}
	t[text] = text
	return text
}

func (t texts) shareIn(note *explain.Note) {
	for _, text := range []*string{&note.Provider, &note.URN, &note.RPC, &note.Path, &note.TFPath, &note.Message, &note.Fix, &note.ProviderFix} {
		*text = t.share(*text)
	}
}
