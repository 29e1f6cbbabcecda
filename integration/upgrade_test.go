package integration

import (
	"strings"
	"testing"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// newUpgradeStack has the case's thing deployed with version 0.9.0, and its later form installed as the lab's own version.
func newUpgradeStack(t *testing.T, name string) labStack {
	c := caseNamed(name)
	stack := newVersionedStack(t, map[string]launch{
		"0.9.0": {Case: name, Kind: c.kind(), Bare: true}, labVersion: {Case: name, Kind: c.kind(), Bare: true, Later: true},
	})
	stack.declare(c.program, "version: 0.9.0")
	stack.run("up")
	return stack
}

func TestAnUpgradeNamesBothVersions(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{addsDefault: "apiType default-applied replace proved", addsOutput: "zones provider-upgraded replace inferred"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stack := newUpgradeStack(t, name)
			stack.declare("note: a", "version: "+labVersion)
			notes, _ := stack.explain("preview")
			expectNotes(t, notesOf(notes, "Diff"), []string{want}, "from version 0.9.0 to version "+labVersion, "`pulumi refresh --run-program --stack dev`")
			if name == addsOutput {
				stack.expectCommandExample(t, explain.ProviderUpgraded)
			}
		})
	}
}

func TestAgainstSaysWhatAnotherVersionWouldDo(t *testing.T) {
	t.Parallel()
	stack := newUpgradeStack(t, addsDefault)
	stack.declare("note: b", "version: 0.9.0")
	result := stack.explainWith([]string{"--format=json", "--against", "lab@" + labVersion}, "preview")
	expectNotes(t, notesIn(result.notes), []string{"note input-changed update", "apiType default-applied replace proved"}, "Version "+labVersion+" would do this")
	lines := strings.Split(result.notes, "\n")
	if now, then := must(report.Parse([]byte(lines[0]))), must(report.Parse([]byte(lines[1]))); now.Against != "" || then.Against != labVersion {
		t.Errorf("the lines do not say which version they are about:\n%s", result.notes)
	}
	if !strings.Contains(result.output, "would treat 1 of 1 resources differently.") {
		t.Error(result.output)
	}

	gated := stack.explainWith([]string{"--against", labVersion, "--fail-on", "default-applied"}, "preview")
	if gated.status != 20 || !strings.Contains(gated.notes, "would be replaced with version "+labVersion) {
		t.Errorf("exit status %d:\n%s", gated.status, gated.notes)
	}
	command := stack.Command(explainCommand(), "run", "--against", "3.0.0", "--fail-on", "default-applied", "--", "pulumi", "preview")
	if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), "it is not installed") {
		t.Errorf("a version that is not installed:\n%s", output)
	}
}

func TestAgainstSaysWhichDiffAnotherVersionEnds(t *testing.T) {
	t.Parallel()
	stack := newVersionedStack(t, map[string]launch{
		"0.9.0": {Case: respellsOnSDK, Kind: sdkKind, Bare: true}, labVersion: {Case: forgivesCase, Kind: sdkKind, Bare: true},
	})
	stack.declare("value: tcp", "version: 0.9.0")
	stack.run("up")
	result := stack.explainWith([]string{"--format=json", "--against", labVersion}, "preview")
	expectNotes(t, notesIn(result.notes), []string{tested}, "Version "+labVersion+" does not have this diff.")
}
