package main

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	replacement      = "real/random.replacement.jsonl"
	replacementNotes = "pet keepers.image input-changed replace; code keepers.pet dependency-changed replace"
)

func explainLog(log string, flags ...string) outcome {
	return invoke(log, slices.Concat([]string{"log", "--format", "json"}, flags, []string{"-"})...)
}

// The expected notes are model-labelled.
func TestRecordingsOfRealProviders(t *testing.T) {
	for name, want := range map[string]string{
		"random.clean": "", "random.replacement": replacementNotes, "random.ignored-edit": "order seed ignored none",
		"time.clean": "", "time.ignored-edit": "expiry offsetDays ignored none", "time.removed-input": "expiry baseRfc3339 computed-kept none",
		"time.replacement": "launch triggers.release input-changed replace; launch " +
			strings.Join([]string{"day", "hour", "minute", "month", "second", "unix", "year"}, " computed-unknown update; launch ") + " computed-unknown update",
	} {
		for _, flags := range [][]string{nil, {"--mapping", "testdata/real/random.mapping.json", "--mapping", "testdata/real/time.mapping.json"}} {
			if got := explainLog(fixture("real/"+name+".jsonl"), flags...); got.summary() != want || got.status != 0 {
				t.Errorf("%s %v: %s\n%s", name, flags, got.summary(), got.stderr)
			}
		}
	}
}

type entry = map[string]any

func entriesOf(log string) (entries []entry) {
	for line := range strings.Lines(log) {
		var e entry
		must(0, json.Unmarshal([]byte(line), &e))
		entries = append(entries, e)
	}
	return entries
}

func joined(entries []entry, indent, separator string) string {
	var texts []string
	for _, e := range entries {
		text := must(json.Marshal(e))
		if indent != "" {
			text = must(json.MarshalIndent(e, "", indent))
		}
		texts = append(texts, string(text))
	}
	return strings.Join(texts, separator)
}

// asOldCLI keeps one entry per call, without the fields that came later.
func asOldCLI(entries []entry) []entry {
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e["progress"] == "request_started" })
	for _, e := range entries {
		delete(e, "progress")
		delete(e, "metadata")
		if strings.Contains(e["method"].(string), "ResourceProvider") {
			for _, field := range []string{"oldInputs", "name", "type"} {
				delete(e["request"].(entry), field)
			}
		}
	}
	return entries
}

func TestEveryFormOfALogGivesTheSameNotes(t *testing.T) {
	clean := fixture(replacement)
	const others = `{"method":"/grpc.health.v1.Health/Check","request":{"service":""},"response":{"status":"SERVING"}}
{"method":"/pulumirpc.Analyzer/Analyze","request":{"urn":7}}
{"method":"/pulumirpc.ResourceProvider/Cancel","request":{},"errors":["rpc error: code = Unavailable desc = gone"]}
`
	var interleaved []entry
	other := entriesOf(fixture("real/time.clean.jsonl"))
	for i, e := range entriesOf(clean) {
		interleaved = append(interleaved, e, other[min(i, len(other)-1)])
	}
	forms := map[string]string{
		"current":          clean,
		"old":              joined(asOldCLI(entriesOf(clean)), "", "\n"),
		"array":            string(must(json.MarshalIndent(entriesOf(clean), "", "  "))),
		"pasted":           joined(entriesOf(clean), "\t", "\n"),
		"several runs":     fixture("real/random.clean.jsonl") + others + clean + clean,
		"two providers":    joined(interleaved, "", "\n"),
		"array, then more": "[]\n" + clean,
		"commas":           joined(entriesOf(clean), "  ", ",\n") + ",",
		"fenced":           "```json\n" + clean + "```\n",
		"joined files":     fixture("real/random.clean.jsonl") + "\ufeff" + clean,
	}
	for name, log := range forms {
		for saved, text := range map[string]string{
			"as it is": log, "CRLF": strings.ReplaceAll(log, "\n", "\r\n"), "byte order mark": "\ufeff" + log,
			"blank lines": "\n" + strings.ReplaceAll(log, "\n", "\n\n"),
			"UTF-16":      must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)),
		} {
			if got := explainLog(text); got.summary() != replacementNotes || got.status != 0 || got.stderr != "" {
				t.Errorf("%s, %s: %s\n%s", name, saved, got.summary(), got.stderr)
			}
		}
		// The last entry is cut, after the notes' own.
		cut := log[:strings.LastIndex(log, `"method"`)]
		if got := explainLog(cut); !strings.HasPrefix(got.summary(), "pet keepers.image") || got.status != 0 || !strings.Contains(got.stderr, "cut off") {
			t.Errorf("%s, cut off: %+v", name, got)
		}
	}
}

func TestALoneDiffIsExplained(t *testing.T) {
	diffs := slices.DeleteFunc(entriesOf(fixture(replacement)), func(e entry) bool {
		return e["method"] != "/pulumirpc.ResourceProvider/Diff" || e["response"] == nil || e["request"].(entry)["name"] != "pet"
	})
	// It does not show whether the program made the map secret.
	for mode, want := range map[string]string{"": "pet keepers input-changed replace", "keys": "pet keepers.image input-changed replace"} {
		t.Setenv("PULUMI_DIFF_EXPLAIN", mode)
		if got := explainLog(joined(diffs, "  ", "")).summary(); got != want {
			t.Errorf("mode %q: %s", mode, got)
		}
	}
}

func TestABadLogGetsItsLineAndCause(t *testing.T) {
	const call = `{"method":"/pulumirpc.ResourceProvider/Cancel"}` + "\n"
	for log, want := range map[string]string{
		call + `{"errors":"CANARY"}`:                    "line 2: the entry's field errors has the wrong type",
		call + `{"cause":"drift"}`:                      "line 2: it has report format 0",
		`{"method":"/pulumirpc.LanguageRuntime/Run"}`:   "has no provider calls",
		"My log:\n" + call:                              "line 1: the entry that starts here is not valid JSON",
		call + `{"request":{"a":1` + "\n" + call + call: "line 2: the entry that starts here is not valid JSON",
		"\x1f\x8b\x08\x00":                              "compressed with gzip",
		"{\x00\"\x00":                                   "is not UTF-8",
		call + "\n" + `{"method":"CANARY` + "\n" + call: "line 3: the entry that starts here is not valid JSON",
		call + `"CANARY"`:                               "line 2: this is JSON, but not a log entry",
		call + `{"method":"/pulumirpc.ResourceProvider/Diff","request":{"olds":"CANARY"},"response":{}}`: "line 2: the request of this Diff call",
		call + `{"request":` + strings.Repeat("[", 20_000):                                               "line 2: the entry is nested deeper than the limit",
	} {
		if got := explainLog(log); got.status != 2 || !strings.Contains(got.stderr, want) || strings.Contains(got.stderr, "CANARY") {
			t.Errorf("%.80q: %+v", log, got)
		}
	}
}

func TestOutputGoesToAFile(t *testing.T) {
	file := t.TempDir() + "/notes"
	if got := invoke(fixture(replacement), "log", "--output", file, "-"); got != (outcome{}) || !bytes.HasPrefix(must(os.ReadFile(file)), []byte("Replaces: 2")) {
		t.Errorf("%+v", got)
	}
}

func TestLogSaysWhatAnotherKindOfFileIs(t *testing.T) {
	const event = `{"sequence":0,"timestamp":1767168000,"preludeEvent":{"config":{}}}`
	if got := invoke(event, "log", "-"); got.status != 2 || !strings.Contains(got.stderr, "--events") {
		t.Errorf("an event log: %+v", got)
	}
	if got := invoke("", "log", "-"); got.status != 0 || !strings.HasPrefix(got.stdout, "Nothing to explain") {
		t.Errorf("a clean run's report: %+v", got)
	}
	if got := invoke("", "log", "--fail-on=drift", "-"); got.status != 2 {
		t.Errorf("a gate on an empty file: %+v", got)
	}
}

// olderLog is as a CLI before v3.207 writes it, with no entry for the start of a call.
func olderLog(entries ...string) string {
	return strings.NewReplacer("'", `"`, "PROVIDER", "/pulumirpc.ResourceProvider", "URN", "urn:pulumi:dev::app").Replace(strings.Join(entries, "\n"))
}

const (
	silentCheckConfig = `{'method':'PROVIDER/CheckConfig','request':{'urn':'URN::pulumi:providers:cloud::default'}}`
	programEnds       = `{'method':'/pulumirpc.LanguageRuntime/Run','request':{'project':'app','stack':'dev','dryRun':true},'response':{}}`
)

func TestACallWithNothingToSayHasEnded(t *testing.T) {
	if got := invoke(olderLog(silentCheckConfig, programEnds), "log", "-"); !strings.HasPrefix(got.stdout, "Nothing to explain") {
		t.Errorf("%+v", got)
	}
	if got := invoke(olderLog(silentCheckConfig), "log", "-"); !strings.Contains(got.stdout, "ends in the middle") {
		t.Errorf("without the program's end: %+v", got)
	}
}

func TestAnOlderLogShowsEachResourcesProvider(t *testing.T) {
	const east = "URN::pulumi:providers:cloud::east"
	for provider, want := range map[string]string{east + "::1": "provider-config-changed", "": "unexplained"} {
		got := explainLog(olderLog(
			`{'method':'PROVIDER/CheckConfig','request':{'urn':'URN::pulumi:providers:cloud::default'},'response':{}}`,
			`{'method':'PROVIDER/CheckConfig','request':{'urn':'`+east+`'},'response':{}}`,
			`{'method':'PROVIDER/DiffConfig','request':{'urn':'`+east+`','oldInputs':{'tags':{'team':'red'}},'news':{'tags':{'team':'blue'}}},'response':{}}`,
			`{'method':'PROVIDER/Check','request':{'urn':'URN::cloud:index:Thing::a','olds':{'size':1},'news':{'size':1}},'response':{'inputs':{'size':1}}}`,
			`{'method':'PROVIDER/Diff','request':{'urn':'URN::cloud:index:Thing::a','olds':{'size':1,'all':{'team':'red'}},'oldInputs':{'size':1},'news':{'size':1}},`+
				`'response':{'changes':'DIFF_SOME','diffs':['all']}}`,
			`{'method':'/pulumirpc.ResourceMonitor/RegisterResource','request':{'type':'cloud:index:Thing','name':'a','custom':true,`+
				`'parent':'URN::pulumi:pulumi:Stack::app-dev','provider':'`+provider+`'},'response':{'urn':'URN::cloud:index:Thing::a'}}`,
			programEnds))
		if !strings.Contains(got.summary(), "a all "+want) {
			t.Errorf("provider %q: %s", provider, got.summary())
		}
	}
}
