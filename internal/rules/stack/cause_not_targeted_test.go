package stack_test

import "testing"

func TestWhatTargetsLeaveOut(t *testing.T) {
	asked := resource{name: "asked", program: "'size':1"}
	cases{
		"an edit":                 {preview(asked, resource{name: "a", old: "'size':1", program: "'size':2", isUnasked: true}), "a size not-targeted none"},
		"no edit":                 {preview(asked, resource{name: "a", program: "'size':1", isUnasked: true}), ""},
		"what Check may have set": {preview(asked, resource{name: "a", old: "'size':1,'name':'a-12'", program: "'size':1", isUnasked: true}), ""},
		"an edit that is ignored": {
			preview(asked, resource{name: "a", old: "'size':1", program: "'size':2", options: "'ignoreChanges':['size']", isUnasked: true}), "",
		},
	}.check(t)
}
