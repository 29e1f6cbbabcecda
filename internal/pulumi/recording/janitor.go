package recording

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// A log on disk holds secrets in plain text, and would stay there if this process were killed. It cannot be unlinked
// or deleted on close, as Pulumi opens it by name for every entry. So a helper outlives this process to remove it.
const janitorRole process.Helper = "grpc-log-janitor"

const janitorPoll = 100 * time.Millisecond

func init() { janitorRole.Serve(func([]string) { cleanUp(os.Stdin) }) }

// janitor is the running helper. It is told the paths and then the writer's process ID on its standard input, where no
// other user can see them. The end of that input tells it that nobody reads the log any more.
type janitor struct {
	command *exec.Cmd
	input   io.WriteCloser
}

func startJanitor(p paths) (*janitor, error) {
	command := janitorRole.Command()
	// It must not keep the user's folder busy.
	command.Dir = filepath.VolumeName(p.Folder) + string(filepath.Separator)
	process.Detach(command)
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	return &janitor{command, input}, json.NewEncoder(input).Encode(p)
}

func (j *janitor) watch(pid int) {
	_ = json.NewEncoder(j.input).Encode(pid) // It fails only if the janitor was killed.
}

// leave has the janitor finish by itself.
func (j *janitor) leave() {
	_ = j.input.Close()
}

// dismiss ends the janitor, if there is one.
func (j *janitor) dismiss() {
	if j != nil {
		_ = j.command.Process.Kill()
		_ = j.command.Wait() // It reports the kill.
	}
}

func cleanUp(input io.Reader) {
	process.IgnoreStops()
	orders := json.NewDecoder(input)
	var p paths
	if orders.Decode(&p) != nil {
		return
	}
	var writer int
	abandoned := make(chan struct{})
	go func() {
		defer close(abandoned)
		_ = orders.Decode(&writer) // There is none if the command did not start.
		_, _ = io.Copy(io.Discard, input)
	}()

	// The reader checks the same, but it may be stopped.
	for isRead := true; isRead; {
		select {
		case <-abandoned:
			isRead = false
		case <-time.After(janitorPoll):
			if p.checkSpace() != nil || isBacklogged(p) {
				p.discard(p.Log)
			}
		}
	}

	// A process that is just starting may not be seen yet, so the files must be found unused twice.
	const slowestPoll = 2 * time.Second
	for unused, poll := 0, pollInterval; unused < 2; poll = min(poll+pollInterval, slowestPoll) {
		p.discard(p.Log)
		p.discard(p.Events)
		time.Sleep(poll)
		unused++
		if isInUse(p, writer) {
			unused = 0
		}
	}
	p.removeAll()
}
