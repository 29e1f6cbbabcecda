package process

import (
	"io"
	"os"
	"os/exec"
	"strconv"
)

// reaperRole outlives this process, to end what that could not: a provider's own children get no signal when it dies.
const reaperRole Helper = "provider-reaper"

func init() {
	reaperRole.Serve(func(arguments []string) {
		IgnoreStops()
		_, _ = io.Copy(io.Discard, os.Stdin)
		if pid, err := strconv.Atoi(arguments[0]); err == nil {
			if leader, err := os.FindProcess(pid); err == nil {
				_ = KillDetached(&exec.Cmd{Process: leader}) // All may be gone already.
			}
		}
		_ = os.RemoveAll(arguments[1])
	})
}

// Reap has a detached command's children killed, and its folder removed, if this process is killed before it calls dismiss.
func Reap(detached *exec.Cmd, folder string) (dismiss func()) {
	reaper := reaperRole.Command(strconv.Itoa(detached.Process.Pid), folder)
	Detach(reaper)
	if _, err := reaper.StdinPipe(); err != nil || reaper.Start() != nil {
		return func() {}
	}
	return func() {
		_ = reaper.Process.Kill()
		_ = reaper.Wait() // It reports the kill.
	}
}
