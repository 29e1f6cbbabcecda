// Package recording gives Pulumi the files to log a run in, such that losing them cannot hurt the run.
//
// Pulumi opens its gRPC log again for every entry, and fails the call if it cannot write, even a Create that has
// succeeded. So the log's name must stay good, and have room behind it, whatever happens to this process.
package recording

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// LogVariable names Pulumi's gRPC log.
const LogVariable = "PULUMI_DEBUG_GRPC"

const pollInterval = 25 * time.Millisecond

// ErrDropped is the error for a recording that something else has emptied or removed.
var ErrDropped = errors.New("it was emptied or removed while Pulumi ran")

// File is one file of a recording.
type File struct {
	// Path is the name under which other processes write to it.
	Path string
	*os.File
}

// Reader reads all that the file holds.
func (f File) Reader() io.Reader { return io.NewSectionReader(f.File, 0, 1<<62) }

// Scratch returns a private file for a child of this process to write secrets to: in memory, or else in folder.
func Scratch(folder string) (File, error) {
	if file, err := scratchInMemory(); err == nil {
		return file, nil
	}
	file, err := os.CreateTemp(folder, "")
	if err != nil {
		return File{}, err
	}
	return File{file.Name(), file}, nil
}

// Recording is the private files of one run.
type Recording struct {
	// Log is consumed while it grows. Pulumi empties Events at the start of each operation.
	Log, Events File
	storage     storage
	ended       chan struct{}
	end         func()
}

// storage is where the files are.
type storage interface {
	// check is called now and then while Pulumi runs. It returns an error once the log is lost, having seen to it
	// that Pulumi can go on writing.
	check() error
	// shield adapts the command that will write the log.
	shield(command *exec.Cmd)
	started(pid int)
	close()
}

// New prepares a recording for Pulumi's own program. After an error Pulumi must run without one.
func New() (*Recording, error) {
	if err := checkFileSizeLimit(); err != nil {
		return nil, err
	}
	if r, err := inMemory(); err == nil {
		return r, nil
	}
	return onDisk(os.TempDir(), diskMargin)
}

// NewForScript prepares a recording for any other command. That may start Pulumi as another user or in another PID
// namespace, from where a file in this process's memory has no name.
func NewForScript() (*Recording, error) {
	if err := checkFileSizeLimit(); err != nil {
		return nil, err
	}
	for _, folder := range sharedFolders() {
		if r, err := onSharedDisk(folder, diskMargin); err == nil {
			return r, nil
		}
	}
	return New()
}

func newRecording(log, events File, s storage) *Recording {
	r := &Recording{Log: log, Events: events, storage: s, ended: make(chan struct{})}
	r.end = sync.OnceFunc(func() { close(r.ended) })
	return r
}

// Started tells the recording the command's process, so that it is kept for as long as that runs.
func (r *Recording) Started(pid int) { r.storage.started(pid) }

// Shield adapts Pulumi's own program, whose environment names the log, so that it depends on us as little as it can.
// It is not for a script, which may end or close a descriptor while a Pulumi that it started goes on.
func (r *Recording) Shield(command *exec.Cmd) { r.storage.shield(command) }

// End says that the run is over, so that the reader from [Recording.Follow] comes to an end.
func (r *Recording) End() { r.end() }

// Close removes the recording.
func (r *Recording) Close() {
	r.End()
	// Something that the run started may have inherited the log.
	_, _ = r.Log.Truncate(0), r.Events.Truncate(0)
	_, _ = r.Log.Close(), r.Events.Close() // Nothing was written through them.
	r.storage.close()
}

// Follow returns the reader of the log, which frees what it has read. A caller that stops early must call
// [Recording.Discard].
func (r *Recording) Follow() io.Reader { return &follower{Recording: r} }

type follower struct {
	*Recording
	offset, freed int64
	checked       time.Time
}

func (f *follower) Read(buffer []byte) (int, error) {
	for ended := false; ; {
		if time.Since(f.checked) >= pollInterval {
			if err := f.check(); err != nil {
				return 0, err
			}
		}
		n, err := f.Log.ReadAt(buffer, f.offset)
		f.offset += int64(n)
		switch {
		case n > 0:
			return n, nil
		case ended || !errors.Is(err, io.EOF):
			return 0, err
		}
		select {
		case <-f.ended:
			ended, f.checked = true, time.Time{}
		case <-time.After(pollInterval):
		}
	}
}

func (f *follower) check() error {
	f.checked = time.Now()
	if f.freed < f.offset {
		free(f.Log.File, f.offset)
		f.freed = f.offset
	}
	if info, err := f.Log.Stat(); err == nil && info.Size() < f.offset {
		return ErrDropped
	}
	return f.storage.check()
}

// Discard frees the rest of the log as it comes, until the run is over. It is for a reader that has given up.
func (r *Recording) Discard() {
	for {
		_ = r.storage.check() // The log is lost already.
		_ = r.Log.Truncate(0)
		select {
		case <-r.ended:
			return
		case <-time.After(pollInterval):
		}
	}
}
