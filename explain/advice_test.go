package explain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/sandbox"
)

func TestTheCheckOfAdviceFindsBadAdvice(t *testing.T) {
	ignore := explain.Fix{Action: explain.ActionIgnoreChanges, Paths: []string{"a"}, Risk: explain.RiskHidesChanges}
	match := explain.Fix{Action: explain.ActionMatchState, Paths: []string{"a"}}
	for want, note := range map[string]explain.Note{
		"a replacement is to be applied": {Effect: explain.EffectReplace, Fixes: &[]explain.Fix{{Action: explain.ActionApply}}},
		"an edit is undone":              {Cause: explain.InputChanged, Fixes: &[]explain.Fix{match}},
		"ignoreChanges is not last":      {Fixes: &[]explain.Fix{ignore, match}},
		"a risk is not marked":           {Fixes: &[]explain.Fix{{Action: explain.ActionReplace}}},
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
	if !strings.HasPrefix(got, "m state-normalized/case update: match-state m, ignore-changes m; n") || notes[1].Fixes != nil || strings.Contains(says+notes[0].TFPath, "CANARY") {
		t.Errorf("%s\n%s", got, says)
	}
}

func TestManyLikeNotesKeepTheirOwnPaths(t *testing.T) {
	var program, state string
	for i := range 13 {
		program, state = program+fmt.Sprint("k", i, ": p, "), state+fmt.Sprint("k", i, ": P, ")
	}
	notes := fixture{schema: schema{"m": "map"}, program: "m: {" + program + "}", state: "m: {" + state + "}"}.play(t, sdkv2)
	if got := sandbox.Actions(notes[0]); got != "match-state m.k0, ignore-changes m.k0" || !strings.Contains(notes[0].Fix, "each of these 13 paths") || len(explain.Group(notes)) != 1 {
		t.Errorf("%s\n%s", got, notes[0].Fix)
	}
}
