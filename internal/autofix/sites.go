package autofix

import (
	"cmp"
	"errors"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/pulumi/project"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/source"
)

// site is where a program declares one or more resources. The zero value is a place that is not known.
type site struct {
	file string
	// name is set in place of the line in Pulumi YAML, which sends no positions.
	name, kind   string
	line, column int
}

// sites finds the declarations of one run.
type sites struct {
	record  *record.Record
	sources *driver.Sources
	// projects is by name.
	projects map[string]project.Project
}

func newSites(d *driver.Driver) *sites {
	return &sites{record: d.Record, sources: d.NewSources(), projects: map[string]project.Project{}}
}

func (s *sites) projectOf(urn string) project.Project {
	name := urns.StackOf(urn).Project
	if _, isKnown := s.projects[name]; !isKnown {
		s.projects[name] = project.Above(s.record.Providers.FoldersOf(name).Root)
	}
	return s.projects[name]
}

// languageOf is Pulumi's name for it, such as "nodejs".
func (s *sites) languageOf(urn string) string {
	if call, isOwn := s.sources.Call(urn); isOwn && filepath.Ext(call.File) == ".go" {
		return "go"
	}
	runtime := s.projectOf(urn).Runtime
	return runtime.Name()
}

func (s *sites) of(urn string) site {
	if call, isOwn := s.sources.Call(urn); isOwn {
		return site{file: call.File, line: call.Line, column: call.Column}
	}
	// A project file that cannot be read has no language, and the editor then says what is wrong with it.
	if language := s.languageOf(urn); language != "yaml" && language != "" {
		return site{}
	}
	folders := s.record.Providers.FoldersOf(urns.StackOf(urn).Project)
	return site{file: project.YAMLProgram(cmp.Or(folders.Program, folders.Root)), name: urns.Name(urn), kind: urns.Type(urn)}
}

var (
	errLanguage = errors.New("this command does not edit that language")
	errNotOwn   = errors.New("it is declared in a dependency, or outside the project")
	errShared   = errors.New("the same line declares other resources, which do not need the same edit")
)

// refusalAt says why a resource's declaration may not be edited at all, or returns nil.
func (s *sites) refusalAt(urn string) error {
	at := s.of(urn)
	switch {
	case snippets[s.languageOf(urn)] != nil:
		return errLanguage
	case at.file == "" || !s.sources.Owns(urn, at.file):
		return errNotOwn
	case source.EditorFor(at.file) == nil:
		return errLanguage
	default:
		return nil
	}
}

// settleShared refuses the items of each declaration that serves several resources, as in a loop or a component,
// unless all of those need the same edits. It returns the items that stand for others, with those others.
func (s *sites) settleShared(items []*Item) (copies map[*Item][]*Item) {
	itemsOf := map[string][]*Item{}
	for _, item := range items {
		if item.Refusal == nil {
			itemsOf[item.URN] = append(itemsOf[item.URN], item)
		}
	}
	declaredAt := map[site][]string{}
	for _, resource := range s.record.Resources() {
		if len(resource.Declarations) > 0 {
			at := s.of(resource.URN)
			declaredAt[at] = append(declaredAt[at], resource.URN)
		}
	}

	copies = map[*Item][]*Item{}
	for _, declared := range declaredAt {
		first := itemsOf[declared[0]]
		agree := !slices.ContainsFunc(declared, func(urn string) bool { return !slices.EqualFunc(itemsOf[urn], first, haveSameEdits) })
		for _, urn := range declared {
			for i, item := range itemsOf[urn] {
				if agree {
					copies[first[i]] = append(copies[first[i]], item)
				} else {
					item.Refusal = errShared
				}
			}
		}
	}
	return copies
}

func haveSameEdits(a, b *Item) bool {
	return slices.EqualFunc(a.changes, b.changes, func(x, y source.Change) bool {
		return reflect.DeepEqual(x.Steps, y.Steps) && reflect.DeepEqual(x.Options, y.Options)
	})
}

// CanHelp reports whether any note has a fix without a risk, in a file that can be edited. It does not read that file.
func CanHelp(d *driver.Driver, lines []*report.Line) bool {
	s := newSites(d)
	return slices.ContainsFunc(lines, func(line *report.Line) bool {
		isSafe := func(fix note.Fix) bool { return fix.Risk == "" }
		return slices.ContainsFunc(editsOf(line), isSafe) && !line.IsSecret && s.refusalAt(line.URN) == nil
	})
}
