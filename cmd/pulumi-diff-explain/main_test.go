package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/diffexplain/diffexplain/docs/causes"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/testkit/replay"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// roleVariable makes a copy of the test program act as the command.
const roleVariable = "TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(roleVariable) != "" {
		main()
	}
	sandbox.IsolateEnvironment()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type outcome struct {
	stdout, stderr string
	status         int
}

func invoke(stdin string, arguments ...string) outcome {
	var stdout, stderr bytes.Buffer
	command := newCommand()
	command.SetArgs(arguments)
	command.SetIn(strings.NewReader(stdin))
	command.SetOut(&stdout)
	command.SetErr(&stderr)
	status := execute(command)
	return outcome{stdout.String(), stderr.String(), status}
}

// summary has "name path cause effect" for each report line that was printed.
func (o outcome) summary() string {
	var notes []string
	for text := range strings.Lines(o.stdout) {
		line := must(report.Parse([]byte(text)))
		notes = append(notes, fmt.Sprint(line.URN[strings.LastIndex(line.URN, ":")+1:], " ", line.Path, " ", line.Cause, " ", line.Effect))
	}
	return strings.Join(notes, "; ")
}

func fixture(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func TestBadUsageIsNamed(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	must(0, os.WriteFile(log, []byte(fixture(replacement)), 0o600))
	holed := filepath.Join(t.TempDir(), "mapping")
	must(0, os.WriteFile(holed, []byte(`{"provider":{"resources":{"a":{"b":null}}}}`), 0o600))
	for want, arguments := range map[string][]string{
		"schema is missing":          {"log", "--mapping", holed, log},
		"unknown command":            {"explain"},
		"takes one FILE":             {"log"},
		"no such file":               {"log", "missing.json"},
		"is a directory":             {"log", "testdata"},
		"must be text, json or":      {"log", "--format", "xml", log},
		`neither "recurring"`:        {"log", "--fail-on", "drift,typo", log},
		"would overwrite":            {"log", "--output", log, log},
		"--mapping":                  {"log", "--mapping", log, log},
		"not an event":               {"log", "--events", log, log},
		"run needs a command":        {"run", "--"},
		"executable file not":        {"run", "--", "no-such-program"},
		"--output: open missing":     {"run", "--output", "missing/notes", "--", "true"},
		"must be a whole version":    {"run", "--against", "aws@6", "--", "true"},
		"--prove=false forbids":      {"run", "--against", "6.0.0", "--prove=false", "--", "true"},
		"--trace needs a collector":  {"log", "--trace", log},
		"--twice runs the command":   {"run", "--twice", "--", "true", "up"},
		"which is not one of":        {"fix", "--allow", "all", "--", "pulumi", "preview"},
		"only with `pulumi preview`": {"fix", "--write", "--", "pulumi", "up"},
		"repro needs a resource":     {"repro", "--", "pulumi", "preview"},
		"repro needs --output":       {"repro", "db", "--", "pulumi", "preview"},
		"there is no cause":          {"cause", "typo"},
	} {
		if got := invoke("", arguments...); got.status != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("%v: %+v", arguments, got)
		}
	}
	if string(must(os.ReadFile(log))) != fixture(replacement) {
		t.Error("the log was overwritten")
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	for want, arguments := range map[string][]string{
		"run -- pulumi preview": {"--help"}, "pulumi-diff-explain version": {"--version"}, "bash completion": {"completion", "bash"},
		"recurring": {"__complete", "log", "--fail-on", ""}, "# state-normalized": {"cause", "[state-normalized/json]"},
	} {
		if got := invoke("", arguments...); got.status != 0 || !strings.Contains(got.stdout, want) {
			t.Errorf("%v: %+v", arguments, got)
		}
	}
}

func TestEveryCauseWithRulesIsExported(t *testing.T) {
	if difference := cmp.Diff(slices.Sorted(slices.Values(explain.Causes())), finding.Defined()); difference != "" {
		t.Errorf("causes (-in explain/causes.go +defined by a rule's file):\n%s", difference)
	}
}

func TestEveryCauseHasItsPage(t *testing.T) {
	list := invoke("", "cause").stdout
	for _, code := range causeCodes() {
		page := invoke("", "cause", code).stdout
		for _, part := range []string{"# " + code + "\n", "[" + code, "## What you can do"} {
			if !strings.Contains(page, part) || !strings.Contains(list, code+" ") {
				t.Errorf("the page of %s lacks %q, or is not listed", code, part)
			}
		}
	}
	if pages := must(causes.Pages.ReadDir(".")); len(pages) != len(causeCodes()) {
		t.Errorf("%d pages for %d causes", len(pages), len(causeCodes()))
	}
}

func TestTheReportsOfEachReleaseOpenWhole(t *testing.T) {
	for _, name := range []string{"report-v1.jsonl", "report-v1-more-fields.jsonl"} {
		original := fixture(name)
		withNewField := strings.ReplaceAll(original, `"v":1,`, `"v":1,"added_later":{"a":[1]},`)
		for _, text := range []string{original, withNewField} {
			got := invoke(text, "log", "--format", "json", "--all", "--values", "-")
			want := must(replay.Comparable(original))
			if difference := cmp.Diff(want, must(replay.Comparable(got.stdout))); got.status != 0 || got.stderr != "" || difference != "" {
				t.Errorf("%s: exit status %d, %s\n%s", name, got.status, got.stderr, difference)
			}
		}
		accepted := invoke(original, "log", "--accept", filepath.Join("testdata", name), "--fail-on", "recurring,replace,delete", "-")
		if accepted.status != 0 {
			t.Errorf("%s does not accept its own notes: %+v", name, accepted)
		}
	}
}

func TestALaterFormatIsRefused(t *testing.T) {
	got := invoke(strings.Replace(fixture("report-v1.jsonl"), `"v":1`, `"v":2`, 1), "log", "-")
	if got.status != 2 || !strings.Contains(got.stderr, "line 1: it has report format 2") {
		t.Errorf("%+v", got)
	}
}

func TestAReportsAbsentValueIsNotTakenForUnknown(t *testing.T) {
	line, _, _ := strings.Cut(fixture("report-v1.jsonl"), "\n")
	got := invoke(strings.Replace(line, `"v":1,`, `"v":1,"state_value":null,`, 1), "log", "--values", "-").stdout
	if !strings.Contains(got, "not known yet in your program") || !strings.Contains(got, "not set in state") {
		t.Error(got)
	}
}

func TestFailOn(t *testing.T) {
	for words, want := range map[string]int{"recurring": 20, "state-omitted, DRIFT": 20, "state-omitted": 0} {
		if got := invoke(fixture("report-v1.jsonl"), "log", "--fail-on", words, "-"); got.status != want || got.stdout == "" {
			t.Errorf("%s: %+v", words, got)
		}
	}
	if got := invoke(fixture(replacement), "log", "--fail-on", "recurring", "-"); got.status != 0 {
		t.Errorf("an edit does not recur: %+v", got)
	}
}

func TestManyResourcesWithOneCauseAreOneFinding(t *testing.T) {
	line, _, _ := strings.Cut(fixture("report-v1.jsonl"), "\n")
	var lines string
	for i := range 500 {
		lines += strings.Replace(line, "::jobs", fmt.Sprint("::jobs", i), 1) + "\n"
	}
	got := invoke(lines, "log", "-").stdout
	if strings.Count(got, "[state-normalized/json] (") != 1 || !strings.Contains(got, "are updated on every run: jobs0, jobs1, jobs2, jobs3, jobs4 and 495 more") || strings.Contains(got, "\x1b") {
		t.Error(got)
	}
}

func TestMarkdownKeepsUsersTextInCodeSpans(t *testing.T) {
	line, _, _ := strings.Cut(fixture("report-v1.jsonl"), "\n")
	const hostile = "<img>@all|[x](y)#1"
	line = strings.NewReplacer("::jobs", "::``"+hostile, "State holds", `Because a\n`+hostile+" is").Replace(line)
	got := invoke(line, "log", "--format", "markdown", "-").stdout
	for _, want := range []string{"### ``` ``" + hostile + " ```", "Because `a\\n" + hostile + "` is", "(`pulumi preview --diff` shows that).", "Providers: `example 1.0.0`"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in:\n%s", want, got)
		}
	}
}
