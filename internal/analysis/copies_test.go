package analysis

import (
	"testing"

	"github.com/diffexplain/diffexplain/explain"
)

// The words of a fix for many paths only count them, so equal words do not mean equal fixes.
func TestOnlyEqualFixesAreShared(t *testing.T) {
	kept := newCopies()
	removing := func(path string) *[]explain.Fix {
		note := explain.Note{Fix: "Leave it out.", Fixes: &[]explain.Fix{{Action: explain.ActionRemove, Paths: []string{path}}}}
		kept.shareIn(&note)
		return note.Fixes
	}
	if first, second := removing("a"), removing("a"); first != second {
		t.Error("equal fixes are kept twice")
	}
	if other := removing("b"); (*other)[0].Paths[0] != "b" {
		t.Errorf("a note got another's fix: %+v", *other)
	}
}
