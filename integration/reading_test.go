package integration

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These tests are about what a person gets to read.

// atATerminal returns what the command prints there after Pulumi's own output, with colours.
func (s labStack) atATerminal(env []string, arguments ...string) string {
	command := s.Command(explainCommand(), slices.Concat([]string{"run"}, arguments, []string{"--non-interactive", "--suppress-outputs"})...)
	command.Env = slices.Concat(command.Env, outsideCI, env)
	output := onATerminal(command)
	_, notes, _ := strings.Cut(output[strings.LastIndex(output, "Resources:"):], "\n\n")
	return notes
}

func TestTwelveDriftedResourcesFitOnAScreen(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, twoDrift)
	stack.declareAll(numbered(12, func(name string) string { return name + ": {THING, properties: {a: p, b: q}}" })...)
	stack.run("up")
	for where, c := range map[string]struct{ text, a, b string }{
		"a file":     {stack.explainAs("text", "preview", "--refresh").notes, "a: changed", "b: changed"},
		"a terminal": {withoutColours(stack.atATerminal(nil, "--", "pulumi", "preview", "--refresh")), `a: "p" in your program, "r" in the cloud`, `b: "q"`},
	} {
		namesEach := strings.Count(c.text, "  "+c.a) == 12 && strings.Count(c.text, "  "+c.b) == 12
		if strings.Count(c.text, "\n") > 60 || !namesEach || strings.Count(c.text, "`pulumi up --refresh --stack dev`") != 1 {
			t.Errorf("in %s:\n%s", where, c.text)
		}
	}
}

func TestShortValuesAreShownOnlyToAPerson(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, respellsAndEdits)
	stack.declare(`value: tcp, note: "one\ntwo", zone: 'postgres://app:hunter2@db'`, "")
	stack.run("up")
	stack.declare(`value: tcp, note: "one\nthree", zone: 'postgres://app:hunter3@db'`, "")
	const short, fix, long, password = `value: "tcp" in your program, "TCP" in state`, `set value to "TCP" (tested)`, "three", "hunter"
	preview := []string{"--", "pulumi", "preview"}
	for reason, c := range map[string]struct {
		text  string
		shows []string
	}{
		"a terminal":     {stack.atATerminal(nil, preview...), []string{short, fix}},
		"--values":       {stack.atATerminal(nil, append([]string{"--values"}, preview...)...), []string{short, fix, long, password}},
		"--values=false": {stack.atATerminal(nil, append([]string{"--values=false"}, preview...)...), nil},
		"CI":             {stack.atATerminal([]string{"CI=true"}, preview...), nil},
		"Markdown":       {stack.atATerminal(nil, append([]string{"--format=markdown"}, preview...)...), nil},
		"a file":         {stack.explainAs("text", "preview").notes, nil},
	} {
		for _, part := range []string{short, fix, long, password} {
			if strings.Contains(withoutColours(c.text), part) != slices.Contains(c.shows, part) || !strings.Contains(c.text, "state-normalized") {
				t.Errorf("%s, %s:\n%s", reason, part, c.text)
			}
		}
	}
}

func TestOnlyWhatMayBeSecretIsHiddenAndSaysSo(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, plainLabels)
	declare := func(memory, name, copied string) {
		stack.declareAll(
			"block: {THING, properties: {labels: {fn::secret: {memory: 1024Mi, password: "+marker+"}}}}",
			`document: {THING, properties: {note: {fn::secret: '{"user":"app","password":"k9v2w"}'}}}`,
			fmt.Sprintf("open: {THING, properties: {labels: {memory: %s, name: %s, copied: %s}}}", memory, name, copied))
	}
	declare("1024Mi", "app", "k9v2w")
	stack.run("up")
	declare("2Gi", "my-app", "none")
	text := stack.explainWith([]string{"--values"}, "preview").notes
	for _, want := range []string{`"2Gi" in your program, "1024Mi" in state`, `"my-app" in your program, "app" in state`, "labels.copied: [secret]"} {
		if !strings.Contains(text, want) || strings.Contains(text, "k9v2w") {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestTheReportHasOneOrder(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, twoRespelled)
	stack.declareAll(numbered(20, func(name string) string { return name + ": {THING, properties: {a: p, b: q}}" })...)
	stack.run("up")
	times := regexp.MustCompile(`"time":"[^"]*"`)
	report := func() string { return times.ReplaceAllString(stack.explainAs("json", "preview").notes, "") }
	if first, second := report(), report(); first != second || strings.Count(first, "\n") != 40 {
		t.Errorf("%s\n%s", first, second)
	}
}

func TestPulumisFlagsMayStandBeforeItsOperation(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, plainLabels)
	stack.declare("note: {fn::readFile: /proc/sys/kernel/random/uuid}", "")
	stack.run("up")
	notes := stack.explainAround(t, []string{"--twice"}, []string{"pulumi", "--non-interactive", "--color", "never", "preview"})
	expectNotes(t, notes, []string{"note input-volatile update"})
}

func TestTheWrapSaysWhereConsoleSpansGo(t *testing.T) {
	t.Parallel()
	stack := newLabStack(t, launch{Case: plainLabels, Kind: sdkKind}, "OTEL_TRACES_EXPORTER=console")
	stack.declare("note: a", "")
	if warnings := stack.run("preview").Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "only with --debug") {
		t.Errorf("%q", warnings)
	}
	if output := stack.run("preview", "--debug").Output; !strings.Contains(output, `"Name":"pulumirpc.ResourceProvider/Check"`) {
		t.Error(output)
	}
}
