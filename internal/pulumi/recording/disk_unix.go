//go:build unix

package recording

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// checkFileSizeLimit refuses to record under `ulimit -f`, which Pulumi inherits and which binds files in memory too.
func checkFileSizeLimit() error {
	const ample = 1 << 40
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && limit.Cur < ample {
		return errors.New("the size of files is limited (ulimit -f), and a log that reached the limit would fail Pulumi's calls")
	}
	return nil
}

func availableBytes(folder string) (uint64, error) {
	var status unix.Statfs_t
	if err := unix.Statfs(folder, &status); err != nil {
		return 0, &os.PathError{Op: "statfs", Path: folder, Err: err}
	}
	return status.Bavail * uint64(status.Bsize), nil
}

func link(target, name string) error { return os.Symlink(target, name) }
