package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/blang/semver"
)

// oldestPulumi is the first release that has all that the scenarios use.
var oldestPulumi = semver.MustParse("3.208.0")

// pulumiProgram returns the CLI for every stack. The tests always have the one that tools/ pins.
var pulumiProgram = sync.OnceValues(buildPulumi)

func buildPulumi() (string, error) {
	pulumi, err := Tool("pulumi", "pulumi")
	if err != nil {
		return "", err
	}
	host, err := Tool("yaml", "pulumi-language-yaml")
	if err != nil {
		return "", err
	}
	// Pulumi takes a language host that sits beside it without a warning.
	if err := os.Symlink(host, filepath.Join(filepath.Dir(pulumi), filepath.Base(host))); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return pulumi, nil
}

// PreferInstalledPulumi makes new stacks use the Pulumi on PATH, if that is recent enough and has its YAML host. It
// returns that program, or "" if one will be built.
func PreferInstalledPulumi() string {
	installed, err := exec.LookPath("pulumi")
	if err != nil || !isRecentPulumi(installed) || !hasYAMLHost(installed) {
		return ""
	}
	pulumiProgram = func() (string, error) { return installed, nil }
	return installed
}

func isRecentPulumi(program string) bool {
	command := exec.Command(program, "version")
	command.Env = append(os.Environ(), "PULUMI_SKIP_UPDATE_CHECK=true")
	output, _ := command.Output() // A program that fails prints no version.
	version, err := semver.ParseTolerant(strings.TrimSpace(string(output)))
	return err == nil && version.GTE(oldestPulumi)
}

func hasYAMLHost(pulumi string) bool {
	const host = "pulumi-language-yaml"
	target, _ := filepath.EvalSymlinks(pulumi) // It has just run.
	_, besideErr := exec.LookPath(filepath.Join(filepath.Dir(target), host))
	_, onPathErr := exec.LookPath(host)
	return besideErr == nil || onPathErr == nil
}
