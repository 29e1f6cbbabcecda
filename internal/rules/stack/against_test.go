package stack_test

import (
	"testing"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
)

func TestWhatAnotherVersionWouldDoOtherwise(t *testing.T) {
	found := func(effect note.Effect) []*finding.Finding {
		if effect == "" {
			return nil
		}
		return []*finding.Finding{{Subject: finding.Subject{RPC: "Diff"}, Path: evidence.ParsePath("size"), Effect: effect}}
	}
	for _, c := range []struct {
		present, other note.Effect
		// isNew says that the other's finding is kept, and isMarked that the present one gets a remark.
		isNew, isMarked bool
	}{
		{note.EffectUpdate, note.EffectUpdate, false, false},
		{"", note.EffectUpdate, true, false},
		{note.EffectUpdate, "", false, true},
		{note.EffectUpdate, note.EffectReplace, true, false},
		{note.EffectReplace, note.EffectUpdate, false, true},
		{note.EffectReplace, note.EffectError, true, false},
	} {
		present := found(c.present)
		trials, differs := stack.CompareVersions(present, found(c.other), "2.0.0")
		isMarked := present != nil && len(present[0].Remarks) > 0
		if (len(trials) > 0) != c.isNew || isMarked != c.isMarked || differs != (c.isNew || c.isMarked) {
			t.Errorf("%+v: %d trials, marked %t, differs %t", c, len(trials), isMarked, differs)
		}
	}
}
