package stack_test

import (
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

func TestARestoreNamesWhatElseTheUpdateReplaces(t *testing.T) {
	web := refreshed("Thing", "web", "'note':'a'", "'note':'b'", "note")
	orders := refreshed("Thing", "orders", "'zone':'a'", "'zone':'b'", "zone")
	for answer, isNamed := range map[string]bool{"'diffs'": false, "'replaces'": true} {
		got := web.then(orders.replacing("'diffs'", answer)).explain(t)
		onWeb := got[len(got)-1]
		if onWeb.Path != "note" || strings.Contains(onWeb.Message, "orders") != isNamed {
			t.Errorf("%+v", onWeb)
		}
	}
}

func TestARestoreHasTheRiskThatTheRestOfTheRunShows(t *testing.T) {
	drifted := refreshed("Thing", "a", "'zone':'x'", "'zone':'y'", "zone")
	registered := func(options string) run {
		return operation(true, drifted.then(resource{name: "a", program: "'zone':'x'", options: options, isUnasked: true}.run()))
	}
	const inPlace, risky = "apply, match-state zone !adopts-drift", "match-state zone !adopts-drift, apply !replaces"
	for reason, c := range map[string]struct {
		run  run
		want string
	}{
		"the provider restores it in place": {registered(""), inPlace},
		"an option makes it a replacement":  {registered("'replaceOnChanges':['zone']"), risky},
		"the provider replaces":             {drifted.replacing("'diffs'", "'replaces'"), risky},
		"the provider does not say":         {drifted.replacing("'changes':'DIFF_SOME','diffs':['zone']", ""), risky},
	} {
		if got := sandbox.Actions(c.run.explain(t)[0].Note); got != c.want {
			t.Errorf("%s: %s", reason, got)
		}
	}
}
