package explain_test

import (
	"fmt"
	"slices"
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

func TestRevisingChangesNothingByItself(t *testing.T) {
	for _, cases := range fixtures {
		for _, f := range cases {
			notes := f.play(t, sdkv2)
			revised := slices.Clone(notes)
			explain.Revise(revised, nil)
			before, said := outline(notes)
			if after, says := outline(revised); after != before || says != said {
				t.Errorf("%s:\n%s\n%s\nbecame\n%s\n%s", f.reason, before, said, after, says)
			}
		}
	}
}

func TestRevisingCutsFixesWithTheirPaths(t *testing.T) {
	notes := fixture{schema: schema{"m": "map"}, program: "m: {CANARY: p}", state: "m: {CANARY: P}"}.play(t, framework)
	notes = append(notes, explain.Note{Path: "n.CANARY", Fixes: &[]explain.Fix{{Action: explain.ActionRemove, Paths: []string{"n.CANARY"}}}})
	explain.Revise(notes, func(path string) string { return strings.TrimSuffix(path, ".CANARY") })
	got, says := outline(notes)
	if !strings.HasPrefix(got, "m state-normalized/case update: match-state m; n") || notes[1].Fixes != nil || strings.Contains(says+notes[0].TFPath, "CANARY") {
		t.Errorf("%s\n%s", got, says)
	}
}

func TestManyLikeNotesKeepTheirOwnPaths(t *testing.T) {
	var program, state string
	for i := range 13 {
		program, state = program+fmt.Sprint("k", i, ": p, "), state+fmt.Sprint("k", i, ": P, ")
	}
	notes := fixture{schema: schema{"m": "map"}, program: "m: {" + program + "}", state: "m: {" + state + "}"}.play(t, sdkv2)
	if got := sandbox.Actions(notes[0]); got != "match-state m.k0, ignore-changes m.k0" || !strings.Contains(notes[0].Fix, "each of these 13 paths") || strings.Count(explain.Warning(notes), "fix: ") != 1 {
		t.Errorf("%s\n%s", got, notes[0].Fix)
	}
}

func TestRisksAreThoseOfAllThatAFixTouches(t *testing.T) {
	const grown = `s: '{"a":1}'`
	for want, f := range map[string]fixture{
		"a drift update: match-state a b, apply !replaces": {
			schema: schema{"a": "string", "b": "string forcenew"}, step: refresh, program: "a: x, b: p", state: "a: x, b: p", read: "a: z, b: q",
		},
		"a state-differs update: match-state a, apply !replaces": {
			schema: schema{"a": "string"}, step: refresh, program: "a: x", state: "a: z", read: "a: z", replaces: []string{"a"},
		},
		"a state-differs update: match-state a, apply !deletes": {
			schema: schema{"a": "string", "m": "map"}, program: "a: x, m: {k: v}", state: "a: z, m: {k: v, j: w}",
		},
		"s drift update: match-state s, apply !deletes": {schema: schema{"s": "string"}, step: refresh, program: grown, state: grown, read: `s: '{"a":1,"b":2}'`},
		"userData ignore-unmatched update: match-state userData, ignore-changes": {
			schema: schema{"userData": "string"}, ignore: []string{"user_data"}, step: refreshAndPreview, program: "userData: x", state: "userData: x", read: "userData: z",
		},
		"a import-conflict error: remove a;": {
			schema: schema{"a": "string excludes=b", "b": "string forcenew excludes=a"}, step: importing, program: "a: x, b: y", state: "a: x, b: y",
			rejects: [2]string{"a", "conflicts with b"},
		},
		"a default-applied/schema update;": {schema: schema{"a": "string default=x"}, old: "a: z", state: "a: z", checked: "a: x, __defaults: [a]"},
		"a state-upgraded replace: set a, ignore-changes a": {
			schema: schema{"a": "string forcenew"}, program: "a: x", state: "a: x", migrated: "a: xx", replaces: []string{"a"},
		},
	} {
		notes := f.play(t, sdkv2)
		explain.Revise(notes, nil)
		if got, _ := outline(notes); !strings.HasPrefix(got+";", want) {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func TestAnOptionThatReplacesDoesNotHideAnEdit(t *testing.T) {
	notes := fixture{schema: schema{"m": "map"}, old: "m: {k: v, j: w}", program: "m: {k: new, j: w}", state: "m: {k: v, j: W}"}.play(t, sdkv2)
	for i := range notes {
		notes[i].Cause, notes[i].Detail, notes[i].Effect = explain.ReplaceOnChanges, string(notes[i].Cause), explain.EffectReplace
	}
	explain.Revise(notes, func(string) string { return "m" })
	if got, _ := outline(notes); len(notes) != 2 || strings.Contains(got, ":") {
		t.Error(got)
	}
}

// A provider that was built with an earlier release still sends this fix to the command.
func TestRevisingWithdrawsAReplacement(t *testing.T) {
	notes := []explain.Note{{Cause: explain.DiffSuppressed, Fix: "Its words.", Fixes: &[]explain.Fix{{Action: explain.ActionReplace, Risk: explain.RiskReplaces}}}}
	if explain.Revise(notes, nil); notes[0].Fixes != nil || notes[0].Fix != "" {
		t.Errorf("%+v", notes[0])
	}
}

func TestFixesOfALaterReleaseKeepTheirWords(t *testing.T) {
	for _, fixes := range [][]explain.Fix{{}, {{}}, {{Action: "later"}}} {
		notes := []explain.Note{{Fix: "Its words.", Fixes: &fixes}}
		if explain.Revise(notes, nil); notes[0].Fix != "Its words." {
			t.Errorf("%v: %q", fixes, notes[0].Fix)
		}
	}
}
