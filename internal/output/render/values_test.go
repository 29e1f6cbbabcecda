package render_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

func TestValuesInsideADocumentAreShownOnlyWhereTheyAreCertain(t *testing.T) {
	for reason, c := range map[string]struct{ program, state, path, want string }{
		"a string and a number":      {`{"a":{"b":"1"}}`, `{"a":{"b":1}}`, "a.b", `a.b: "1" in your program, 1 in state`},
		"YAML, with a key left out":  {"a: 1\nb: 2\n", "a: 1\n", "b", "b: 2 in your program, not set in state"},
		"a list of one":              {`{"a":[{"b":1}]}`, `{"a":[{"b":2}]}`, "a[0].b", "a[0].b: 1 in your program, 2 in state"},
		"a list may be in any order": {`{"a":[1,2]}`, `{"a":[2,3]}`, "a[0]", ""},
		"a merge may supply the key": {"a: 1\nb: 2\n", "<<: {b: 2}\na: 1\n", "b", ""},
	} {
		line := &report.Line{
			Note:   explain.Note{URN: "urn:pulumi:dev::app::cloud:index:Thing::thing", Path: "policy", Cause: explain.StateDiffers, Effect: explain.EffectUpdate},
			Values: &report.Values{ProgramValue: plaintext.JSON(c.program), StateValue: plaintext.JSON(c.state), InnerPaths: []string{c.path}},
		}
		var text strings.Builder
		render.Text(&text, render.Document{Lines: []*report.Line{line}}, false)
		showsValues := strings.Contains(text.String(), "in your program")
		if showsValues != (c.want != "") || !strings.Contains(text.String(), c.want) {
			t.Errorf("%s:\n%s", reason, &text)
		}
	}
}

func TestALongValueIsCut(t *testing.T) {
	line := &report.Line{
		Note:   explain.Note{URN: "urn:pulumi:dev::app::cloud:index:Thing::thing", Path: "script", Cause: explain.StateDiffers, Effect: explain.EffectUpdate},
		Values: &report.Values{ProgramValue: plaintext.JSON(strings.Repeat("é", 1000)), StateValue: json.RawMessage("null")},
	}
	var text strings.Builder
	render.Markdown(&text, render.Document{Lines: []*report.Line{line}})
	if count := strings.Count(text.String(), "é"); count != 199 || !strings.Contains(text.String(), "802 more characters") {
		t.Errorf("%d characters:\n%s", count, &text)
	}
}

func TestOnlyTheDifferingPartOfLongTextsIsShown(t *testing.T) {
	filler := strings.Repeat("filler ", 30)
	for want, texts := range map[string][2]string{
		`"…ller filler one filler fill…" in your program, "…ller filler two filler fill…" in state`: {filler + "one " + filler, filler + "two " + filler},
		"      - port=1\n      + port=2\n": {filler + "\nport=2\nend\n", filler + "\nport=1\nend\n"},
	} {
		line := &report.Line{
			Note:   explain.Note{URN: "urn:pulumi:dev::app::cloud:index:Thing::thing", Path: "script", Cause: explain.StateDiffers, Effect: explain.EffectUpdate},
			Values: &report.Values{ProgramValue: plaintext.JSON(texts[0]), StateValue: plaintext.JSON(texts[1])},
		}
		var text strings.Builder
		render.Text(&text, render.Document{Lines: []*report.Line{line}}, false)
		if !strings.Contains(text.String(), want) || strings.Contains(text.String(), filler) {
			t.Errorf("no %s in:\n%s", want, &text)
		}
	}
}
