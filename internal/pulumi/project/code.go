package project

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"golang.org/x/mod/modfile"
)

// Position is a place in the user's code. The zero value is none.
type Position struct {
	// File is absolute. Name is relative to the project, with forward slashes.
	File, Name string
	// Column is 0 in a language that sends none.
	Line, Column int
}

func (p Position) String() string {
	if p.Name == "" {
		return ""
	}
	return fmt.Sprint(p.Name, ":", p.Line)
}

// Code is the user's own source files.
type Code struct {
	roots []string
	// module is the path of the Go module that the first root is in, or "", and moduleRoot its folder.
	module, moduleRoot string
}

// CodeIn takes the folders that the code may be in. An empty name is left out.
func CodeIn(roots ...string) *Code {
	c := &Code{roots: slices.DeleteFunc(roots, func(root string) bool { return root == "" })}
	if len(c.roots) == 0 {
		return c
	}
	for folder := c.roots[0]; c.module == "" && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		text, _ := os.ReadFile(filepath.Join(folder, "go.mod")) // Most projects have none.
		c.module, c.moduleRoot = modfile.ModulePath(text), folder
	}
	return c
}

// dependencyFolders are where package managers put other people's code.
var dependencyFolders = []string{"node_modules", "site-packages", "dist-packages", "vendor"}

// isDependency reports whether a file, named from the project, is someone else's. Go names a module with its version.
func isDependency(name string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(name), "/"), func(folder string) bool {
		return slices.Contains(dependencyFolders, folder) || strings.Contains(folder, "@v")
	})
}

// Locate reports false for a position that is not in the user's code.
func (c *Code) Locate(frame *pulumirpc.SourcePosition) (position Position, isOwn bool) {
	parsed, err := url.Parse(frame.GetUri())
	if err != nil || parsed.Scheme != "file" {
		return Position{}, false
	}
	file := filepath.FromSlash(parsed.Path)
	// Pulumi builds a Go program with -trimpath, which names a file by its module.
	if inModule, isTrimmed := strings.CutPrefix(parsed.Path, "/"+c.module+"/"); isTrimmed && c.module != "" {
		file = filepath.Join(c.moduleRoot, filepath.FromSlash(inModule))
	}
	for _, root := range c.roots {
		if name, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(name) && !isDependency(name) {
			return Position{File: file, Name: filepath.ToSlash(name), Line: int(frame.GetLine()), Column: int(frame.GetColumn())}, true
		}
	}
	return Position{}, false
}

// Owns reports whether a file is the user's own, once links are followed.
func (c *Code) Owns(file string) bool {
	target, err := filepath.EvalSymlinks(file)
	return err == nil && slices.ContainsFunc(c.roots, func(root string) bool {
		root, rootErr := filepath.EvalSymlinks(root)
		name, err := filepath.Rel(root, target)
		return rootErr == nil && err == nil && filepath.IsLocal(name) && !isDependency(name)
	})
}
