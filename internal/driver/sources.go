package driver

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/pulumi/project"
)

// Sources finds where the user's own code declares a resource.
type Sources struct {
	driver *Driver
	// code is by the project's name.
	code map[string]*project.Code
}

// NewSources may be called once everything is read.
func (d *Driver) NewSources() *Sources { return &Sources{driver: d, code: map[string]*project.Code{}} }

// Of returns the user's line that is nearest to the resource, and the one that creates the outermost component around it.
// They are the same for a resource in no component. Either is empty if the language's SDK does not say.
func (s *Sources) Of(urn string) (inner, outer project.Position) {
	stack := s.ownFrames(urn)
	if len(stack) > 0 {
		inner = stack[0]
	}
	outer = inner
	// A log can have a cycle in it.
	seen := map[string]bool{}
	for parent := s.parentOf(urn); parent != "" && !seen[parent]; parent = s.parentOf(parent) {
		seen[parent] = true
		frames := s.ownFrames(parent)
		// A component in another language registers its resources from a process of its own.
		if len(frames) > 0 && (len(stack) == 0 || slices.Contains(stack, frames[0])) {
			outer = frames[0]
		}
	}
	return inner, outer
}

// Call returns the very call that declares a resource. It reports false if that is not in the user's code.
func (s *Sources) Call(urn string) (position project.Position, isOwn bool) {
	return s.codeOf(urn).Locate(s.driver.Record.LastDeclaration(urn).Request.GetSourcePosition())
}

func (s *Sources) parentOf(urn string) string {
	parent := s.driver.Record.LastDeclaration(urn).Request.GetParent()
	if urns.IsStack(parent) {
		return ""
	}
	return parent
}

// ownFrames leaves out those in the language's host and in dependencies.
func (s *Sources) ownFrames(urn string) (own []project.Position) {
	for _, frame := range s.driver.Record.LastDeclaration(urn).Frames() {
		if position, isOwn := s.codeOf(urn).Locate(frame); isOwn {
			own = append(own, position)
		}
	}
	return own
}

func (s *Sources) codeOf(urn string) *project.Code {
	name := urns.StackOf(urn).Project
	if s.code[name] == nil {
		// An inline program's project is a temporary folder.
		s.code[name] = project.CodeIn(s.driver.Record.Providers.FoldersOf(name).Root, s.driver.options.Folder)
	}
	return s.code[name]
}

// Owns reports whether a file is in the user's code for a resource's project, once links are followed.
func (s *Sources) Owns(urn, file string) bool { return s.codeOf(urn).Owns(file) }
