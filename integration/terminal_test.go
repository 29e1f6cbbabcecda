package integration

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// terminal is an interactive shell, with job control, on a real terminal.
type terminal struct {
	*deployment
	keyboard *os.File
	// read is how much of the output has been expected.
	read int
}

func newTerminal(t *testing.T) *terminal {
	term := &terminal{deployment: newDeployment(t, launch{Case: waitsInCreate, Kind: sdkKind, Bare: true})}
	term.command = term.Command("bash", "--norc", "--noprofile", "-ib")
	term.command.Env = append(term.command.Env, "RUN="+explainCommand()+" run", "UP="+explainCommand()+" up", "PS1=ready> ", "HISTFILE=")
	term.command.Env = append(term.command.Env, outsideCI...)
	term.keyboard = must(pty.StartWithSize(term.command, &pty.Winsize{Rows: 40, Cols: 200}))
	go func() { _, _ = io.Copy(&term.output, term.keyboard) }()
	t.Cleanup(func() {
		_ = term.keyboard.Close()
		_ = term.command.Process.Kill()
		term.wait()
	})
	term.expect("ready> ")
	return term
}

func (term *terminal) press(keys string) { must(term.keyboard.WriteString(keys)) }

func (term *terminal) expect(text string) {
	term.t.Helper()
	term.await(fmt.Sprintf("%q", text), func() bool {
		i := strings.Index(term.output.String()[term.read:], text)
		if i >= 0 {
			term.read += i + len(text)
		}
		return i >= 0
	})
}

// pulumiStates returns the state of each Pulumi process, in which T is stopped.
func (term *terminal) pulumiStates() (states string) {
	for _, pid := range term.processes(must(filepath.EvalSymlinks(term.Command("pulumi").Path))) {
		stat, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/stat"))
		if _, rest, found := strings.Cut(string(stat), ") "); found {
			states += rest[:1]
		}
	}
	return states
}

func (term *terminal) expectSuccess() {
	term.t.Helper()
	term.expect("Nothing to explain")
	term.expect("ready> ")
	term.press("echo status=$?\n")
	term.expect("status=0")
	term.expectCreated()
}

func TestAJobStartedInTheBackgroundGoesOnInTheForeground(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.letGo()
	// Pulumi takes the terminal for its display, which stops it until fg.
	term.press("$RUN -- pulumi up --yes --skip-preview &\n")
	term.await("Pulumi to stop", func() bool { return term.pulumiStates() == "T" })
	term.expect("Stopped")
	term.press("fg\n")
	term.expectSuccess()
}

func TestCtrlZStopsPulumiTooAndFgResumesIt(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.press("$RUN -- " + upCommand + " &\n")
	term.awaitGate("creating")
	term.press("fg\n")
	term.await("the job to have the terminal", func() bool {
		stat := strings.Fields(string(must(os.ReadFile(fmt.Sprint("/proc/", term.command.Process.Pid, "/stat")))))
		const group, foregroundGroup = 4, 7
		return stat[group] != stat[foregroundGroup]
	})
	term.press("\x1a")
	term.expect("Stopped")
	term.await("Pulumi to stop", func() bool { return term.pulumiStates() == "T" })
	term.letGo()
	term.press("fg\n")
	term.expectSuccess()
}

func TestPulumisPromptIsAnsweredAtTheTerminal(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.letGo()
	term.press("$RUN -- pulumi up\n")
	term.expect("The notes come after the update.")
	term.expect("Do you want to perform this update?")
	term.press("yes\r")
	term.expectSuccess()
}

func TestTheChildSeesTheTerminalsSize(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.press(`$RUN -- sh -c 'trap "stty size; exit" WINCH; stty size; while sleep 0.05; do :; done'` + "\n")
	term.expect("40 200")
	must(0, pty.Setsize(term.keyboard, &pty.Winsize{Rows: 30, Cols: 90}))
	term.expect("30 90")
}

func TestCtrlCAtTheTerminalReachesPulumiOnce(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.press("$RUN -- " + upCommand + "\n")
	term.awaitGate("creating")
	term.press("\x03")
	term.expect("received; cancelling")
	time.Sleep(500 * time.Millisecond)
	term.letGo()
	term.expect("ready> ")
	if strings.Contains(term.output.String(), "received; terminating") {
		t.Error(&term.output)
	}
	term.expectCreated()
}
