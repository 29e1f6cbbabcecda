package stack_test

import (
	"slices"
	"testing"

	"github.com/diffexplain/diffexplain/internal/finding"
)

func TestHowAReplacementIsUnusual(t *testing.T) {
	replaced := resource{name: "a", old: "'zone':'x'", program: "'zone':'y'", replaces: "'zone'"}
	retained, protected := replaced, replaced
	retained.was, retained.is = "'retainOnDelete':true", "'retainOnDelete':true"
	protected.was, protected.is = "'protect':true", "'protect':true"
	refusal := run{events: "{'sequence':0,'diagnosticEvent':{'severity':'error','message':'To unprotect the resource, ...'}}\n"}
	oldCopy := step("delete-replaced", replaced.urn(), "'old':{'custom':true}")
	for reason, c := range map[string]struct {
		body run
		want []finding.Caveat
	}{
		"the usual one":        {replaced.run().then(oldCopy), nil},
		"the delete is first":  {oldCopy.then(replaced.run()), []finding.Caveat{finding.DeletesFirst}},
		"the old one stays":    {retained.run(), []finding.Caveat{finding.Retained}},
		"protect blocks it":    {protected.run().then(refusal), []finding.Caveat{finding.Protected}},
		"protect is overruled": {protected.run(), nil},
	} {
		if got := operation(true, c.body).explain(t)[0].Where().Caveats; !slices.Equal(got, c.want) {
			t.Errorf("%s: %v", reason, got)
		}
	}
}
