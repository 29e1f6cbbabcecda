package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func reportOf(lines ...entry) (text string) {
	for _, line := range lines {
		whole := entry{"v": 1, "role": "root", "effect": "update", "recurs": "unknown", "certainty": "observed", "operation": "update", "message": "It differs."}
		for field, value := range line {
			whole[field] = value
		}
		text += string(must(json.Marshal(whole))) + "\n"
	}
	return text
}

func TestTheSummaryLeadsWithLossesAndNewsAndNamesNothingTwice(t *testing.T) {
	var lines []entry
	for i := range 20 {
		lines = append(lines, entry{"urn": urnOf("Thing", fmt.Sprint("old", i)), "path": fmt.Sprint("p", i), "cause": "state-normalized", "recurs": "likely"})
	}
	drifted := []entry{{"code": "added-outside", "text": "This was added outside Pulumi.", "optional": true}}
	for i := range 13 {
		lines = append(lines, entry{"urn": urnOf("Thing", fmt.Sprint("new", i, "x")), "path": "rules[1]", "cause": "drift", "remarks": drifted})
	}
	lines = append(lines,
		entry{"urn": urnOf("Thing", "new0x"), "path": "size", "cause": "state-normalized", "recurs": "likely"},
		entry{"urn": urnOf("Thing", "database"), "path": "encoding", "cause": "state-normalized", "effect": "replace", "recurs": "likely"})
	summary, _, _ := strings.Cut(invoke(reportOf(lines...), "log", "-").stdout, "\n\n")

	last := -1
	for _, name := range []string{"database", "new0x", "new12x", "old0"} {
		at := strings.Index(summary, name)
		if at < last || strings.Count(summary, name) != 1 {
			t.Errorf("%s:\n%s", name, summary)
		}
		last = at
	}
}

func TestAcceptedLossesAreListedWithTheirReasons(t *testing.T) {
	replaced := entry{"urn": urnOf("Thing", "cache"), "path": "zone", "cause": "input-changed", "effect": "replace"}
	deleted := entry{"urn": urnOf("Thing", "queue"), "cause": "removed", "effect": "delete"}
	edited := entry{"urn": urnOf("Thing", "cache"), "path": "size", "cause": "input-changed", "recurs": "no"}
	notes := reportOf(replaced, deleted, edited)
	replaced["reason"] = "see <b>#12</b>"
	accepted := saved(t, reportOf(replaced, deleted))
	for format, wants := range map[string][]string{
		"text":     {"Accepted: 2 resources", "cache: replaced. Reason: see <b>#12</b>\n", "queue: deleted\n"},
		"markdown": {"`cache`: replaced. Reason: `see <b>#12</b>`", "`queue`: deleted"},
	} {
		got := invoke(notes, "log", "--format", format, "--accept", accepted, "--fail-on", "replace,delete", "-")
		for _, want := range wants {
			if got.status != 0 || !strings.Contains(got.stdout, want) || strings.Contains(got.stdout, "No action needed") {
				t.Errorf("no %q in %+v", want, got)
			}
		}
	}
}

func TestANoteNamesTheUsersOwnLine(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("go.mod", []byte("module example.com/app\n"), 0o600))
	here := must(os.Getwd())
	frames := func(places ...string) string {
		var positions []string
		for _, place := range places {
			file, line, _ := strings.Cut(strings.Replace(place, "./", here+"/", 1), ":")
			positions = append(positions, "{'uri':'file://"+file+"','line':"+line+"}")
		}
		return ",'sourcePosition':" + positions[0] + ",'stackTrace':{'frames':[{'pc':{'uri':'file://" + here + "/sdks/thing.ts','line':1}},{'pc':" + strings.Join(positions, "},{'pc':") + "}]}"
	}
	component := strings.Replace(registered("Service", frames("./index.ts:5")), `"custom":true`, `"custom":false`, 1)
	inComponent := ",'parent':'" + urnOf("Service", "db") + "'"
	for want, registrations := range map[string]string{
		" at index.ts:5 in service.ts:20 is": component + registered("Thing", inComponent+frames("./service.ts:20", "./index.ts:5")),
		" at index.ts:9 is":                  component + registered("Thing", inComponent+frames("./index.ts:9")),
		" at index.ts:7 is":                  registered("Thing", frames("./node_modules/kit/make.js:3", "./index.ts:7")),
		" at main.go:11 is":                  registered("Thing", frames("/example.com/kit@v1.0.0/make.go:3", "/example.com/app/main.go:11")),
		" is":                                registered("Thing", frames("/example.com/application/main.go:11")),
	} {
		if got := invoke(edited(urnOf("Thing", "db"))+registrations, "log", "-").stdout; !strings.Contains(got, "db (cloud:Thing)"+want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
