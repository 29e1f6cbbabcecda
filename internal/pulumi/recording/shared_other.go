//go:build !linux

package recording

import (
	"runtime"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// sharedFolders are those that every user can reach. $TMPDIR is private on macOS, and Windows has no such folder.
func sharedFolders() []string {
	if runtime.GOOS == "windows" {
		return nil
	}
	return []string{"/tmp"}
}

// isBacklogged is false, as not every file system here frees what is read.
func isBacklogged(paths) bool { return false }

// seesEveryWriter says that isInUse does not find a Pulumi that has outlived the script which started it.
const seesEveryWriter = false

// isInUse reports whether the command's process, if it is not 0, may still write to the log.
func isInUse(_ paths, writer int) bool { return process.IsRunning(writer) }
