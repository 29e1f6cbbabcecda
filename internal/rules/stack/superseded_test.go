package stack_test

import "testing"

func TestAPreviewStandsUntilItsUpdateReachesTheResource(t *testing.T) {
	edited := resource{name: "a", old: "'size':1", program: "'size':2", changes: "'size'"}
	reverted := resource{name: "a", program: "'size':1"}
	other := resource{name: "b", program: "'size':1"}
	cases{
		"the update finds no diff": {preview(edited).before(update(reverted)), ""},
		"the update stops early":   {preview(edited).before(update(other)), "a size input-changed update"},
		"the update does the same": {preview(edited).before(update(edited)), "a size input-changed update"},
	}.check(t)
}
