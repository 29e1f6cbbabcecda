package stack_test

import "testing"

func TestWhatReplaceOnChangesCovers(t *testing.T) {
	edited := func(entry string) run {
		return preview(resource{
			name: "a", old: "'size':1,'tags':{'k':'v'}", program: "'size':2,'tags':{'k':'w'}", changes: "'size','tags'",
			options: "'replaceOnChanges':['" + entry + "']",
		})
	}
	cases{
		"one property": {edited("size"), "a size replace-on-changes/input-changed replace; a tags.k input-changed update"},
		"every one":    {edited("*"), "a size replace-on-changes/input-changed replace; a tags.k replace-on-changes/input-changed replace"},
		"a path below what the provider's answer names": {edited("tags.k"), "a size input-changed update; a tags.k input-changed update"},
		"the same, when the engine compares": {
			edited("tags.k").replacing("'changes':'DIFF_SOME','diffs':['size','tags']", ""),
			"a tags.k replace-on-changes/input-changed replace; a size input-changed update",
		},
	}.check(t)
}
