// Package render writes a run's notes for a terminal, as report lines, or as Markdown.
package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// listed is how many paths or resources a finding names before it counts the rest.
const listed = 5

// Document is all that is written.
type Document struct {
	// Lines has roots first.
	Lines []*report.Line
	// Incomplete says why the notes may not be all, or is empty.
	Incomplete string
	// Status is Pulumi's exit status, where that is known, and Failed is set when its logs show an error.
	Status int
	Failed bool
	// Unfinished is set when the log ends with calls still open.
	Unfinished bool
	// Deleted counts the resources that are deleted and not replaced.
	Deleted int
	// WithoutEvents is set for a log that lacks the engine's steps, and CutInDoubt if a path is shorter for that.
	WithoutEvents, CutInDoubt bool
	// Remarks are sentences for the end.
	Remarks []string
}

// JSON writes report lines.
func JSON(output io.Writer, document Document) {
	logger := zerolog.New(output)
	for _, line := range document.Lines {
		line.Write(&logger)
	}
}

// finding is the notes that say the same thing, in any number of resources.
type finding struct {
	*report.Line
	paths, tfPaths, names, types distinct
}

// distinct collects different strings in order.
type distinct struct {
	items []string
	seen  map[string]bool
}

func (d *distinct) add(key, item string) {
	if d.seen == nil {
		d.seen = map[string]bool{}
	}
	if !d.seen[key] && item != "" {
		d.seen[key], d.items = true, append(d.items, item)
	}
}

func (d *distinct) join(quote func(string) string) string {
	var quoted []string
	for _, item := range d.items[:min(len(d.items), listed)] {
		quoted = append(quoted, quote(item))
	}
	if len(d.items) > listed {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(d.items)-listed)
	}
	return strings.Join(quoted, ", ")
}

func group(lines []*report.Line) (findings []*finding) {
	notes, lineOf := make([]*explain.Note, len(lines)), make(map[*explain.Note]*report.Line, len(lines))
	for i, line := range lines {
		notes[i], lineOf[&line.Note] = &line.Note, line
	}
	var groups [][]*explain.Note
	for _, like := range explain.Group(notes) {
		for _, shownAlike := range partition(like, func(note *explain.Note) string { return particulars(lineOf[note]) }) {
			groups = append(groups, byPaths(shownAlike)...)
		}
	}
	for _, like := range groups {
		f := &finding{Line: lineOf[like[0]]}
		for _, note := range like {
			if f.paths.add(note.Path, note.Path); note.TFPath != note.Path {
				f.tfPaths.add(note.TFPath, note.TFPath)
			}
			f.names.add(note.URN, urns.Name(note.URN))
			f.types.add(urns.Type(note.URN), urns.Type(note.URN))
		}
		findings = append(findings, f)
	}
	return findings
}

// particulars is what a line shows besides its note.
func particulars(line *report.Line) string {
	if line.Values == nil {
		return line.Against
	}
	return fmt.Sprintf("%s %q %q %s %s", line.Against, line.Path, line.InnerPaths, line.ProgramValue, line.StateValue)
}

// partition keeps the order, within the parts and among them.
func partition(notes []*explain.Note, keyOf func(*explain.Note) string) (parts [][]*explain.Note) {
	partOf := map[string]int{}
	for _, note := range notes {
		key := keyOf(note)
		if _, known := partOf[key]; !known {
			partOf[key], parts = len(parts), append(parts, nil)
		}
		parts[partOf[key]] = append(parts[partOf[key]], note)
	}
	return parts
}

// byPaths parts like notes so that in each part every resource has every path.
func byPaths(like []*explain.Note) [][]*explain.Note {
	paths := map[string][]string{}
	for _, note := range like {
		paths[note.URN] = append(paths[note.URN], note.Path)
	}
	keys := make(map[string]string, len(paths))
	for urn, own := range paths {
		keys[urn] = strings.Join(own, "\x00")
	}
	return partition(like, func(note *explain.Note) string { return keys[note.URN] })
}

func (f *finding) code() string { return strings.TrimSuffix(string(f.Cause)+"/"+f.Detail, "/") }

// outcome is the effect and what else the reader should know at a glance.
func (f *finding) outcome() string {
	words := []string{map[explain.Effect]string{
		explain.EffectUpdate: "updates", explain.EffectReplace: "forces replacement", explain.EffectNone: "no effect", explain.EffectError: "fails",
	}[f.Effect]}
	if f.Operation == explain.OperationRefresh || f.Operation == explain.OperationImport {
		words[0] += " on " + string(f.Operation)
	}
	if f.Against != "" {
		words[0] += " under version " + f.Against
	}
	if f.Certainty != explain.Observed {
		words = append(words, string(f.Certainty))
	}
	switch f.Recurs {
	case explain.RecursLikely:
		words = append(words, "will likely come back")
	case explain.RecursYes:
		words = append(words, "will come back")
	}
	return strings.Join(words, ", ")
}

// where names the resources, with users' text passed through quote.
func (f *finding) where(quote func(string) string) string {
	if f.URN == "" {
		return "the provider " + quote(f.Provider)
	}
	text := f.names.join(quote) + " (" + f.types.join(quote) + ")"
	if len(f.names.items) > 1 {
		return fmt.Sprintf("%d resources: %s", len(f.names.items), text)
	}
	return text
}

func (f *finding) what(quote func(string) string) string {
	switch {
	case f.URN == "":
		return "a call"
	case len(f.paths.items) == 0:
		return "the whole resource"
	default:
		return f.paths.join(quote)
	}
}

// origin names a knock-on's root, or is empty.
func (f *finding) origin(quote func(string) string) string {
	var parts []string
	if f.CausedBy != "" {
		parts = append(parts, quote(f.CausedBy))
	}
	if f.CausedByURN != "" {
		parts = append(parts, quote(urns.Name(f.CausedByURN)))
	}
	return strings.Join(parts, " of ")
}

func (f *finding) sentence() string {
	if f.Certainty == explain.Inferred {
		return "Probably: " + f.Message
	}
	return f.Message
}

const wrapHint = "Some notes are uncertain for lack of Terraform's plan. A provider built with the diffexplain wrap " +
	"shows that, with its defaults, suppressors, state migrations and plan modifiers."

func lacksPlans(lines []*report.Line) bool {
	return slices.ContainsFunc(lines, func(line *report.Line) bool {
		unsure := line.Certainty == explain.Inferred || line.Cause == explain.Unexplained && line.Effect != explain.EffectError
		return unsure && (line.Evidence == explain.EvidenceWire || line.Evidence == explain.EvidenceSchema)
	})
}
