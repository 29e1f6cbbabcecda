//go:build unix

package process

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
)

var (
	// relayed are the signals that a user or a supervisor sends to a command.
	relayed = []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM}
	// faults are meant for the very process that gets them, and would kill Pulumi with its work half done.
	faults = []os.Signal{syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGSEGV, syscall.SIGSYS, syscall.SIGTRAP}
)

// isStop reports whether a signal ends a Go program that does not catch it.
func isStop(s os.Signal) bool {
	return s != syscall.SIGUSR1 && s != syscall.SIGUSR2 && s != syscall.SIGALRM
}

// SurviveBrokenPipes makes a write to a closed standard output fail, where it would end the process.
func SurviveBrokenPipes() (undo func()) {
	unread := make(chan os.Signal, 1)
	signal.Notify(unread, syscall.SIGPIPE)
	return func() { signal.Stop(unread) }
}

// IgnoreStops keeps a helper alive when a supervisor signals every process of a job, as Pulumi then still has
// work to finish.
func IgnoreStops() { signal.Ignore(slices.Concat(relayed, faults)...) }

// Detach makes the command start in a session of its own, with no terminal.
func Detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// KillDetached kills a detached command and its children.
func KillDetached(command *exec.Cmd) error {
	return syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
}

// IsRunning reports whether a process exists. 0 is none.
func IsRunning(pid int) bool { return pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
