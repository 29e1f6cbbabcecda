package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const thingURN = "urn:pulumi:dev::app::cloud:index:Thing::thing"

// call is a log entry for a provider's call. Its JSON may be written with single quotes.
func call(rpc, request, outcome string) string {
	return strings.ReplaceAll(`{'method':'/pulumirpc.ResourceProvider/`+rpc+`','request':{`+request+`},`+outcome+"}\n", "'", `"`)
}

const (
	aboutThing = "'urn':'" + thingURN + "'"
	started    = "'progress':'request_started'"
)

func TestACallThatFailsOrNeverEndsHasANote(t *testing.T) {
	const failure, want = "'errors':['rpc error: code = PermissionDenied desc = CANARY']", "thing  unexplained error"
	logs := map[string]string{
		"a rejected Check":             call("Check", aboutThing, "'response':{'failures':[{'reason':'CANARY'}]}"),
		"a component":                  call("Construct", "'stack':'dev','project':'app','type':'cloud:index:Thing','name':'thing'", failure),
		"the second of two Diffs":      call("Diff", aboutThing, started) + call("Diff", aboutThing, "'response':{}") + call("Diff", aboutThing, started),
		"a wrapped provider that dies": `{"v":1,"urn":"` + thingURN + `"}` + call("Diff", aboutThing, started),
	}
	for _, rpc := range []string{"CheckConfig", "DiffConfig", "Configure", "Check", "Diff", "Create", "Read", "Update", "Delete"} {
		logs[rpc+" fails"] = call(rpc, aboutThing, started) + call(rpc, aboutThing, failure)
		logs[rpc+" never ends"] = call(rpc, aboutThing, started)
		declined := call(rpc, aboutThing, started) + call(rpc, aboutThing, "'errors':['rpc error: code = Unimplemented desc = ']")
		if got := invoke(declined, "log", "-"); !strings.HasPrefix(got.stdout, "Nothing to explain") {
			t.Errorf("%s is declined: %+v", rpc, got)
		}
	}
	for name, log := range logs {
		if got := explainLog(log); got.summary() != want {
			t.Errorf("%s: %+v", name, got)
		}
		for _, format := range formats {
			if got := invoke(log, "log", "--format", format, "-").stdout; !strings.Contains(got, "thing") || strings.Contains(got, "Nothing to") || strings.Contains(got, "CANARY") {
				t.Errorf("%s, as %s:\n%s", name, format, got)
			}
		}
	}
	lookup := call("Invoke", "'tok':'cloud:index:getThing'", "'metadata':{'name':'cloud'},"+failure)
	if got := invoke(lookup, "log", "-").stdout; !strings.Contains(got, "the provider cloud") || !strings.Contains(got, "for cloud:index:getThing with status PERMISSION_DENIED") {
		t.Error(got)
	}
}

func TestAFailedProgramOrADeleteGetsNoAllClear(t *testing.T) {
	for log, want := range map[string]string{
		call("Delete", aboutThing, "'response':{}"): "Deletes: 1",
		call("Cancel", "", "'response':{}") + `{"method":"/pulumirpc.LanguageRuntime/Run","response":{"error":"CANARY"}}`: "had an error",
	} {
		if got := invoke(log, "log", "-").stdout; !strings.Contains(got, want) || strings.Contains(got, "Nothing to") {
			t.Error(got)
		}
	}
}

func TestNoGatePassesOnALogThatIsCutOff(t *testing.T) {
	for _, end := range []string{`{"method":`, call("Diff", aboutThing, started), `{"method":"/pulumirpc.LanguageRuntime/Run","progress":"request_started"}`} {
		for cause, want := range map[string]int{"drift": 2, "input-changed": 20} {
			if got := explainLog(fixture(replacement)+end, "--fail-on", cause); got.status != want {
				t.Errorf("%s after %s: %+v", cause, end, got)
			}
		}
		if got := invoke(fixture("real/random.clean.jsonl")+end, "log", "-"); strings.Contains(got.stdout, "Nothing to") || got.status != 0 {
			t.Errorf("after %s: %+v", end, got)
		}
	}
}

func TestAnAnswerWithAnEmptyPathIsExplained(t *testing.T) {
	for _, rpc := range []string{"DiffConfig", "Diff"} {
		for _, answer := range []string{"'diffs':['']", "'replaces':['']", "'detailedDiff':{'':{}}"} {
			if got := explainLog(call(rpc, aboutThing, "'response':{'changes':'DIFF_SOME',"+answer+"}")); got.status != 0 || got.stdout == "" {
				t.Errorf("%s %s: %+v", rpc, answer, got)
			}
		}
	}
}

func TestABadEventFileIsNamed(t *testing.T) {
	events := filepath.Join(t.TempDir(), "events")
	for text, want := range map[string]string{
		"": "it has no events", `{"sequence":0,"resourcePreEvent":{"metadata":{"op":"Replace."}}}`: "line 1: this is not an event",
	} {
		must(0, os.WriteFile(events, []byte(text), 0o600))
		if got := explainLog(fixture(replacement), "--events", events); got.status != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("%+v", got)
		}
	}
}

func TestInvisibleCharactersAreEscapedInJSON(t *testing.T) {
	t.Setenv("PULUMI_DIFF_EXPLAIN", "keys")
	const key = "a\u2028\u202e\u009b\x7f\U000e0041é"
	bag := func(value int) string { return fmt.Sprintf("{'tags':{%s:%d}}", must(json.Marshal(key)), value) }
	got := explainLog(call("Diff", aboutThing+",'olds':"+bag(1)+",'oldInputs':"+bag(1)+",'news':"+bag(2), "'response':{'changes':'DIFF_SOME','diffs':['tags']}"))
	if !strings.Contains(got.stdout, `a\u2028\u202e\u009b\u007f\udb40\udc41é`) || got.summary() != `thing tags["`+key+`"] input-changed update` {
		t.Errorf("%q", got.stdout)
	}
}

func TestASecretMapsKeyIsCutWhereTheProviderCopiesIt(t *testing.T) {
	const secret = "{'4dabf18193072939515e22adb298388d':'1b47061264138c4ac30d75fd1eb44270','value':{'CANARY':1}}"
	state := func(copied string) string { return "{'id':'x','tags':{'CANARY':1},'all':{'CANARY':" + copied + "}}" }
	events := filepath.Join(t.TempDir(), "events")
	masked := "{'sequence':0,'resourcePreEvent':{'metadata':{'op':'refresh'," + aboutThing + ",'old':{'inputs':{'tags':" + strings.Replace(secret, "'value':{'CANARY':1}", "'ciphertext':'[secret]'", 1) + "}}}}}"
	must(0, os.WriteFile(events, []byte(strings.ReplaceAll(masked, "'", `"`)), 0o600))
	for _, got := range []outcome{
		explainLog(call("Diff", aboutThing+",'olds':"+state("2")+",'oldInputs':{'tags':"+secret+"},'news':{'tags':"+secret+"}",
			"'response':{'changes':'DIFF_SOME','detailedDiff':{'all.CANARY':{'kind':'UPDATE'}}}")),
		explainLog(call("Read", aboutThing+",'properties':"+state("1")+",'inputs':{}", "'response':{'id':'x','properties':"+state("2")+"}"), "--events", events),
	} {
		if strings.Contains(got.stdout, "CANARY") || !strings.Contains(got.stdout, `"path":"all"`) {
			t.Errorf("%+v", got)
		}
	}
}
