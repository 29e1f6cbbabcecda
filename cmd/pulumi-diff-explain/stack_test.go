package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The expected notes in this file are model-labelled. The integration tests have the same under the real CLI.

func urnOf(kind, name string) string { return "urn:pulumi:dev::app::cloud:index:" + kind + "::" + name }

func stepEvent(op, urn, side, inputs string) string {
	return strings.ReplaceAll(fmt.Sprintf("{'sequence':0,'resourcePreEvent':{'planning':true,'metadata':{'op':'%s','urn':'%s','%s':{'custom':true,'inputs':{%s}}}}}\n",
		op, urn, side, inputs), "'", `"`)
}

func deleting(name, inputs string) string {
	return stepEvent("delete", urnOf("Thing", name), "old", inputs)
}
func creating(name, inputs string) string {
	return stepEvent("create", urnOf("Thing", name), "new", inputs)
}

func saved(t testing.TB, text string) string {
	file := filepath.Join(t.TempDir(), "file")
	must(0, os.WriteFile(file, []byte(text), 0o600))
	return file
}

// closingEvent ends the events of every run.
const closingEvent = `{"sequence":0,"cancelEvent":{}}` + "\n"

// refreshed is a Read and its Diff. The inputs are state's too.
func refreshed(kind, name, inputs, found, changed string) string {
	about, before := "'urn':'"+urnOf(kind, name)+"','id':'"+name+"-id',", "{'id':'"+name+"-id',"+inputs+"}"
	after, answer := before, "{'changes':'DIFF_NONE'}"
	if found != "" {
		after = "{'id':'" + name + "-id'," + found + "}"
	}
	if changed != "" {
		answer = "{'changes':'DIFF_SOME','diffs':['" + changed + "']}"
	}
	return call("Read", about+"'properties':"+before+",'inputs':{"+inputs+"}", "'response':{'id':'"+name+"-id','properties':"+after+",'inputs':{"+inputs+"}}") +
		call("Diff", about+"'olds':"+after+",'oldInputs':{"+inputs+"},'news':{"+inputs+"}", "'response':"+answer)
}

func TestGatesOnEffectsAndAcceptedNotes(t *testing.T) {
	log := fixture(replacement)
	step := strings.ReplaceAll(creating("b", "'size':1"), "::app::", "::demo::")
	noDelete, aDelete := saved(t, step+closingEvent), saved(t, step+deleting("a", "")+closingEvent)
	known := explainLog(log, "--events", noDelete).stdout
	accepting := func(old, replacement string) []string {
		return []string{"--fail-on", "replace", "--events", noDelete, "--accept", saved(t, strings.ReplaceAll(known, old, replacement))}
	}
	for reason, c := range map[string]struct {
		flags []string
		want  int
	}{
		"a replacement":               {[]string{"--fail-on", "replace"}, 20},
		"which is no delete":          {[]string{"--fail-on", "delete", "--events", noDelete}, 0},
		"unless the events are cut":   {[]string{"--fail-on", "delete", "--events", saved(t, step)}, 2},
		"or the run was cancelled":    {[]string{"--fail-on", "delete", "--events", saved(t, step+`{"sequence":0,"summaryEvent":{"result":"canceled"}}`+closingEvent)}, 2},
		"a delete":                    {[]string{"--fail-on", "delete", "--events", aDelete}, 20},
		"all is accepted":             {[]string{"--fail-on", "replace", "--events", noDelete, "--accept", saved(t, "\ufeff"+strings.ReplaceAll(known, "\n", "\r\n"))}, 0},
		"in other words":              {accepting(`"message":"`, `"message":"Once: `), 0},
		"with less evidence":          {accepting(`"certainty":"observed"`, `"certainty":"inferred"`), 0},
		"nothing is accepted":         {[]string{"--fail-on", "replace", "--accept", saved(t, "")}, 20},
		"only as an update":           {accepting(`"effect":"replace"`, `"effect":"update"`), 20},
		"only under another version":  {accepting(`"v":1,`, `"v":1,"against":"9.0.0",`), 20},
		"only while it was protected": {accepting(`"v":1,`, `"v":1,"caveats":["protected"],`), 20},
		"a new note beside it":        {[]string{"--fail-on", "replace,delete", "--accept", saved(t, known), "--events", aDelete}, 20},
		"a log is not a report":       {[]string{"--accept", saved(t, log)}, 2},
	} {
		if got := explainLog(log, c.flags...); got.status != c.want {
			t.Errorf("%s: %+v", reason, got)
		}
	}
	if got := invoke(log, "log", "--accept", saved(t, known), "-").stdout; !strings.Contains(got, "The --accept file covers 2 notes.") || strings.Contains(got, "keepers") {
		t.Error(got)
	}
}

func TestAVersion1ReportAcceptsItsOwnNotes(t *testing.T) {
	report := fixture("report-v1.jsonl")
	if got := explainLog(report, "--fail-on", "recurring,replace", "--accept", saved(t, report)); got.status != 0 || got.stdout != "" {
		t.Errorf("%+v", got)
	}
}

func TestNoGateOnACausePassesOverAResourceThatIsTooLarge(t *testing.T) {
	const tooDeep = 101
	nested := func(leaf string) string {
		return "'a':" + strings.Repeat("[", tooDeep) + leaf + strings.Repeat("]", tooDeep)
	}
	for found, want := range map[string]int{nested("2"): statusBadInput, "": 0} {
		log := refreshed("Thing", "thing", nested("1"), found, "")
		for _, accepted := range []string{"", explainLog(log).stdout} {
			if got := explainLog(log, "--fail-on", "drift", "--accept", saved(t, accepted)); got.status != want {
				t.Errorf("%+v", got)
			}
		}
	}
}

func registered(kind, more string) string {
	return strings.ReplaceAll(fmt.Sprintf("{'method':'/pulumirpc.ResourceMonitor/RegisterResource','request':{'custom':true%s},'response':{'urn':'%s'}}\n", more, urnOf(kind, "db")), "'", `"`)
}

func edited(urn string) string {
	return call("Diff", "'urn':'"+urn+"','olds':{'a':1},'oldInputs':{'a':1},'news':{'a':2}", "'response':{'changes':'DIFF_SOME','diffs':['a']}")
}

func TestAResourceIsToldFromItsNamesakesAndPlaced(t *testing.T) {
	const blue, green = "Blue$cloud:index:Thing", "Green$cloud:index:Thing"
	position := func(file string) string { return ",'sourcePosition':{'uri':'file://" + file + "','line':12}" }
	for want, log := range map[string]string{
		"left/db (":                              edited(urnOf(blue, "db")) + registered(blue, ",'parent':'"+urnOf("Blue", "left")+"'") + registered(green, ""),
		": dev/net, prod/net":                    edited(urnOf("Thing", "net")) + edited(strings.Replace(urnOf("Thing", "net"), "dev", "prod", 1)),
		"cloud:Other/db, cloud:Thing/db":         edited(urnOf("Thing", "db")) + edited(urnOf("Other", "db")),
		"db (cloud:Thing) at src/index.ts:12 is": edited(urnOf("Thing", "db")) + registered("Thing", position(must(os.Getwd())+"/src/index.ts")),
		"\ndb (cloud:Thing)":                     edited(urnOf("Thing", "db")) + registered("Thing", position("/opt/host/run.go")),
	} {
		direct, report := invoke(log, "log", "-").stdout, invoke(explainLog(log).stdout, "log", "-").stdout
		if !strings.Contains(direct, want) || !strings.Contains(report, want) {
			t.Errorf("no %q in:\n%s\n%s", want, direct, report)
		}
	}
}

// variedReport has a different note for each resource, with every effect in turn.
func variedReport(resources int, name string) string {
	var lines strings.Builder
	for i := range resources {
		effect, recurs := []string{"update", "error", "delete", "replace", "update", "none"}[i%6], []string{"likely", "no", "no", "no", "unknown"}[i%5]
		lines.Write(must(json.Marshal(entry{
			"v": 1, "urn": urnOf("Thing", fmt.Sprint(name, i)), "path": fmt.Sprint(name, i), "cause": "state-differs", "role": "root",
			"effect": effect, "recurs": recurs, "certainty": "observed", "message": fmt.Sprint(name, " is number ", i, "."),
		})))
	}
	return lines.String()
}

func TestTheSummaryOfAThousandResourcesFitsAScreen(t *testing.T) {
	summary, _, _ := strings.Cut(invoke(variedReport(1000, "web"), "log", "-").stdout, "\n\n")
	if lines := strings.Split(summary, "\n"); len(lines) > 22 || !strings.Contains(summary, "Deletes: 167 resources") || !strings.Contains(summary, "Updates on every run") {
		t.Error(summary)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, log := range []string{variedReport(3000, "web"), variedReport(300, strings.Repeat("<é`", 3000))} {
		got := invoke(log, "log", "--format", "markdown", "-").stdout
		if len(got) >= 60_000 || !strings.Contains(got, "Left out for length") || !strings.Contains(got, "**Deletes:**") || strings.Contains(got, "no effect") {
			t.Errorf("%d bytes:\n%.3000s", len(got), got)
		}
	}
}
