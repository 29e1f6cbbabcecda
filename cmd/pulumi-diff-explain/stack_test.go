package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/internal/output/report"
)

// The expected notes in this file are model-labelled. The integration tests have the same under the real CLI.

const unknown = "'04da6b54-80e4-46f7-96ec-b56ff0331ba9'"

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

var anyCall = call("Cancel", "", "'response':{}")

func TestWhichDeleteIsARename(t *testing.T) {
	const renamed, removed = "b  renamed delete", "a  removed delete"
	for reason, c := range map[string][2]string{
		"the same inputs":              {deleting("a", "'size':1") + creating("b", "'size':1,'tags':{}"), renamed},
		"another input":                {deleting("a", "'size':1") + creating("b", "'size':2"), removed},
		"one more input":               {deleting("a", "'size':1") + creating("b", "'size':1,'zone':'x'"), removed},
		"another type":                 {deleting("a", "'size':1") + stepEvent("create", urnOf("Other", "b"), "new", "'size':1"), removed},
		"automatic names":              {deleting("a", "'name':'a-0c1d2e3'") + creating("b", "'name':'b-99ffee1'"), renamed},
		"chosen names":                 {deleting("a", "'name':'a-prod'") + creating("b", "'name':'b-prod'"), removed},
		"a new default":                {deleting("a", "'size':1") + creating("b", "'size':1,'tier':'x','__defaults':['tier']"), renamed},
		"an input that is not known":   {deleting("a", "'size':1,'in':'x'") + creating("b", "'size':1,'in':"+unknown), renamed},
		"no input that is known":       {deleting("a", "'in':'x'") + creating("b", "'in':"+unknown), removed},
		"two new ones like it":         {deleting("a", "'size':1") + creating("b", "'size':1") + creating("c", "'size':1"), removed},
		"one of them partly unknown":   {deleting("a", "'size':1,'in':'x'") + creating("b", "'size':1,'in':'x'") + creating("c", "'size':1,'in':"+unknown), removed},
		"two old ones like it":         {deleting("a", "'size':1") + deleting("c", "'size':1") + creating("b", "'size':1"), removed + "; c  removed delete"},
		"two pairs that can be parted": {deleting("a", "'size':1") + deleting("c", "'size':2") + creating("d", "'size':2") + creating("b", "'size':1"), renamed + "; d  renamed delete"},
		"an old copy that was left":    {stepEvent("delete-replaced", urnOf("Thing", "a"), "old", ""), removed},
		"twins that keep their names": {
			deleting("a", "") + deleting("b", "") + stepEvent("create", urnOf("Group$cloud:index:Thing", "a"), "new", "") + stepEvent("create", urnOf("Group$cloud:index:Thing", "b"), "new", ""),
			"a  renamed delete; " + renamed,
		},
	} {
		if got := explainLog(anyCall, "--events", saved(t, c[0])); got.summary() != c[1] {
			t.Errorf("%s: %+v", reason, got)
		}
	}
}

func TestNoAliasIsOfferedOnceTheNewResourceExists(t *testing.T) {
	planned := deleting("a", "") + creating("b", "")
	for events, want := range map[string]bool{planned: true, strings.ReplaceAll(planned, `"planning":true,`, ""): false} {
		if got := explainLog(anyCall, "--events", saved(t, events)); strings.Contains(got.stdout, "add-alias") != want || got.summary() != "b  renamed delete" {
			t.Errorf("%+v", got)
		}
	}
}

func TestWhichIDShowsThatARenamedResourceIsTheSame(t *testing.T) {
	const named = "'name':'jobs','zone':'east'"
	for id, c := range map[string]struct{ old, fresh, risk string }{
		"jobs":                          {named, named, ""},
		"east/jobs":                     {named, named, ""},
		"https://queues.test/1234/jobs": {named, named, ""},
		"q-81723":                       {named, named, "takes-over"},
		"q-81723/east":                  {named, named, "takes-over"},
		"https://queues.test/x7-a/east": {"'name':'x7-a','zone':'east','__defaults':['name']", "'name':'k2-b','zone':'east','__defaults':['name']", "takes-over"},
		"https://queues.test/shop/jobs": {"'name':'jobs','in':'shop','__defaults':['in']", "'name':'jobs','in':'shop','__defaults':['in']", ""},
	} {
		events := strings.Replace(deleting("a", c.old), `"custom":true`, `"custom":true,"id":"`+id+`"`, 1) + creating("b", c.fresh)
		line := must(report.Parse([]byte(explainLog(anyCall, "--events", saved(t, events)).stdout)))
		if risk := (*line.Fixes)[0].Risk; string(risk) != c.risk {
			t.Errorf("%s: %q", id, risk)
		}
	}
}

func TestARestoreNamesWhatElseTheUpdateReplaces(t *testing.T) {
	web := refreshed("Thing", "web", "'note':'a'", "'note':'b'", "note")
	db := refreshed("Thing", "orders", "'zone':'a'", "'zone':'b'", "zone")
	for answer, isNamed := range map[string]bool{`"diffs"`: false, `"replaces"`: true} {
		first, _, _ := strings.Cut(explainLog(web+strings.Replace(db, `"diffs"`, answer, 1)).stdout, "\n")
		if line := must(report.Parse([]byte(first))); line.Path != "note" || strings.Contains(line.Message, "orders") != isNamed {
			t.Errorf("%+v", line)
		}
	}
}

// BenchmarkRenames reports the time for each pair, which should not grow with their number.
func BenchmarkRenames(b *testing.B) {
	for _, pairs := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(pairs), func(b *testing.B) {
			var events strings.Builder
			for i := range pairs {
				events.WriteString(deleting(fmt.Sprint("old", i), fmt.Sprint("'zone':'x','size':", i)) + creating(fmt.Sprint("new", i), fmt.Sprint("'zone':'x','size':", i)))
			}
			file := saved(b, events.String())
			for b.Loop() {
				if got := explainLog(anyCall, "--events", file); strings.Count(got.stdout, `"renamed"`) != pairs {
					b.Fatal("not every pair was matched")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*pairs), "µs/pair")
		})
	}
}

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

func TestWhichDriftAnotherResourceSets(t *testing.T) {
	const ownRule, theirs, stranger = "{'port':80,'from':'a'}", "{'port':22,'from':'vpn'}", "{'port':3389,'from':'vpn'}"
	group := func(rules ...string) string {
		return refreshed("Group", "group", "'rules':["+ownRule+"]", "'rules':["+strings.Join(append([]string{ownRule}, rules...), ",")+"]", "rules")
	}
	rule := refreshed("Rule", "rule", "'group':'group-id','toPort':22,'source':'vpn'", "", "")
	for reason, c := range map[string][2]string{
		"a rule that refers to the group": {group(theirs) + rule, "group rules[1] shared-ownership update"},
		"one that is read first":          {rule + group(theirs), "group rules[1] shared-ownership update"},
		"a stranger beside it":            {group(theirs, stranger) + rule, "group rules[1] shared-ownership update; group rules[2] drift update"},
		"a rule of another group":         {group(theirs) + strings.ReplaceAll(rule, "group-id", "other-id"), "group rules[1] drift update"},
		"a resource of the same type":     {group(theirs) + strings.ReplaceAll(rule, ":Rule:", ":Group:"), "group rules[1] drift update"},
		"a tag that the other has too": {
			refreshed("Group", "group", "'tags':{'a':'b'}", "'tags':{'a':'b','env':'prod'}", "tags") + refreshed("Rule", "rule", "'group':'group-id','tags':{'env':'prod'}", "", ""),
			"group tags drift update",
		},
		"a tag that the other sets": {
			refreshed("Group", "group", "'tags':{'a':'b'}", "'tags':{'a':'b','env':'prod'}", "tags") + refreshed("Tag", "tag", "'on':'group-id','key':'env','value':'prod'", "", ""),
			"group tags shared-ownership update",
		},
		"an inbound rule like the other's outbound one": {
			refreshed("Group", "group", "'a':1", "'a':1,'ins':["+theirs+"],'outs':["+theirs+"]", "") + rule, "group ins drift update; group outs drift update",
		},
		"a tag of its own is gone too": {
			refreshed("Group", "group", "'tags':{'a':'b'}", "'tags':{'env':'prod'}", "tags") + refreshed("Tag", "tag", "'on':'group-id','key':'env','value':'prod'", "", ""),
			"group tags drift update; group tags shared-ownership update",
		},
		"a rule with fewer values than the other's": {
			refreshed("Group", "group", "'a':1", "'a':1,'ins':[{'low':0,'high':65535,'from':'all'}]", "") +
				refreshed("Rule", "rule", "'group':'group-id','first':1024,'last':65535,'source':'all'", "", ""),
			"group ins drift update",
		},
		"the other's rule from port 0": {
			refreshed("Group", "group", "'a':1", "'a':1,'ins':[{'low':0,'high':443,'from':'all'}]", "") +
				refreshed("Rule", "rule", "'group':'group-id','low':443,'high':443,'from':'all'", "", ""),
			"group ins drift update",
		},
		"the other's rule with a switch on": {group("{'port':22,'from':'vpn','public':true}") + rule, "group rules[1] drift update"},
		"a switch that is only named like an input": {
			refreshed("Group", "group", "'a':1", "'a':1,'public':true", "") + refreshed("Link", "link", "'on':'group-id','publicEndpoint':'off'", "", ""),
			"group public drift update",
		},
		"a value that a child has for itself": {
			refreshed("Group", "group", "'a':1", "'a':1,'acl':'public-read'", "") + refreshed("File", "file", "'in':'group-id','key':'logo','acl':'public-read'", "", ""),
			"group acl drift update",
		},
		"an inbound rule like one of two outbound ones that the cloud merged": {
			refreshed("Group", "group", "'a':1", "'a':1,'ins':["+theirs+"],'outs':[{'port':22,'from':['vpn','lan']}]", "") + rule,
			"group ins drift update; group outs drift update",
		},
		"a member who is also made an owner": {
			refreshed("Group", "group", "'a':1", "'a':1,'members':['alice@example.com'],'owner':'alice@example.com'", "") +
				refreshed("Member", "member", "'of':'group-id','user':'alice@example.com'", "", ""),
			"group owner drift update",
		},
		"a number that agrees by chance": {refreshed("Group", "group", "'days':1", "'days':22", "days") + rule, "group days drift update"},
		"a document, with no fight": {
			refreshed("Group", "group", "'a':1", `'a':1,'policy':'{\'allow\':\'read\',\'who\':\'all\'}'`, "") +
				refreshed("Policy", "policy", `'on':'group-id','text':'{\'who\':[\'all\'],\'allow\':\'read\'}'`, "", ""),
			"",
		},
	} {
		got := explainLog(c[0], "--fail-on", "drift")
		if got.summary() != c[1] || (got.status == statusMatched) != strings.Contains(c[1], "drift") {
			t.Errorf("%s: %+v", reason, got)
		}
		if strings.Contains(c[1], "shared") && strings.Contains(got.stdout, `"apply"`) {
			t.Errorf("%s: an up is advised:\n%s", reason, got.stdout)
		}
		if all := explainLog(c[0], "--all"); c[1] == "" && (!strings.Contains(all.stdout, `"caused_by_urn":"`+urnOf("Policy", "policy")) || !strings.Contains(all.stdout, `"standing":true`)) {
			t.Errorf("%s: %+v", reason, all)
		}
	}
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
	if got := invoke(log, "log", "--accept", saved(t, known), "-").stdout; !strings.Contains(got, "Accepted notes, not shown: 2.") || strings.Contains(got, "pet") {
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
		"left/db (":                       edited(urnOf(blue, "db")) + registered(blue, ",'parent':'"+urnOf("Blue", "left")+"'") + registered(green, ""),
		"2 resources: dev/net, prod/net":  edited(urnOf("Thing", "net")) + edited(strings.Replace(urnOf("Thing", "net"), "dev", "prod", 1)),
		"cloud:Other/db, cloud:Thing/db":  edited(urnOf("Thing", "db")) + edited(urnOf("Other", "db")),
		"db at src/index.ts:12 (cloud:Th": edited(urnOf("Thing", "db")) + registered("Thing", position(must(os.Getwd())+"/src/index.ts")),
		"\ndb (cloud:Thing)":              edited(urnOf("Thing", "db")) + registered("Thing", position("/opt/host/run.go")),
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
	if lines := strings.Split(summary, "\n"); len(lines) > 22 || !strings.Contains(summary, "Deletes: 167 resources") || !strings.Contains(summary, "Will come back") {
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
