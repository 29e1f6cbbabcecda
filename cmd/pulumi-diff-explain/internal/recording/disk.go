package recording

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// diskMargin is the free space below which the log stops. No entry that can be read is as large.
const diskMargin = 512 << 20

// disk keeps the files in the temporary folder, on a system that has no files in memory. They have no folder of
// their own: if one is removed, Pulumi creates it again, where a missing folder would fail its calls.
type disk struct {
	folder string
	margin uint64
	log    File
	// names holds everything to remove.
	names []string
	lost  error
}

func onDisk(folder string, margin uint64) (_ *Recording, err error) {
	d := &disk{margin: margin}
	if d.folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	if err := d.checkSpace(); err != nil {
		return nil, err
	}
	log, logErr := d.create("grpc")
	events, eventErr := d.create("events")
	if logErr == nil && link(log.Path, log.Path+".link") == nil {
		log.Path += ".link"
		d.names = append(d.names, log.Path)
	}
	d.log = log
	r := newRecording(log, events, d)
	if err := errors.Join(logErr, eventErr); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (d *disk) create(name string) (File, error) {
	file, err := os.CreateTemp(d.folder, "pulumi-diff-explain-*."+name)
	if err != nil {
		return File{}, err
	}
	d.names = append(d.names, file.Name())
	return File{file.Name(), file}, nil
}

func (d *disk) checkSpace() error {
	available, err := availableBytes(d.folder)
	if err == nil && available < d.margin {
		return fmt.Errorf("the temporary folder has less than %d MiB free", d.margin>>20)
	}
	return err
}

func (d *disk) check() error {
	if d.lost != nil {
		return d.lost
	}
	if d.lost = d.checkSpace(); d.lost == nil && !d.log.isNamed() {
		d.lost = ErrDropped
	}
	// Renaming swaps the link in one step, so that Pulumi always finds one.
	if spare := d.log.Path + ".new"; d.lost != nil && link(os.DevNull, spare) == nil {
		d.names = append(d.names, spare)
		_ = os.Rename(spare, d.log.Path) // Otherwise the file is still emptied as it grows.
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

func (d *disk) close() {
	for _, name := range d.names {
		_ = os.Remove(name) // It may be gone already.
	}
}
