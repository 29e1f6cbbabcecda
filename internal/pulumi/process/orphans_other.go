//go:build !linux

package process

import "os/exec"

// EndWithUs does nothing, as only Linux has the means.
func EndWithUs(*exec.Cmd) {}
