package autofix

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/diffexplain/diffexplain/internal/source"
)

// File is a source file with its edits.
type File struct {
	// Name is absolute, and is not a link.
	Name   string
	mode   fs.FileMode
	before string
	edits  []udiff.Edit
}

var errChanged = errors.New("it has changed since the preview began")

// readFile refuses a file that the preview, which began at the given time, may not have run.
func readFile(name string, start time.Time) (*File, error) {
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.Size() > source.MaxFileBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", source.MaxFileBytes>>20)
	case info.Mode().Perm()&0o200 == 0:
		return nil, errors.New("it is read-only")
	// A time in the future comes from another machine's clock.
	case info.ModTime().After(start) && info.ModTime().Before(time.Now().Add(time.Second)):
		return nil, errChanged
	}
	text, err := os.ReadFile(name)
	return &File{Name: name, mode: info.Mode(), before: string(text)}, err
}

func (f *File) after() string {
	text, _ := udiff.Apply(f.before, f.edits) // Package source has applied them once.
	return text
}

// Patch is a unified diff, with paths that start in a folder that has the file.
func (f *File) Patch(folder string) string {
	name, _ := filepath.Rel(folder, f.Name) // Both are absolute.
	name = filepath.ToSlash(name)
	// A tab tells patch that a space is part of the name.
	if strings.Contains(name, " ") {
		name += "\t"
	}
	patch, _ := udiff.ToUnified("a/"+name, "b/"+name, f.before, f.edits, udiff.DefaultContextLines)
	return patch
}

// Write edits all files or, after an error, none.
func (p *Plan) Write() error {
	for i, f := range p.Files {
		if err := f.replace(f.before, f.after()); err != nil {
			return errors.Join(fmt.Errorf("%s could not be written: %w", f.Name, err), restore(p.Files[:i]))
		}
	}
	return nil
}

// Restore undoes [Plan.Write].
func (p *Plan) Restore() error { return restore(p.Files) }

// restore keeps a file that someone has edited meanwhile, and puts the original beside it.
func restore(files []*File) (problems error) {
	for _, f := range files {
		if f.replace(f.after(), f.before) == nil {
			continue
		}
		original, err := f.writeBeside(filepath.Base(f.Name)+".*.orig", f.before)
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s could not be restored: %w", f.Name, err))
		} else {
			problems = errors.Join(problems, fmt.Errorf("%s has changed again, so it is not restored; the original is in %s", f.Name, original))
		}
	}
	return problems
}

// replace gives the file a new text in one step, if it still has the old one.
func (f *File) replace(old, text string) error {
	temporary, err := f.writeBeside(".diff-explain-*", text)
	if err != nil {
		return err
	}
	now, err := os.ReadFile(f.Name)
	if err == nil && string(now) != old {
		err = errChanged
	}
	if err == nil {
		err = os.Rename(temporary, f.Name)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// writeBeside writes a new file with the same mode, and returns its name.
func (f *File) writeBeside(pattern, text string) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(f.Name), pattern)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Chmod(f.mode), file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
