package stack_test

import (
	"strings"
	"testing"
)

func TestEveryStepHasANote(t *testing.T) {
	replaced := func(keys, was string) run {
		return preview(resource{name: "a", program: "'size':1", op: "replace", keys: keys, was: was})
	}
	other := resource{name: "other", old: "'zone':'x'", program: "'zone':'y'", replaces: "'zone'"}
	cases{
		"--replace":       {replaced("'id'", ""), "a option-changed/replace replace"},
		"a taint":         {replaced("", "'taint':true"), "a option-changed/taint replace"},
		"a former lookup": {replaced("", "'external':true"), "a option-changed/external replace"},
		"another provider": {
			preview(resource{name: "a", program: "'size':1", op: "replace", keys: "'provider'", was: "'provider':'east::1'", is: "'provider':'west::2'"}),
			"a option-changed/provider replace",
		},
		"replaceWith": {
			preview(other, resource{name: "a", program: "'size':1", op: "replace", keys: "'replaceWith'", options: "'replaceWith':['" + other.urn() + "']"}),
			"other zone input-changed replace; a option-changed/replaceWith replace <other",
		},
		"the provider's own replacement":  {preview(other), "other zone input-changed replace"},
		"a Diff that asks for nothing":    {preview(resource{name: "a", program: "'size':1", op: "replace"}), "a option-changed/pending replace"},
		"a retry":                         {preview(resource{name: "a", program: "'size':1", op: "update", was: "'initErrors':['x']"}), "a option-changed/retry update"},
		"an update for no reason":         {preview(resource{name: "a", program: "'size':1", op: "update"}), "a unexplained update"},
		"an option that is only recorded": {preview(resource{name: "a", program: "'size':1", is: "'protect':true"}), "a option-changed/protect none"},
	}.check(t)
}

func TestAnIgnoredEditReachesAReplacement(t *testing.T) {
	ignored := resource{name: "a", old: "'size':1", program: "'size':2", checked: "'size':1", options: "'ignoreChanges':['size']"}
	if got := preview(ignored).explain(t); got.String() != "a size ignored none" || got[0].Fix == "" {
		t.Errorf("%s: %q", got, got[0].Fix)
	}
	ignored.op, ignored.keys = "replace", "'id'"
	if got := preview(ignored).explain(t); got.String() != "a option-changed/replace replace" || !strings.Contains(got[0].Message, "ignoreChanges") {
		t.Errorf("%s", got)
	}
}
