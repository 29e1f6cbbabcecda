package recording

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// diskMargin is the free space below which the log stops. No entry that can be read is as large.
const diskMargin = 512 << 20

// disk keeps the files in a folder. Where the system has links, Pulumi is given a link to each, which can be turned
// to the null device without failing a call.
type disk struct {
	paths
	log     File
	janitor *janitor
	lost    error
}

// paths is all that the janitor needs to know of a recording on disk.
type paths struct {
	Folder, Log, Events string
	// IsOwnFolder is set if the folder was made for this run, and HasLinks if the files have links.
	IsOwnFolder, HasLinks bool
	Margin                uint64
}

const linkSuffix = ".link"

// onDisk puts the files straight into a folder. If one is removed, Pulumi creates it again, where a missing folder
// would fail its calls.
func onDisk(folder string, margin uint64) (*Recording, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	return record(paths{Folder: folder, Margin: margin})
}

// onSharedDisk makes a log that any user can write to who is told its name. The name is random, and nobody else can
// list the folder. Only we can read the log.
func onSharedDisk(parent string, margin uint64) (*Recording, error) {
	folder, err := os.MkdirTemp(parent, ".pulumi-diff-explain-")
	if err != nil {
		return nil, err
	}
	r, err := record(paths{Folder: folder, IsOwnFolder: true, Margin: margin})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	if err := errors.Join(os.Chmod(folder, sharedFolderMode), r.Log.Chmod(sharedLogMode)); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

const (
	sharedFolderMode = 0o711
	sharedLogMode    = 0o622
)

func record(p paths) (*Recording, error) {
	if err := p.checkSpace(); err != nil {
		return nil, err
	}
	p.Log = filepath.Join(p.Folder, "pulumi-diff-explain-"+rand.Text()+".grpc")
	p.Events = filepath.Join(p.Folder, "pulumi-diff-explain-"+rand.Text()+".events")
	log, logErr := create(p.Log)
	events, eventsErr := create(p.Events)
	if link(p.Log, p.Log+linkSuffix) == nil && link(p.Events, p.Events+linkSuffix) == nil {
		p.HasLinks = true
		log.Path += linkSuffix
		events.Path += linkSuffix
	}
	d := &disk{paths: p, log: log}
	r := newRecording(log, events, d)
	err := errors.Join(logErr, eventsErr)
	if err == nil {
		d.janitor, err = startJanitor(p)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func create(name string) (File, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	return File{name, file}, err
}

func (p paths) checkSpace() error {
	available, err := availableBytes(p.Folder)
	if err == nil && available < p.Margin {
		return fmt.Errorf("the temporary folder has less than %d MiB free", p.Margin>>20)
	}
	return err
}

// discard sends all that is written to one of the files nowhere, and frees what it holds.
func (p paths) discard(name string) {
	if p.IsOwnFolder && os.Mkdir(p.Folder, sharedFolderMode) == nil {
		_ = os.Chmod(p.Folder, sharedFolderMode) // Only another user's Pulumi needs more than the umask left.
	}
	// Renaming swaps the link in one step, so that Pulumi always finds one.
	spare := fmt.Sprint(name, ".", os.Getpid())
	if p.HasLinks && link(os.DevNull, spare) == nil && os.Rename(spare, name+linkSuffix) == nil {
		_ = os.Remove(name) // It may be gone already.
		return
	}
	// Without a link Pulumi would only create the file again, and on Windows it cannot open one that is being removed.
	_ = os.Truncate(name, 0)
}

// removeAll is for when no process is known to use the files. Where one may go unseen, a folder of our own stays with
// only its links to the null device, as its loss would fail that Pulumi's calls.
func (p paths) removeAll() {
	if p.IsOwnFolder && !seesEveryWriter {
		p.discard(p.Log)
		p.discard(p.Events)
		return
	}
	for _, name := range []string{p.Log, p.Events, p.Log + linkSuffix, p.Events + linkSuffix} {
		_ = os.Remove(name) // It may be gone already.
	}
	if p.IsOwnFolder {
		_ = os.RemoveAll(p.Folder)
	}
}

func (d *disk) check() error {
	if d.lost != nil {
		return d.lost
	}
	d.lost = d.checkSpace()
	if d.lost == nil && !d.log.isNamed() {
		d.lost = ErrDropped
	}
	if d.lost != nil {
		d.discard(d.Log)
	}
	return d.lost
}

// isNamed reports whether the file's path still leads to it.
func (f File) isNamed() bool {
	named, namedErr := os.Stat(f.Path)
	own, ownErr := f.Stat()
	return namedErr == nil && ownErr == nil && os.SameFile(named, own)
}

func (*disk) shield(*exec.Cmd) {}

func (d *disk) started(pid int) { d.janitor.watch(pid) }

// close leaves the names to the janitor if something that the run started may still write to them.
func (d *disk) close() {
	if d.janitor != nil && isInUse(d.paths, 0) {
		d.discard(d.Log)
		d.discard(d.Events)
		d.janitor.leave()
		return
	}
	d.janitor.dismiss()
	d.removeAll()
}
