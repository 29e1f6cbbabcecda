//go:build unix

package recording

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// log writes an entry as Pulumi does.
func log(t *testing.T, r *Recording, entry string) {
	t.Helper()
	file, err := os.OpenFile(r.Log.Path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = file.WriteString(entry)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		t.Errorf("Pulumi's call would fail: %v", err)
	}
}

// These are the files of macOS, and of a Linux without /proc.
func TestALogOnDiskIsLostWithoutFailingItsWriter(t *testing.T) {
	for name, befall := range map[string]func(d *disk){
		"nothing":        nil,
		"space runs low": func(d *disk) { d.margin = math.MaxUint64 },
		"the files are removed": func(d *disk) {
			for _, name := range d.names {
				must(0, os.Remove(name))
			}
		},
	} {
		folder := t.TempDir()
		r := must(onDisk(folder, 0))
		reader, first := r.Follow(), make([]byte, 10)
		log(t, r, "first")
		first = first[:must(reader.Read(first))]
		if befall != nil {
			befall(r.storage.(*disk))
		}
		log(t, r, "second")
		r.End()
		rest, err := io.ReadAll(reader)
		if lost := befall != nil; string(first) != "first" || (err != nil) != lost || !lost && string(rest) != "second" {
			t.Errorf("%s: read %q and %q, then %v", name, first, rest, err)
		}
		if target, _ := os.Readlink(r.Log.Path); befall != nil && target != os.DevNull {
			t.Errorf("%s: the log goes on, to %q", name, target)
		}
		log(t, r, "third")
		if r.Close(); len(must(filepath.Glob(folder+"/*"))) > 0 {
			t.Errorf("%s: files are left", name)
		}
	}
}

func TestNoLogIsStartedOnAFullDisk(t *testing.T) {
	if _, err := onDisk(t.TempDir(), math.MaxUint64); err == nil {
		t.Error("there is a recording")
	}
}
