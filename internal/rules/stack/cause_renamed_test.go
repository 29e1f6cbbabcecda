package stack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

func deleting(name, inputs string) run {
	return step("delete", urnOf("Thing", name), "'old':{'custom':true,'inputs':{"+inputs+"}}")
}

func creating(name, inputs string) run { return creatingA("Thing", name, inputs) }

func creatingA(kind, name, inputs string) run {
	return step("create", urnOf(kind, name), "'new':{'custom':true,'inputs':{"+inputs+"}}")
}

func TestWhichDeleteIsARename(t *testing.T) {
	const renamed, removed, child = "b renamed delete", "a removed delete", "Group$cloud:index:Thing"
	a, b := deleting("a", "'size':1"), creating("b", "'size':1")
	cases{
		"the same inputs":            {a.then(creating("b", "'size':1,'tags':{}")), renamed},
		"another input":              {a.then(creating("b", "'size':2")), removed},
		"one more input":             {a.then(creating("b", "'size':1,'zone':'x'")), removed},
		"another type":               {a.then(creatingA("Other", "b", "'size':1")), removed},
		"automatic names":            {deleting("a", "'name':'a-0c1d2e3'").then(creating("b", "'name':'b-99ffee1'")), renamed},
		"chosen names":               {deleting("a", "'name':'a-prod'").then(creating("b", "'name':'b-prod'")), removed},
		"a new default":              {a.then(creating("b", "'size':1,'tier':'x','__defaults':['tier']")), renamed},
		"an input that is not known": {deleting("a", "'size':1,'in':'x'").then(creating("b", "'size':1,'in':"+unknown)), renamed},
		"no input that is known":     {deleting("a", "'in':'x'").then(creating("b", "'in':"+unknown)), removed},
		"two new ones like it":       {a.then(b).then(creating("c", "'size':1")), removed},
		"one of them partly unknown": {
			deleting("a", "'size':1,'in':'x'").then(creating("b", "'size':1,'in':'x'")).then(creating("c", "'size':1,'in':"+unknown)), removed,
		},
		"two old ones like it":         {a.then(deleting("c", "'size':1")).then(b), removed + "; c removed delete"},
		"two pairs that can be parted": {a.then(deleting("c", "'size':2")).then(creating("d", "'size':2")).then(b), renamed + "; d renamed delete"},
		"twins that keep their names": {
			deleting("a", "").then(deleting("b", "")).then(creatingA(child, "a", "")).then(creatingA(child, "b", "")), "a renamed delete; " + renamed,
		},
	}.check(t)
}

func TestNoAliasIsOfferedOnceTheNewResourceExists(t *testing.T) {
	planned := deleting("a", "").then(creating("b", ""))
	for r, want := range map[run]string{planned: "add-alias !takes-over", planned.replacing("'planning':true,", ""): ""} {
		if got := r.explain(t); got.String() != "b renamed delete" || sandbox.Actions(got[0].Note) != want {
			t.Errorf("%s: %s", got, got[0].Fix)
		}
	}
}

func TestWhichIDShowsThatARenamedResourceIsTheSame(t *testing.T) {
	const named = "'name':'jobs','zone':'east'"
	for id, c := range map[string]struct {
		old, fresh string
		risk       note.Risk
	}{
		"jobs":                          {named, named, ""},
		"east/jobs":                     {named, named, ""},
		"https://queues.test/1234/jobs": {named, named, ""},
		"q-81723":                       {named, named, note.RiskTakesOver},
		"q-81723/east":                  {named, named, note.RiskTakesOver},
		"https://queues.test/x7-a/east": {"'name':'x7-a','zone':'east','__defaults':['name']", "'name':'k2-b','zone':'east','__defaults':['name']", note.RiskTakesOver},
		"https://queues.test/shop/jobs": {"'name':'jobs','in':'shop','__defaults':['in']", "'name':'jobs','in':'shop','__defaults':['in']", ""},
	} {
		got := deleting("a", c.old).replacing("'custom':true", "'custom':true,'id':'"+id+"'").then(creating("b", c.fresh)).explain(t)
		if risk := (*got[0].Fixes)[0].Risk; risk != c.risk {
			t.Errorf("%s: %q", id, risk)
		}
	}
}

// BenchmarkRenames reports the time for each pair, which should not grow with their number.
func BenchmarkRenames(b *testing.B) {
	for _, pairs := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(pairs), func(b *testing.B) {
			var events strings.Builder
			for i := range pairs {
				inputs := fmt.Sprint("'zone':'x','size':", i)
				events.WriteString(deleting(fmt.Sprint("old", i), inputs).events + creating(fmt.Sprint("new", i), inputs).events)
			}
			for b.Loop() {
				if got := (run{events: events.String()}).explain(b); len(got) != pairs || got[0].Cause != stack.Renamed {
					b.Fatal("not every pair was matched")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*pairs), "µs/pair")
		})
	}
}
