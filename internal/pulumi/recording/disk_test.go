//go:build unix

package recording

import (
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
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
		"nothing":               nil,
		"space runs low":        func(d *disk) { d.Margin = math.MaxUint64 },
		"the files are removed": func(d *disk) { d.removeAll() },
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

func awaitEmpty(t *testing.T, folder string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); len(must(os.ReadDir(folder))) > 0; time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("files are left: %v", must(os.ReadDir(folder)))
		}
	}
}

// The janitor's input ends in the same way when this process is killed.
func TestTheLogOfAKilledRunIsRemovedWithoutFailingItsWriter(t *testing.T) {
	for name, start := range map[string]func(string, uint64) (*Recording, error){"private": onDisk, "shared": onSharedDisk} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			r := must(start(folder, 0))
			writer := exec.Command("sleep", "120")
			writer.Env = []string{LogVariable + "=" + r.Log.Path}
			must(0, writer.Start())
			r.Started(writer.Process.Pid)
			log(t, r, "CANARY")

			d := r.storage.(*disk)
			d.janitor.leave()
			for deadline := time.Now().Add(time.Minute); r.Log.isNamed() && time.Now().Before(deadline); {
				time.Sleep(pollInterval)
			}
			log(t, r, "CANARY")
			if kept := must(os.ReadFile(r.Log.Path)); len(kept) > 0 {
				t.Errorf("the log still has %q", kept)
			}

			must(0, writer.Process.Kill())
			_ = writer.Wait() // It reports the kill.
			awaitEmpty(t, folder)
		})
	}
}

func TestAnotherUserCanWriteASharedLogAndCannotReadOrFindIt(t *testing.T) {
	r := must(onSharedDisk(t.TempDir(), 0))
	defer r.Close()
	const byOthers, write, enter = 0o007, 0o002, 0o001
	file, folder := must(os.Stat(r.Log.Path)), must(os.Stat(filepath.Dir(r.Log.Path)))
	if file.Mode()&byOthers != write || folder.Mode()&byOthers != enter {
		t.Errorf("the log has the mode %v, and its folder %v", file.Mode(), folder.Mode())
	}
}

func TestASharedFolderThatIsRemovedIsMadeAgain(t *testing.T) {
	r := must(onSharedDisk(t.TempDir(), 0))
	defer r.Close()
	must(0, os.RemoveAll(filepath.Dir(r.Log.Path)))
	if _, err := r.Follow().Read(make([]byte, 1)); err == nil {
		t.Error("the loss is not reported")
	}
	log(t, r, "entry")
}
