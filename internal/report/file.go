package report

import (
	"os"
	"sync"
	"syscall"
)

// File appends to a report that several providers share. It is created on the first write, and gives up
// after the first failure.
type File struct {
	Path string
	// OnError is called once, with the first failure.
	OnError func(error)

	mutex  sync.Mutex
	file   *os.File
	failed bool
}

// Write never fails, because zerolog would print each failure to stderr.
func (f *File) Write(line []byte) (int, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.failed {
		return len(line), nil
	}
	var err error
	if f.file == nil {
		// Without O_NONBLOCK a pipe that nobody reads would hang the deployment.
		f.file, err = os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	}
	if err == nil {
		_, err = f.file.Write(line)
	}
	if err != nil {
		f.failed = true
		f.OnError(err)
	}
	return len(line), nil
}
