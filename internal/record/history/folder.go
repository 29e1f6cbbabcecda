package history

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// folder is a stack's history in a file:// backend. Only there are its checkpoints to be had, and reading the entries
// too saves starting Pulumi again.
type folder struct {
	// files has the entries, newest first.
	files []string
	// state is the file of its present state.
	state string
}

// Folder returns the history of a stack in a file:// backend, in the layout with projects or the older one without.
// It returns nil for another backend, and for files that only Pulumi can unpack. dir is where Pulumi ran.
func Folder(backendURL, dir, project, stack string) Backend {
	root, isLocal := strings.CutPrefix(backendURL, "file://")
	if !isLocal {
		return nil
	}
	root, _, _ = strings.Cut(root, "?")
	if unescaped, err := url.PathUnescape(root); err == nil {
		root = unescaped
	}
	if below, inHome := strings.CutPrefix(root, "~"); inHome {
		home, _ := os.UserHomeDir() // Without one the folder is not found.
		root = filepath.Join(home, below)
	} else if !filepath.IsAbs(root) {
		root = filepath.Join(dir, root)
	}
	var f folder
	var path string
	for _, name := range []string{stack, filepath.Join(project, stack)} {
		for _, extension := range []string{".json.gz", ".json"} {
			if state := filepath.Join(root, ".pulumi", "stacks", name+extension); exists(state) {
				f.state = state
				path = filepath.Join(root, ".pulumi", "history", name)
			}
		}
	}
	if f.state == "" {
		return nil
	}
	listed, _ := os.ReadDir(path) // A new stack has no history.
	// The names have the time in them.
	for _, file := range slices.Backward(listed) {
		name := file.Name()
		switch {
		case strings.HasSuffix(name, ".history.json.zst"):
			return nil
		case strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".history.json"):
			f.files = append(f.files, filepath.Join(path, name))
		}
	}
	return f
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func (f folder) entries(context.Context) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for _, name := range f.files {
			var saved struct {
				Kind, Result string
				StartTime    int64
				Environment  map[string]string
				Config       map[string]json.RawMessage
			}
			err := readJSON(name, &saved)
			e := entry{Kind: saved.Kind, Result: saved.Result, StartTime: time.Unix(saved.StartTime, 0), Environment: saved.Environment, Config: saved.Config, file: name}
			if !yield(e, err) {
				return
			}
		}
	}
}

func (folder) checkpoint(_ context.Context, e entry) (State, error) {
	end := strings.LastIndex(e.file, ".history.")
	return readState(e.file[:end] + ".checkpoint." + e.file[end+len(".history."):])
}

func (f folder) current(context.Context) (State, error) { return readState(f.state) }

// editsAfter returns the test for a resource whose values were written after an operation by `pulumi stack import`,
// which leaves no entry here. It returns nil if a later operation has replaced the state that would show that.
func (f folder) editsAfter(ctx context.Context, last entry) func(urn string) bool {
	if last.file != f.files[0] {
		return nil
	}
	states := sync.OnceValues(func() (left, now State) {
		// A state that cannot be read shows no edit.
		left, leftErr := f.checkpoint(ctx, last)
		now, nowErr := f.current(ctx)
		if leftErr != nil || nowErr != nil {
			return nil, nil
		}
		return left, now
	})
	return func(urn string) bool {
		left, now := states()
		return !sameJSON(left[urn].Inputs, now[urn].Inputs) || !sameJSON(left[urn].Outputs, now[urn].Outputs)
	}
}

func sameJSON(a, b grpclog.Bag) bool {
	var first, second any
	_, _ = json.Unmarshal([]byte(a), &first), json.Unmarshal([]byte(b), &second) // What is missing stays nil.
	return reflect.DeepEqual(first, second)
}

func readState(file string) (State, error) {
	var saved struct{ Checkpoint *struct{ Latest deployment } }
	if readJSON(file, &saved) != nil || saved.Checkpoint == nil {
		return nil, errDoesNotTell
	}
	return saved.Checkpoint.Latest.byURN(), nil
}

func readJSON(name string, target any) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(name, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return err
		}
	}
	return json.NewDecoder(text).Decode(target)
}
