package stack_test

import "testing"

func TestWhatIsRemoved(t *testing.T) {
	oldCopy := step("delete-replaced", urnOf("Thing", "a"), "'old':{'custom':true}")
	replaced := resource{name: "a", old: "'zone':'x'", program: "'zone':'y'", replaces: "'zone'"}
	cases{
		"the program drops it":            {operation(true, deleting("a", "")), "a removed delete"},
		"an old copy that was left":       {oldCopy, "a removed/pending delete"},
		"the old copy of this same run":   {operation(true, replaced.run().then(oldCopy)), "a zone input-changed replace"},
		"a default provider is not named": {step("delete", defaultProvider, "'old':{'custom':true}"), ""},
	}.check(t)
}

func TestOnlyWhatLeavesTheCloudIsOfferedToBeKept(t *testing.T) {
	for state, isOffered := range map[string]bool{"'custom':true": true, "'custom':true,'retainOnDelete':true": false, "'custom':false": false} {
		got := operation(true, deleting("a", "").replacing("'custom':true", state)).explain(t)
		if (got[0].Fix != "") != isOffered {
			t.Errorf("%s: %q", state, got[0].Fix)
		}
	}
}
