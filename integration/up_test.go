package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const upPrompt = "Do you want to perform this update? [y/N]"

// expectNoUpdate checks that a shell line has ended with a status, and that the thing is still to be created.
func (term *terminal) expectNoUpdate(status string) {
	term.t.Helper()
	term.expect("ready> ")
	term.press("echo status=$?\n")
	term.expect("status=" + status)
	if exists(filepath.Join(term.gate, "creating")) {
		term.t.Errorf("the update ran:\n%s", &term.output)
	}
}

func TestUpAsksAfterTheNotesAndThenUpdates(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.letGo()
	term.press("$UP\n")
	term.expect("Nothing to explain")
	term.expect(upPrompt)
	// Both steps are for the stack that was selected at the start.
	term.mustRun("pulumi", "stack", "init", "other")
	term.press("yes\n")
	term.expect("Updating (dev)")
	term.expect("The update brought nothing new")
	term.expect("ready> ")
	term.press("echo status=$?\n")
	term.expect("status=0")
	term.mustRun("pulumi", "stack", "select", "dev")
	term.expectCreated()
	if previews := strings.Count(term.output.String(), "Previewing update"); previews != 1 {
		t.Errorf("%d previews:\n%s", previews, &term.output)
	}
}

func TestUpChangesNothingUnlessTheUserSaysYes(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.letGo()
	const controlC, controlD = "\x03", "\x04"
	for keys, status := range map[string]string{"no\n": "1", "\n": "1", controlD: "1", controlC: "130"} {
		term.press("$UP\n")
		term.expect(upPrompt)
		term.press(keys)
		term.expectNoUpdate(status)
	}
}

func TestCtrlCDuringTheUpdateOfUpReachesPulumiOnce(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.press("$UP --yes\n")
	term.awaitGate("creating")
	term.press("\x03")
	term.expect("received; cancelling")
	term.letGo()
	term.expect("ready> ")
	if strings.Contains(term.output.String(), "received; terminating") {
		t.Error(&term.output)
	}
	term.expectCreated()
}

func (s labStack) up(arguments ...string) (output string, status int) {
	command := s.Command(explainCommand(), append([]string{"up"}, arguments...)...)
	text, _ := command.CombinedOutput() // The status is returned.
	return string(text), command.ProcessState.ExitCode()
}

func TestUpStopsBeforeTheUpdate(t *testing.T) {
	t.Parallel()
	stack := newStoryStack(t, "a: {THING, properties: {zone: a}}")
	stack.declareAll("a: {THING, properties: {zone: b}}")
	for line, want := range map[string]struct {
		status   int
		says     string
		previews bool
	}{
		"--yes --fail-on replace":         {20, "a: your edit of zone", true},
		"--yes --fail-on drift":           {2, "--fail-on cannot pass", true},
		"--yes -- --expect-no-changes":    {7, "Nothing was updated", true},
		"":                                {2, "without a terminal", false},
		"--yes -- --skip-preview":         {2, "unknown flag: --skip-preview", false},
		"--yes -- --import-file imported": {2, "unknown flag: --import-file", false},
		"--yes -- --yes":                  {2, "put it before --", false},
		"--yes prod":                      {2, "after --", false},
	} {
		output, status := stack.up(strings.Fields(line)...)
		if status != want.status || !strings.Contains(output, want.says) || strings.Contains(output, "Previewing") != want.previews {
			t.Errorf("up %s: exit status %d:\n%s", line, status, output)
		}
	}
	if result := stack.run("preview"); result.Changes["replace"] != 1 {
		t.Errorf("the stack was updated:\n%s", result.Output)
	}
}

func TestUpGatesOnlyThePreviewAndThenReportsWhatIsNew(t *testing.T) {
	t.Parallel()
	stack := newBareStack(t, respelledCollation)
	stack.declare("collate: DEFAULT", "")
	stack.run("up")
	notes := stack.explainAs("json", "preview").notes
	accepted := filepath.Join(stack.Dir, "accepted")
	must(0, os.WriteFile(accepted, []byte(strings.ReplaceAll(notes, `"v":1,`, `"v":1,"reason":"it is empty",`)), 0o600))

	output, status := stack.up("--yes", "--fail-on", "replace,apply-inconsistent", "--accept", accepted, "--", "--stack", "dev")
	preview, update, _ := strings.Cut(output, "Updating (dev)")
	isOnlyNews := strings.Contains(update, "[apply-inconsistent]") && !strings.Contains(update, "[state-differs]")
	if status != 0 || !strings.Contains(preview, "thing: replaced. Reason: it is empty") || !isOnlyNews {
		t.Errorf("exit status %d:\n%s", status, output)
	}
}
