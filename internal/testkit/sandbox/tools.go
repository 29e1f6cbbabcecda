// Package sandbox runs the real Pulumi CLI and Jaeger offline, and has the scenarios that the demo and the tests play there.
package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

// progressInterval is how often a long build says that it is still going.
const progressInterval = 20 * time.Second

// Checkout returns a path inside the source tree.
func Checkout(parts ...string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(thisFile), "..", "..", ".."}, parts...)...)
}

func cache(parts ...string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(append([]string{root, "diffexplain"}, parts...)...)
	return folder, os.MkdirAll(folder, 0o755)
}

var locks sync.Map

// lock makes parallel tests that want the same program wait for the one that makes it.
func lock(path string) (unlock func()) {
	stored, _ := locks.LoadOrStore(path, &sync.Mutex{})
	mutex, _ := stored.(*sync.Mutex)
	mutex.Lock()
	return mutex.Unlock
}

// Tool returns the program that the module tools/<module> pins, under the given name. It builds it on first
// use and keeps it in the user's cache folder.
func Tool(module, name string) (string, error) {
	pinned, err := os.ReadFile(Checkout("tools", module, "go.mod"))
	if err != nil {
		return "", err
	}
	// CI builds with other flags, and a benchmark must not get its slower Pulumi.
	folder, err := cache(fmt.Sprintf("%s-%.6x", module, sha256.Sum256(append(pinned, os.Getenv("GOFLAGS")...))))
	if err != nil {
		return "", err
	}
	program := filepath.Join(folder, name)
	defer lock(program)()
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	fmt.Fprintf(os.Stderr, "Building %s from source. This takes a few minutes, once.\n", name)
	return program, build(Checkout("tools", module), program, "tool")
}

// Example builds the example provider and returns the program.
func Example() (string, error) {
	folder, err := cache(fmt.Sprintf("example-%.6x", sha256.Sum256([]byte(Checkout()))))
	if err != nil {
		return "", err
	}
	program := filepath.Join(folder, "pulumi-resource-example")
	return program, Build(Checkout("examples", "provider"), program, ".")
}

// build is Build for a program that another process may be waiting for: it appears whole or not at all.
func build(module, program string, arguments ...string) error {
	partial := fmt.Sprintf("%s.%d", program, os.Getpid())
	if err := Build(module, partial, arguments...); err != nil {
		return err
	}
	return os.Rename(partial, program)
}

// Build runs `go build` in a module, with progress on standard error.
func Build(module, program string, arguments ...string) error {
	command := exec.Command("go", append([]string{"build", "-ldflags=-s -w", "-o", program}, arguments...)...)
	command.Dir = module
	done, start := make(chan struct{}), time.Now()
	defer close(done)
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(progressInterval):
				fmt.Fprintf(os.Stderr, "  still building %s (%s)\n", filepath.Base(module), time.Since(start).Round(time.Second))
			}
		}
	}()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", module, err, output)
	}
	return nil
}

// CondaProgram installs conda-forge packages, such as "moto=5.1.22", into the cache on first use, and returns their
// file that matches pattern.
func CondaProgram(pattern string, packages ...string) (string, error) {
	folder, err := cache("conda")
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(folder, strings.ReplaceAll(packages[0], "=", "-"))
	defer lock(prefix)()
	if found, _ := filepath.Glob(filepath.Join(prefix, pattern)); len(found) == 0 {
		fmt.Fprintf(os.Stderr, "Installing %s from conda-forge.\n", packages[0])
		arguments := append([]string{"create", "-y", "-q", "-p", prefix, "-c", "conda-forge"}, packages...)
		if output, err := exec.Command("micromamba", arguments...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("installing %s needs micromamba: %w\n%s", packages[0], err, output)
		}
	}
	found, _ := filepath.Glob(filepath.Join(prefix, pattern))
	if len(found) == 0 {
		return "", fmt.Errorf("the package %s has no %s", packages[0], pattern)
	}
	return found[0], nil
}
