// Package process runs other programs: Pulumi, as a parent that it cannot tell from a shell, and small helpers.
package process

import (
	"os"
	"os/exec"
	"runtime"
)

// Helper is a role that a copy of this program can play. It is also the name under which that copy runs.
type Helper string

// Serve plays the role and exits, if this process was started for it. Call it from an init function: a helper
// then starts before the large packages are set up, and a test program can be one too.
func (h Helper) Serve(role func(arguments []string)) {
	if len(os.Args) == 0 || os.Args[0] != string(h) {
		return
	}
	// Linux shows this name in place of "exe", and pkill matches it. Other systems have no such file.
	_ = os.WriteFile("/proc/self/comm", []byte(h), 0)
	role(os.Args[1:])
	os.Exit(0)
}

// Command prepares the helper, with no input or output.
func (h Helper) Command(arguments ...string) *exec.Cmd {
	// This name holds even if the program's file is replaced or removed.
	command := &exec.Cmd{Path: "/proc/self/exe", Args: append([]string{string(h)}, arguments...)}
	if _, err := os.Stat(command.Path); err != nil || runtime.GOOS != "linux" {
		command.Path, command.Err = os.Executable()
	}
	return command
}
