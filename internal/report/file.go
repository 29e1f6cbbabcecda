package report

import (
	"os"
	"syscall"
)

// File appends to a report that several providers share. It is created on the first write, and gives up
// after the first failure. It is not safe for concurrent use.
type File struct {
	Path string
	// OnError is called once, with the first failure.
	OnError func(error)

	file   *os.File
	failed bool
	lines  []byte
}

// atomicBytes is the most that a pipe takes without mixing it with another writer's.
const atomicBytes = 4096

// Write keeps a line until [File.Flush]. It never fails, because zerolog would print each failure to stderr.
func (f *File) Write(line []byte) (int, error) {
	if len(f.lines)+len(line) > atomicBytes {
		f.Flush()
	}
	f.lines = append(f.lines, line...)
	return len(line), nil
}

// Flush appends the lines that are kept, in one write. A nil *File has none.
func (f *File) Flush() {
	if f == nil {
		return
	}
	lines := f.lines
	if f.lines = lines[:0]; f.failed || len(lines) == 0 {
		return
	}
	var err error
	if f.file == nil {
		// Without O_NONBLOCK a pipe that nobody reads would hang the deployment.
		f.file, err = os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	}
	if err == nil {
		_, err = f.file.Write(lines)
	}
	if err != nil {
		f.failed = true
		f.OnError(err)
	}
}
