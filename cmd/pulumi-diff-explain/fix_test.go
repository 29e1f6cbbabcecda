//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A script stands in for Pulumi here. The integration tests run fix around the real one.

const respelledProgram = "name: app\nruntime: yaml\nresources:\n  db:\n    type: cloud:Thing\n    properties:\n      zone: west  # near the users\n"

// previewOfZone is the log and the events of a preview in which state has the zone "West".
func previewOfZone(zone, position string) (log, events string) {
	urn, inputs := urnOf("Thing", "db"), "{'zone':'"+zone+"'}"
	op, answer := "update", "'changes':'DIFF_SOME','diffs':['zone']"
	if zone == "West" {
		op, answer = "same", "'changes':'DIFF_NONE'"
	}
	log = call("Check", "'urn':'"+urn+"','olds':{'zone':'west'},'news':"+inputs, "'response':{'inputs':"+inputs+"}") +
		call("Diff", "'urn':'"+urn+"','olds':{'zone':'West'},'oldInputs':{'zone':'west'},'news':"+inputs, "'response':{"+answer+"}") +
		registered("Thing", ",'object':"+inputs+position)
	program := `{"method":"/pulumirpc.LanguageRuntime/Run","progress":"%s"%s,` +
		`"request":{"project":"app","stack":"dev","dryRun":true,"info":{"rootDirectory":"` + must(os.Getwd()) + `"}}}` + "\n"
	log = fmt.Sprintf(program, "request_started", "") + log + fmt.Sprintf(program, "response_completed", `,"response":{}`)
	return log, stepEvent(op, urn, "old", "'zone':'west'") + closingEvent
}

// inProject goes to a project whose `pulumi preview` has a diff until the program says West, and then runs a shell line.
func inProject(t *testing.T, program, position, afterTheEdit string) {
	t.Chdir(t.TempDir())
	t.Setenv("PULUMI_HOME", t.TempDir())
	t.Setenv("PATH", must(os.Getwd())+":"+os.Getenv("PATH"))
	files := map[string]string{"Pulumi.yaml": program, "Pulumi.prod.yaml": "", "go.mod": "module example.com/app\n", "pulumi": `#!/bin/sh
[ "$1" = preview ] || exit 1
zone=$(grep -o West Pulumi.yaml || echo west)
[ $zone = west ] || { ` + afterTheEdit + `; }
cat $zone.log >>"$PULUMI_DEBUG_GRPC"; cat $zone.events >"${2#--event-log=}"; echo Previewing`}
	for zone, name := range map[string]string{"west": "west", "West": "fixed"} {
		files[name+".log"], files[name+".events"] = previewOfZone(zone, position)
	}
	for name, text := range files {
		must(0, os.WriteFile(name, []byte(text), 0o750))
		must(0, os.Chtimes(name, time.Time{}, time.Now().Add(-time.Minute)))
	}
}

const asFixed = "zone=fixed"

func fix(flags ...string) outcome {
	return invoke("", append(append([]string{"fix"}, flags...), "--", "pulumi", "preview")...)
}

func program() string { return string(must(os.ReadFile("Pulumi.yaml"))) }

func TestFixPrintsAPatchThatToolsApply(t *testing.T) {
	for name, saved := range map[string]*strings.Replacer{
		"clean": strings.NewReplacer(), "CRLF and a mark": strings.NewReplacer("\n", "\r\n", "name:", "\ufeffname:"), "no last line break": strings.NewReplacer("users\n", "users"),
	} {
		t.Run(name, func(t *testing.T) {
			before := saved.Replace(respelledProgram)
			inProject(t, before, "", asFixed)
			got := fix()
			if got.status != 0 || program() != before || !strings.Contains(got.stderr, "Previewing") || !strings.Contains(got.stderr, "preview them too: prod.") {
				t.Fatalf("%+v", got)
			}
			apply := exec.Command("git", "apply", "--whitespace=nowarn")
			apply.Stdin = strings.NewReader(got.stdout)
			if output, err := apply.CombinedOutput(); err != nil || program() != strings.Replace(before, "west", "West", 1) {
				t.Errorf("%v: %s\n%s", err, output, got.stdout)
			}
		})
	}
}

func TestFixWritesThroughALinkAndKeepsTheMode(t *testing.T) {
	inProject(t, respelledProgram, "", asFixed)
	must(0, os.Rename("Pulumi.yaml", "real.yaml"))
	must(0, os.Symlink("real.yaml", "Pulumi.yaml"))
	got := fix("--write")
	isLink := must(os.Lstat("Pulumi.yaml")).Mode()&os.ModeSymlink != 0
	if got.status != 0 || !strings.Contains(program(), "zone: West  #") || !isLink || must(os.Stat("real.yaml")).Mode() != 0o750 {
		t.Errorf("%+v", got)
	}
	if again := fix("--write"); again.status != 0 || again.stdout != "" || !strings.Contains(again.stderr, "No edits were made.") {
		t.Errorf("%+v", again)
	}
}

func TestFixUndoesEditsThatDoNotWork(t *testing.T) {
	newResource := strings.TrimSpace(creating("cache", ""))
	for reason, afterTheEdit := range map[string]string{
		"db still has its diff":      "zone=west",
		"the second preview failed":  "exit 1",
		"was not recorded in full":   "exit 0",
		"cache would now be created": asFixed + "; sed -i '1i " + newResource + "' fixed.events",
	} {
		t.Run(reason, func(t *testing.T) {
			inProject(t, respelledProgram, "", afterTheEdit)
			if got := fix("--write"); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, reason) || program() != respelledProgram {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestFixKeepsAnEditMadeDuringTheSecondPreview(t *testing.T) {
	inProject(t, respelledProgram, "", "echo '# mine' >>Pulumi.yaml; exit 1")
	got := fix("--write")
	originals := must(filepath.Glob("Pulumi.yaml.*.orig"))
	if got.status != 2 || !strings.HasSuffix(program(), "# mine\n") || len(originals) != 1 || string(must(os.ReadFile(originals[0]))) != respelledProgram {
		t.Errorf("%v, %+v", originals, got)
	}
}

func TestFixSaysWhyItLeavesAProgramAlone(t *testing.T) {
	at := func(file string) string { return ",'sourcePosition':{'uri':'file://" + file + "','line':12}" }
	for want, c := range map[string]struct {
		from, to, position, prepare string
	}{
		`By hand: set zone to "West"`:                                {from: "west", to: "'${zone}'"},
		"Pulumi.yaml is left alone, because it does not parse":       {from: "west", to: "{"},
		"Pulumi.yaml is left alone, because it is read-only":         {prepare: "chmod a-w Pulumi.yaml"},
		"Pulumi.yaml is left alone, because it has changed since":    {prepare: "echo '; sleep 0.05; touch Pulumi.yaml' >>pulumi"},
		"its declaration could not be found":                         {from: "cloud:Thing", to: "kit:Thing"},
		`By hand: write: Zone: pulumi.String("West"),`:               {position: at("/example.com/app/main.go")},
		`By hand: write: Zone = "West",`:                             {from: "yaml", to: "dotnet"},
		`By hand: write: .zone("West")`:                              {from: "yaml", to: "java"},
		"because it is declared in a dependency, or outside the pro": {from: "yaml", to: "nodejs", position: at("/opt/kit/index.js")},
	} {
		t.Run(want, func(t *testing.T) {
			before := strings.Replace(respelledProgram, c.from, c.to, 1)
			inProject(t, before, c.position, asFixed)
			must(0, exec.Command("sh", "-c", c.prepare).Run())
			if got := fix("--write"); got.status != 0 || got.stdout != "" || !strings.Contains(got.stderr, want) || program() != before {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestRunMentionsFixAndReproOnce(t *testing.T) {
	for runtime, want := range map[string]int{"yaml": 1, "java": 0} {
		inProject(t, strings.Replace(respelledProgram, "yaml", runtime, 1), "", asFixed)
		if got := invoke("", "run", "--", "pulumi", "preview"); strings.Count(got.stdout, "pulumi-diff-explain fix") != want || strings.Count(got.stdout, "pulumi-diff-explain repro") != 1 {
			t.Errorf("%s: %+v", runtime, got)
		}
	}
}

func TestReproWritesNothingWithoutItsProvider(t *testing.T) {
	inProject(t, respelledProgram, "", asFixed)
	for name, reason := range map[string]string{"db": "the provider cloud cannot be asked", "cache": "no resource named cache"} {
		got := invoke("", "repro", name, "--output", "report", "--", "pulumi", "preview")
		if _, err := os.Stat("report"); got.status != 2 || !strings.Contains(got.stderr, reason) || err == nil {
			t.Errorf("%+v", got)
		}
	}
}

func TestFixTakesOnlyTheResourcesThatAreNamed(t *testing.T) {
	inProject(t, respelledProgram, "", asFixed)
	if got := fix("--only", "db"); got.stdout == "" {
		t.Errorf("%+v", got)
	}
	if got := fix("--only", "bd"); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, "no such resource") {
		t.Errorf("%+v", got)
	}
}
