package process

import (
	"os"
	"os/exec"
)

// InForeground is always true, as a Ctrl-C reaches every process on the console.
func InForeground() bool { return true }

// Detach does nothing.
func Detach(*exec.Cmd) {}

// Signal signals a started command.
func Signal(command *exec.Cmd, signal os.Signal) error { return command.Process.Signal(signal) }
