package recording

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

func checkFileSizeLimit() error { return nil }

func availableBytes(folder string) (available uint64, err error) {
	name, err := windows.UTF16PtrFromString(folder)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &available, nil, nil)
	}
	return available, err
}

// link makes none: that takes a privilege, and swapping one could fail an open that is under way.
func link(string, string) error { return errors.ErrUnsupported }

// free frees nothing, so the log stays whole until the run ends or space runs low.
func free(*os.File, int64) {}
