package recording

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// sharedFolders are those that every user and PID namespace can reach, best first. $TMPDIR may be private.
func sharedFolders() []string {
	// systemd empties a user's part of /dev/shm at logout, which a deployment under nohup outlives.
	if os.Getenv("XDG_SESSION_ID") != "" {
		return []string{"/tmp"}
	}
	return []string{"/dev/shm", "/tmp"}
}

// isBacklogged reports whether too much of the log waits unread. What is read is freed in every shared folder.
func isBacklogged(p paths) bool {
	var status unix.Stat_t
	return p.IsOwnFolder && unix.Stat(p.Log, &status) == nil && status.Blocks*blockBytes > backlogBytes
}

// seesEveryWriter says that isInUse also finds a Pulumi that has outlived the script which started it.
const seesEveryWriter = true

// isInUse reports whether any process may still write to the log. writer is the command's process, or 0.
func isInUse(p paths, writer int) bool {
	if _, err := os.Stat("/proc/self/environ"); err != nil {
		return process.IsRunning(writer)
	}
	if inAnyEnvironment([]byte(p.Log)) {
		return true
	}
	return p.IsOwnFolder && isAnotherUsersPulumiRunning()
}

// isAnotherUsersPulumiRunning looks for a Pulumi whose environment cannot be read, as the script may have started it.
func isAnotherUsersPulumiRunning() bool {
	processes, _ := filepath.Glob("/proc/[0-9]*") // The pattern is valid.
	return slices.ContainsFunc(processes, func(folder string) bool {
		if name, _ := os.ReadFile(filepath.Join(folder, "comm")); string(name) != "pulumi\n" {
			return false
		}
		_, err := os.ReadFile(filepath.Join(folder, "environ"))
		return errors.Is(err, fs.ErrPermission)
	})
}
