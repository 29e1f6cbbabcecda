package stack_test

import "testing"

func TestALaterOperationChangesNoEarlierNote(t *testing.T) {
	const option, retained = "'replaceOnChanges':['size']", "'retainOnDelete':true"
	byOption := update(resource{name: "a", old: "'size':1", program: "'size':2", changes: "'size'", options: option, op: "replace"})
	cases{
		"a clean preview": {byOption.before(preview(resource{name: "a", program: "'size':2", options: option})), "a size replace-on-changes/input-changed replace"},
	}.check(t)

	replaced := update(resource{name: "a", old: "'size':1", program: "'size':2", replaces: "'size'"})
	nowRetained := preview(resource{name: "a", old: "'size':2", program: "'size':2,'note':1", changes: "'note'", was: retained, is: retained})
	for _, line := range replaced.before(nowRetained).explain(t) {
		if caveats := line.Where().Caveats; len(caveats) > 0 {
			t.Errorf("%s has the caveats %v", line.Path, caveats)
		}
	}
}

func TestAnIgnoredEditToAResourceWithoutInputs(t *testing.T) {
	cases{
		"the first input": {preview(resource{name: "a", old: " ", checked: " ", program: "'size':2", options: "'ignoreChanges':['size']"}), "a size ignored none"},
	}.check(t)
}

func TestARefreshDoesNotBlameInputsThatTheProgramHasCorrected(t *testing.T) {
	refresh := refreshed("Thing", "a", "'name':'web'", "", "name").replacing("'id':'a-id','name':'web'", "'id':'a-id','name':'WEB'")
	cases{
		"corrected": {refresh.then(preview(resource{name: "a", old: "'name':'web'", program: "'name':'WEB'", state: "'id':'a-id','name':'WEB'"})), ""},
		"not run":   {refresh, "a name state-normalized/case update"},
	}.check(t)
}
