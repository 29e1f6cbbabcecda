package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

func TestTheCheckOfAdviceFindsBadAdvice(t *testing.T) {
	ignore := explain.Fix{Action: explain.ActionIgnoreChanges, Paths: []string{"a"}, Risk: explain.RiskHidesChanges}
	match := explain.Fix{Action: explain.ActionMatchState, Paths: []string{"a"}}
	for want, note := range map[string]explain.Note{
		"a replacement is to be applied": {Effect: explain.EffectReplace, Fixes: &[]explain.Fix{{Action: explain.ActionApply}}},
		"an edit is undone":              {Cause: explain.InputChanged, Fixes: &[]explain.Fix{match}},
		"ignoreChanges is not last":      {Fixes: &[]explain.Fix{ignore, match}},
		"a replacement is advised":       {Fixes: &[]explain.Fix{{Action: explain.ActionReplace}}},
		"a risk is not marked":           {Fixes: &[]explain.Fix{{Action: explain.ActionIgnoreChanges}}},
		"a risk is not in the words":     {Fixes: &[]explain.Fix{ignore}},
	} {
		if err := sandbox.CheckAdvice([]explain.Note{note}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestManyLikeNotesKeepTheirOwnPaths(t *testing.T) {
	var program, state string
	for i := range 13 {
		program, state = program+fmt.Sprint("p", i, ", "), state+fmt.Sprint("P", i, ", ")
	}
	notes := fixture{schema: schema{"l": "list"}, program: "l: [" + program + "]", state: "l: [" + state + "]"}.play(t, sdkv2)
	if got := sandbox.Actions(notes[0]); got != "match-state l[0], ignore-changes l[0]" || !strings.Contains(notes[0].Fix, "each of these 13 paths") || strings.Count(explain.Warning(notes), "  fix: ") != 1 {
		t.Errorf("%s\n%s", got, notes[0].Fix)
	}
}

func TestAnUntestedFixIsSmall(t *testing.T) {
	for count, isOffered := range map[int]bool{12: true, 13: false} {
		var program, state string
		for i := range count {
			program, state = program+fmt.Sprint("k", i, ": p, "), state+fmt.Sprint("k", i, ": P, ")
		}
		first := fixture{schema: schema{"m": "map"}, program: "m: {" + program + "}", state: "m: {" + state + "}"}.play(t, sdkv2)[0]
		if (first.Fixes != nil) != isOffered || !strings.Contains(first.Fix, "not tested") {
			t.Errorf("%d properties: %s", count, first.Fix)
		}
	}
}

func TestRisksAreThoseOfAllThatAFixTouches(t *testing.T) {
	const grown = `s: '{"a":1}'`
	for want, f := range map[string]fixture{
		"a drift update: match-state a b !adopts-drift, apply !replaces": {
			schema: schema{"a": "string", "b": "string forcenew"}, step: refresh, program: "a: x, b: p", state: "a: x, b: p", read: "a: z, b: q",
		},
		"a state-differs update: match-state a !adopts-drift, apply !replaces": {
			schema: schema{"a": "string"}, step: refresh, program: "a: x", state: "a: z", read: "a: z", replaces: []string{"a"},
		},
		"a state-differs update: match-state a !adopts-drift, apply !deletes": {
			schema: schema{"a": "string", "m": "map"}, program: "a: x, m: {k: v}", state: "a: z, m: {k: v, j: w}",
		},
		"s drift update: apply !deletes, match-state s !adopts-drift": {schema: schema{"s": "string"}, step: refresh, program: grown, state: grown, read: `s: '{"a":1,"b":2}'`},
		"userData ignore-unmatched update: match-state userData !adopts-drift, ignore-changes": {
			schema: schema{"userData": "string"}, ignore: []string{"user_data"}, step: refreshAndPreview, program: "userData: x", state: "userData: x", read: "userData: z",
		},
		"a import-conflict none: remove a;": {
			schema: schema{"a": "string excludes=b", "b": "string forcenew excludes=a"}, step: importing, program: "a: x, b: y", state: "a: x, b: y",
			rejects: [2]string{"a", "conflicts with b"},
		},
		"a default-applied/schema update;": {schema: schema{"a": "string default=x"}, old: "a: z", state: "a: z", checked: "a: x, __defaults: [a]"},
		"a state-upgraded replace: set a, ignore-changes a": {
			schema: schema{"a": "string forcenew"}, program: "a: x", state: "a: x", migrated: "a: xx", replaces: []string{"a"},
		},
	} {
		if got, _ := outline(f.play(t, sdkv2)); !strings.HasPrefix(got+";", want) {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}
