package recording

import (
	"os"

	"golang.org/x/sys/unix"
)

// free gives back the disk space of a file's first bytes, in whole blocks. Only APFS can.
func free(file *os.File, bytes int64) {
	const blockBytes = 4096
	// Fstore_t begins as the system's fpunchhole_t does.
	_ = unix.FcntlFstore(file.Fd(), unix.F_PUNCHHOLE, &unix.Fstore_t{Length: bytes - bytes%blockBytes})
}
