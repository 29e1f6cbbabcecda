package report

import (
	"bytes"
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
}

// atomicBytes is the most that a pipe takes without mixing it with another writer's.
const atomicBytes = 4096

// Append writes as many of the lines as stay together in one write, and at least one. It returns the rest.
func (f *File) Append(lines []byte) (rest []byte) {
	if f.failed {
		return nil
	}
	end := 0
	for line := range bytes.Lines(lines) {
		if end > 0 && end+len(line) > atomicBytes {
			break
		}
		end += len(line)
	}
	var err error
	if f.file == nil {
		// Without O_NONBLOCK a pipe that nobody reads would hang the deployment.
		f.file, err = os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	}
	if err == nil {
		_, err = f.file.Write(lines[:end])
	}
	if err != nil {
		f.failed = true
		f.OnError(err)
	}
	return lines[end:]
}
