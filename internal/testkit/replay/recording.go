// Package replay records what the command is given in a run under the real Pulumi CLI, and plays that back without
// Pulumi or a provider. It stands in for both from outside, so a recording does not depend on how the command is built.
package replay

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Recording is one run of the command.
type Recording struct {
	// Flags are those of run, and Command is what it ran. Mode is PULUMI_DIFF_EXPLAIN.
	Flags, Command []string
	Mode           string
	// Status is the exit status of what it ran.
	Status int
	// Log is Pulumi's gRPC log. Events is what Pulumi wrote to EventsFile, which is empty if it was given none.
	Log, Events, EventsFile string
	// Files has the project and its backend as Pulumi left them, by their path in the stack's folder.
	Files map[string]string
	// Answers are those of the provider that the command started.
	Answers []Answer
}

// Folder stands in a saved recording for the stack's folder.
const Folder = "/STACK"

// The endings of a recording's two files. The notes are apart, and not compressed, so that a change to them can be read.
const (
	InputsSuffix = ".json.gz"
	NotesSuffix  = ".notes.jsonl"
)

// ReadFiles fills in Files.
func (r *Recording) ReadFiles(stack string) error {
	r.Files = map[string]string{}
	return fs.WalkDir(os.DirFS(stack), ".", func(path string, entry fs.DirEntry, err error) error {
		isProject := strings.HasPrefix(path, "Pulumi.")
		isOfStack := strings.HasPrefix(path, "backend/.pulumi/stacks/") || strings.HasPrefix(path, "backend/.pulumi/history/")
		isState := isOfStack && strings.HasSuffix(path, ".json")
		isWanted := isProject || isState
		if err != nil || entry.IsDir() || !isWanted {
			return err
		}
		text, err := os.ReadFile(filepath.Join(stack, path))
		r.Files[path] = string(text)
		return err
	})
}

// Save writes the recording and its notes. scrub takes this machine's paths out of both.
func (r *Recording) Save(name, notes string, scrub *strings.Replacer) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = scrub.WriteString(writer, string(text))
	if err := errors.Join(err, writer.Close(), os.WriteFile(name+InputsSuffix, packed.Bytes(), 0o644)); err != nil {
		return err
	}
	notes, err = Comparable(scrub.Replace(notes))
	if err != nil {
		return err
	}
	return os.WriteFile(name+NotesSuffix, []byte(notes), 0o644)
}

// Load reads a recording as if it had been made in the given folder.
func Load(name, stack string) (*Recording, error) {
	packed, err := os.ReadFile(name + InputsSuffix)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	r := &Recording{}
	return r, json.Unmarshal(bytes.ReplaceAll(text, []byte(Folder), []byte(stack)), r)
}

// Comparable returns report lines without their times, and with the lines and their fields in one order.
func Comparable(notes string) (string, error) {
	var lines []string
	for text := range strings.Lines(notes) {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &fields); err != nil {
			return "", err
		}
		delete(fields, "time")
		line, err := json.Marshal(fields)
		if err != nil {
			return "", err
		}
		lines = append(lines, string(line)+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), nil
}
