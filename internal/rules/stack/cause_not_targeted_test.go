package stack_test

import (
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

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

func TestApplyingWhatTargetsLeftOutMayReplace(t *testing.T) {
	r := preview(resource{name: "asked", program: "'size':1"}, resource{name: "a", old: "'size':1", program: "'size':2", isUnasked: true})
	for forceNew, want := range map[string]string{"size": "apply !replaces", "zone": "apply"} {
		fields := &evidence.Fields{ByName: map[string]*evidence.Schema{}}
		for _, name := range []string{"size", "zone"} {
			fields.ByName[name] = &evidence.Schema{Traits: evidence.Traits{Name: name, Optional: true, ForceNew: name == forceNew}}
			fields.All = append(fields.All, fields.ByName[name])
		}
		schema := &evidence.Schema{Traits: evidence.Traits{Type: evidence.ObjectType}, Fields: func() *evidence.Fields { return fields }}
		got := r.explainWith(t, driver.Options{Mappings: func(string) *evidence.Schema { return schema }})[0]
		if sandbox.Actions(got.Note) != want || !strings.Contains(got.Fix, "--target "+urnOf("Thing", "a")+" --stack dev") {
			t.Errorf("with %s ForceNew: %s", forceNew, got.Fix)
		}
	}
}
