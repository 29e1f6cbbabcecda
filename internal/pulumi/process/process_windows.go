package process

import (
	"os"
	"os/exec"
	"syscall"
)

var (
	relayed = []os.Signal{os.Interrupt, syscall.SIGTERM}
	faults  []os.Signal
)

func isStop(os.Signal) bool { return true }

// watcher is not needed, as a console's events reach every process on it.
type watcher struct{}

func startWatcher() watcher                 { return watcher{} }
func (watcher) reachedGroup(os.Signal) bool { return true }
func (watcher) stop()                       {}

// SurviveBrokenPipes does nothing, as they end no process here.
func SurviveBrokenPipes() (undo func()) { return func() {} }

// detachedProcess is the creation flag for a process without a console.
const detachedProcess = 0x8

// Detach makes the command start with no console.
func Detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: detachedProcess}
}

// KillDetached kills a detached command.
func KillDetached(command *exec.Cmd) error { return command.Process.Kill() }

// IgnoreStops does nothing, as a helper has no console to get them from.
func IgnoreStops() {}

// IsRunning reports whether a process exists and has not ended. 0 is none.
func IsRunning(pid int) bool {
	handle, err := syscall.OpenProcess(syscall.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return false
	}
	defer syscall.CloseHandle(handle)
	event, _ := syscall.WaitForSingleObject(handle, 0) // A failure is not a timeout.
	return event == syscall.WAIT_TIMEOUT
}
