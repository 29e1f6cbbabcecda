// Package project reads what a Pulumi project's files say about a run.
package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"gopkg.in/yaml.v3"
)

// Project is a Pulumi.yaml, and the folder that holds it.
type Project struct {
	*workspace.Project
	Root string
}

// Above returns the project at or above dir, or an empty one in dir if there is none, as for an inline program.
func Above(dir string) Project {
	if file, err := workspace.DetectProjectPathFrom(dir); err == nil && file != "" {
		if loaded, err := workspace.LoadProject(file); err == nil {
			return Project{loaded, filepath.Dir(file)}
		}
	}
	return Project{&workspace.Project{}, dir}
}

// MayUseEnvironment reports whether a stack's settings import an environment of Pulumi ESC, or are not in a file and
// so may be kept there. file is the --config-file, if one was given.
func (p Project) MayUseEnvironment(stack, file string) bool {
	files := []string{file}
	for _, extension := range encoding.Exts {
		files = append(files, filepath.Join(p.Root, p.StackConfigDir, workspace.ProjectFile+"."+stack+extension))
	}
	hasFile := false
	for _, name := range files {
		text, err := os.ReadFile(name)
		if err != nil {
			continue
		}
		var settings struct{ Environment yaml.Node }
		if yaml.Unmarshal(text, &settings) != nil || len(settings.Environment.Content) > 0 {
			return true
		}
		hasFile = true
	}
	return !hasFile && p.usesPulumiCloud()
}

func (p Project) usesPulumiCloud() bool {
	url := p.BackendURL()
	return url == "" || strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
}

// BackendURL looks where Pulumi does, in its order. It is empty if nothing names a backend.
func (p Project) BackendURL() string {
	if url := os.Getenv("PULUMI_BACKEND_URL"); url != "" {
		return url
	}
	if p.Backend != nil && p.Backend.URL != "" {
		return p.Backend.URL
	}
	credentials, _ := workspace.GetStoredCredentials() // Unreadable ones name none.
	return credentials.Current
}

// AlwaysRefreshes reports whether the project has every update begin with a refresh.
func (p Project) AlwaysRefreshes() bool { return p.Options != nil && p.Options.Refresh == "always" }

// OtherStacks names the stacks besides one that have a settings file.
func (p Project) OtherStacks(stack string) (names []string) {
	files, _ := os.ReadDir(filepath.Join(p.Root, p.StackConfigDir)) // An inline program's folder may be gone.
	for _, file := range files {
		extension := filepath.Ext(file.Name())
		name, isSettings := strings.CutPrefix(strings.TrimSuffix(file.Name(), extension), workspace.ProjectFile+".")
		if isSettings && name != stack && slices.Contains(encoding.Exts, extension) {
			names = append(names, name)
		}
	}
	return names
}

// YAMLProgram returns the file that Pulumi YAML runs in a program's folder, or "".
func YAMLProgram(folder string) string {
	for _, name := range []string{"Main.json", "Main.yaml", "Pulumi.yaml"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return filepath.Join(folder, name)
		}
	}
	return ""
}
