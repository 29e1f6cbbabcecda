package replay

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// PluginName is the program of the one provider that recordings have.
const PluginName = "pulumi-resource-lab"

const versionFolderPrefix = "resource-lab-v"

// InstalledAt is where Pulumi looks for a version of that provider, given the folder "home" in the stack as its home.
func InstalledAt(stack, version string) string {
	return filepath.Join(stack, "home", "plugins", versionFolderPrefix+version, PluginName)
}

// Restore fills an empty folder with the stack, and returns the arguments of run, to be started in that folder with its
// backend. provider is a program that calls [Play] when it is started as [PluginName].
func (r *Recording) Restore(stack, provider string) (arguments []string, err error) {
	// The command treats a program named pulumi as one operation, and any other as a script.
	program := filepath.Join(stack, "bin", "script")
	if r.Command[0] == "pulumi" {
		program = filepath.Join(stack, "bin", "pulumi")
	}
	script := "#!/bin/sh\ncat recorded/log >>\"$PULUMI_DEBUG_GRPC\"\n"
	if r.EventsFile != "" {
		script += "cat recorded/events >'" + r.EventsFile + "'\n"
	}
	script += fmt.Sprintln("exit", r.Status)

	files := map[string]string{program: script, filepath.Join(stack, "recorded", "log"): r.Log, filepath.Join(stack, "recorded", "events"): r.Events}
	for path, text := range r.Files {
		files[filepath.Join(stack, path)] = text
	}
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			return nil, err
		}
	}
	if err := r.install(stack, provider); err != nil {
		return nil, err
	}
	return slices.Concat([]string{"run"}, r.Flags, []string{"--", program}, r.Command[1:]), nil
}

func (r *Recording) install(stack, provider string) error {
	links := map[string]bool{filepath.Join(stack, "plugins", PluginName): true}
	for _, answer := range r.Answers {
		if answer.Version != "" {
			links[InstalledAt(stack, answer.Version)] = true
		}
	}
	for link := range links {
		if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(provider, link)); err != nil {
			return err
		}
	}
	return nil
}

// Unrecorded returns a call that the provider was sent in a restored stack and had no answer to, or "".
func Unrecorded(stack string) string {
	text, _ := os.ReadFile(filepath.Join(stack, unrecordedFile)) // It exists only if there was one.
	return string(text)
}
