package process

import (
	"os/exec"
	"syscall"
)

// EndWithUs has a detached command killed if this process is.
func EndWithUs(command *exec.Cmd) { command.SysProcAttr.Pdeathsig = syscall.SIGKILL }
