//go:build unix

// Package process has what differs between systems in running a child program.
package process

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// InForeground reports whether a Ctrl-C at the terminal reaches this process's whole group.
func InForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// Detach makes the command start in a process group of its own.
func Detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Signal signals a started command and, if it is detached, its children.
func Signal(command *exec.Cmd, signal os.Signal) error {
	if number, ok := signal.(syscall.Signal); ok && command.SysProcAttr != nil {
		return syscall.Kill(-command.Process.Pid, number)
	}
	return command.Process.Signal(signal)
}
