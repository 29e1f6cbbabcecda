package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/diffexplain/diffexplain/internal/pulumi/process"
)

// The files are in memory, where no disk fills up and no cleaner finds them. Such a file has a name only under
// /proc/PID/fd, for as long as that process lives. So the name is that of a keeper, which outlives all that know it.
const keeperRole process.Helper = "grpc-log-keeper"

// launcherRole becomes Pulumi, after giving it the log under Pulumi's own process ID. Then not even the keeper's
// death can reach it.
const launcherRole process.Helper = "grpc-log-launcher"

const (
	// backlogBytes is how much of the log may wait unread, as it would if this process were stopped.
	backlogBytes = 512 << 20
	keeperPoll   = 200 * time.Millisecond
	// firstExtraFile is the descriptor that exec.Cmd gives the first of its ExtraFiles.
	firstExtraFile = 3
	// blockBytes is the unit in which stat counts the space that a file takes.
	blockBytes = 512
)

func init() {
	keeperRole.Serve(keep)
	launcherRole.Serve(launch)
}

type memory struct {
	keeper *exec.Cmd
	// leash tells the keeper, by closing, that nobody reads any more.
	leash io.Closer
	// shielded is set when Pulumi has a name of its own for the log.
	shielded bool
}

func descriptorPrefix(pid int) string { return fmt.Sprintf("/proc/%d/fd/", pid) }

func inMemory() (*Recording, error) {
	m := &memory{keeper: keeperRole.Command()}
	process.Detach(m.keeper)
	logFile, logErr := newMemoryFile("grpc")
	eventFile, eventErr := newMemoryFile("events")
	leash, leashErr := m.keeper.StdinPipe()
	m.keeper.Dir = "/"
	m.keeper.ExtraFiles = []*os.File{logFile, eventFile}
	m.leash = leash
	err := errors.Join(logErr, eventErr, leashErr)
	if err == nil {
		err = m.keeper.Start()
	}
	if err != nil {
		return nil, errors.Join(err, logFile.Close(), eventFile.Close())
	}
	prefix := descriptorPrefix(m.keeper.Process.Pid)
	r := newRecording(File{fmt.Sprint(prefix, firstExtraFile), logFile}, File{fmt.Sprint(prefix, firstExtraFile+1), eventFile}, m)
	if !r.Log.isReachable() {
		r.Close()
		return nil, errNoProc
	}
	return r, nil
}

func scratchInMemory() (File, error) {
	file, err := newMemoryFile("scratch")
	if err != nil {
		return File{}, err
	}
	scratch := File{fmt.Sprint(descriptorPrefix(os.Getpid()), file.Fd()), file}
	if !scratch.isReachable() {
		return File{}, errors.Join(errNoProc, file.Close())
	}
	return scratch, nil
}

var errNoProc = errors.New("/proc does not give access to a file in memory")

func newMemoryFile(name string) (*os.File, error) {
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), name)
	return file, file.Chmod(0o600)
}

// isReachable opens the file as Pulumi will. /proc may be missing, or be that of another PID namespace.
func (f File) isReachable() bool {
	if !f.isNamed() {
		return false
	}
	opened, err := os.OpenFile(f.Path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	return err == nil && opened.Close() == nil
}

func (*memory) check() error { return nil }

func (*memory) started(int) {}

func (m *memory) shield(command *exec.Cmd) {
	launcher := launcherRole.Command(append([]string{command.Path}, command.Args...)...)
	command.Path, command.Args = launcher.Path, launcher.Args
	m.shielded = true
}

// launch takes the program's path, and then its arguments from the zeroth.
func launch(arguments []string) {
	// The descriptor stays open across exec.
	if descriptor, err := unix.Open(os.Getenv(LogVariable), unix.O_WRONLY|unix.O_APPEND, 0); err == nil {
		_ = os.Setenv(LogVariable, fmt.Sprint(descriptorPrefix(os.Getpid()), descriptor)) // The name is valid.
	} else {
		_ = os.Unsetenv(LogVariable)
	}
	err := syscall.Exec(arguments[0], arguments[1:], os.Environ())
	fmt.Fprintf(os.Stderr, "pulumi-diff-explain: %s: %v\n", arguments[0], err)
	const cannotExecute = 126
	os.Exit(cannotExecute)
}

// close waits only a moment for the keeper, which stays while something that the run started still has the names.
func (m *memory) close() {
	// Only the log's writer is hurt by a name that is gone, so a daemon that Pulumi left need not hold the keeper.
	_ = m.leash.Close()
	if m.shielded {
		_ = m.keeper.Process.Kill()
	}
	gone := make(chan error, 1)
	go func() { gone <- m.keeper.Wait() }()
	select {
	case <-gone:
	case <-time.After(keeperPoll):
	}
}

// keep holds the files open, and empties them when nobody reads them.
func keep([]string) {
	process.IgnoreStops()
	files := []*os.File{os.NewFile(firstExtraFile, ""), os.NewFile(firstExtraFile+1, "")}
	abandoned := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(abandoned)
	}()
	for read := true; read; {
		select {
		case <-abandoned:
			read = false
		case <-time.After(keeperPoll):
			empty(files[:1], backlogBytes)
		}
	}
	// A process that is just starting shows no environment, so nobody must be found twice.
	const slowestPoll = 5 * time.Second
	for name, poll := []byte("="+descriptorPrefix(os.Getpid())), keeperPoll; ; poll = min(poll+keeperPoll, slowestPoll) {
		empty(files, 0)
		if !inAnyEnvironment(name) {
			time.Sleep(10 * time.Millisecond)
			if !inAnyEnvironment(name) {
				return
			}
		}
		time.Sleep(poll)
	}
}

// empty drops the content of each file that takes more than limit bytes of memory.
func empty(files []*os.File, limit int64) {
	for _, file := range files {
		var status unix.Stat_t
		if unix.Fstat(int(file.Fd()), &status) == nil && status.Blocks*blockBytes > limit {
			_ = file.Truncate(0) // The reader, if there is one, notices.
		}
	}
}

func inAnyEnvironment(text []byte) bool {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ") // The pattern is valid.
	return slices.ContainsFunc(environments, func(name string) bool {
		environment, _ := os.ReadFile(name) // Another user's process cannot open the files either.
		return bytes.Contains(environment, text)
	})
}

// free gives back the memory or disk space of a file's first bytes, and leaves zeros there.
func free(file *os.File, bytes int64) {
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, bytes) // Not every file system can.
}
