package history

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// checkpoint is a stack's resources as one operation left them, by URN.
type checkpoint map[string]resource

type resource struct {
	URN, Created    string
	IgnoreChanges   []string
	Delete          bool
	Inputs, Outputs json.RawMessage
}

type deployment struct{ Resources []resource }

func (d deployment) byURN() checkpoint {
	resources := checkpoint{}
	for _, r := range d.Resources {
		if !r.Delete {
			resources[r.URN] = r
		}
	}
	return resources
}

// fill gives a history the resource's inputs and state, and reports whether they could be read.
func (r resource) fill(history *evidence.History) bool {
	var bags grpclog.Bags
	history.Encrypted = map[string]bool{}
	for _, data := range []*json.RawMessage{&r.Inputs, &r.Outputs} {
		var properties map[string]json.RawMessage
		if json.Unmarshal(*data, &properties) != nil || properties == nil {
			*data = json.RawMessage("{}")
		}
		for name, value := range properties {
			if bytes.Contains(value, []byte(pulumi.SecretSig)) && !evidence.IsReserved(name) {
				history.Encrypted[name] = true
			}
		}
	}
	history.Inputs, history.State = bags.Decode(r.Inputs), bags.Decode(r.Outputs)
	return history.Inputs != nil && history.State != nil
}

// readCheckpoint asks Pulumi Cloud, the one backend that numbers its operations, or reads a file:// backend's own copy.
func readCheckpoint(ctx context.Context, cli CLI, e entry) (checkpoint, error) {
	if e.Version > 0 {
		var exported struct{ Deployment deployment }
		err := cli.json(ctx, &exported, "stack", "export", "--version", strconv.Itoa(e.Version))
		return exported.Deployment.byURN(), err
	}
	folder, err := historyFolder(ctx, cli)
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	// Pulumi lists the history from these files' names, which have the time in them.
	files = slices.DeleteFunc(files, func(file os.DirEntry) bool {
		return !strings.Contains(file.Name(), ".history.json") || strings.HasSuffix(file.Name(), ".attrs")
	})
	if slices.Reverse(files); e.position >= len(files) {
		return nil, errDoesNotTell
	}
	name := filepath.Join(folder, files[e.position].Name())
	var listed struct{ StartTime int64 }
	var saved struct{ Checkpoint struct{ Latest *deployment } }
	end := strings.LastIndex(name, ".history.")
	if readJSON(name, &listed) != nil || listed.StartTime != e.StartTime.Unix() ||
		readJSON(name[:end]+".checkpoint."+name[end+len(".history."):], &saved) != nil || saved.Checkpoint.Latest == nil {
		return nil, errDoesNotTell
	}
	return saved.Checkpoint.Latest.byURN(), nil
}

// historyFolder finds the stack's folder in a file:// backend, in the layout with projects or the older one without.
func historyFolder(ctx context.Context, cli CLI) (string, error) {
	var backend struct{ URL string }
	if err := cli.json(ctx, &backend, "whoami", "--json"); err != nil {
		return "", err
	}
	root, isLocal := strings.CutPrefix(backend.URL, "file://")
	if !isLocal {
		return "", errDoesNotTell
	}
	root, _, _ = strings.Cut(root, "?")
	if unescaped, err := url.PathUnescape(root); err == nil {
		root = unescaped
	}
	if below, inHome := strings.CutPrefix(root, "~"); inHome {
		home, _ := os.UserHomeDir() // Without one the folder is not found.
		root = filepath.Join(home, below)
	} else if !filepath.IsAbs(root) {
		root = filepath.Join(cli.Dir, root)
	}
	folder := filepath.Join(root, ".pulumi", "history", cli.Project, cli.StackName)
	if _, err := os.Stat(folder); err != nil {
		folder = filepath.Join(root, ".pulumi", "history", cli.StackName)
	}
	return folder, nil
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
