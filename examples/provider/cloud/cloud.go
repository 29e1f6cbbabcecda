// Package cloud is the example's cloud: a folder with one JSON file for each object, which anyone may edit
// behind Pulumi's back.
package cloud

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

// FolderVariable names the folder.
const FolderVariable = "EXAMPLE_CLOUD"

// Object is one thing in the cloud, with the API's field names.
type Object = map[string]any

type session struct{}

// SignIn returns a context whose reads also see the label "private".
func SignIn(ctx context.Context) context.Context { return context.WithValue(ctx, session{}, true) }

// IsSignedIn reports whether a context comes from [SignIn].
func IsSignedIn(ctx context.Context) bool { return ctx.Value(session{}) != nil }

func file(kind, id string) (string, error) {
	folder := os.Getenv(FolderVariable)
	if folder == "" {
		return "", errors.New("set " + FolderVariable + " to the folder that holds the cloud")
	}
	return filepath.Join(folder, kind+"-"+url.PathEscape(id)+".json"), nil
}

// Put creates or replaces an object.
func Put(kind, id string, object Object) error {
	path, err := file(kind, id)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(object, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// Get returns nil for an object that does not exist.
func Get(kind, id string) (Object, error) {
	path, err := file(kind, id)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var object Object
	return object, json.Unmarshal(data, &object)
}

// Delete removes an object.
func Delete(kind, id string) error {
	path, err := file(kind, id)
	if err != nil {
		return err
	}
	return os.Remove(path)
}
