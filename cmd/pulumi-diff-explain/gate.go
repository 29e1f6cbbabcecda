package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/render"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/report"
)

const recurring = "recurring"

func gateWords() []string {
	return append(causeCodes(), recurring, string(explain.EffectReplace), string(explain.EffectDelete))
}

// gate is --fail-on and --accept.
type gate struct {
	failOn     []string
	acceptFile string
	accepted   map[identity]bool
}

// identity is what makes a note the one that was accepted.
type identity struct {
	urn, path string
	cause     explain.Cause
	effect    explain.Effect
}

func identityOf(line *report.Line) identity {
	return identity{line.URN, line.Path, line.Cause, line.Effect}
}

func (g *gate) validate() error {
	for i, word := range g.failOn {
		if g.failOn[i] = strings.ToLower(strings.TrimSpace(word)); !slices.Contains(gateWords(), g.failOn[i]) {
			return fmt.Errorf("--fail-on has %q, which is neither \"recurring\", \"replace\", \"delete\" nor a cause; `pulumi-diff-explain cause` lists them", word)
		}
	}
	if g.acceptFile == "" {
		return nil
	}
	if err := readFile(g.acceptFile, g.readAccepted); err != nil {
		return fmt.Errorf("--accept: %w", err)
	}
	return nil
}

func (g *gate) readAccepted(input io.Reader) error {
	g.accepted = map[identity]bool{}
	for entry, err := range grpclog.Entries(input) {
		if err != nil {
			return err
		}
		if entry.Line == nil || entry.Version == 0 {
			err = errors.New("it is not a report line; --format json writes those")
		} else {
			err = entry.Validate()
		}
		if err != nil {
			return &grpclog.Error{Line: entry.StartLine, Cause: err}
		}
		g.accepted[identityOf(entry.Line)] = true
	}
	return nil
}

// accept takes the accepted notes out of a document.
func (g *gate) accept(document *render.Document) {
	all := len(document.Lines)
	document.Lines = slices.DeleteFunc(document.Lines, func(line *report.Line) bool { return g.accepted[identityOf(line)] })
	if document.Accepted = all - len(document.Lines); document.Accepted > 0 {
		document.Remarks = append(document.Remarks, fmt.Sprintf("Accepted notes, not shown: %d.", document.Accepted))
	}
}

var (
	errGateOnPart    = errors.New("--fail-on cannot pass, as the record of the run is incomplete")
	errDeletesUnseen = errors.New("--fail-on cannot see what a preview deletes without Pulumi's event log")
)

// isBlind reports whether the gate is about deletes, and those of a preview could not be seen.
func (g *gate) isBlind(document render.Document) bool {
	return document.WithoutEvents && slices.ContainsFunc(g.failOn, func(word string) bool {
		return word == string(explain.EffectDelete) || word == string(explain.Removed) || word == string(explain.Renamed)
	})
}

// verdict is the error that gives --fail-on's exit status, or nil.
func (g *gate) verdict(lines []*report.Line) error {
	for _, line := range lines {
		comesBack := line.ComesBack() && !line.Standing
		if slices.ContainsFunc(g.failOn, func(word string) bool {
			return word == string(line.Cause) || word == string(line.Effect) || word == recurring && comesBack
		}) {
			return exitStatus(statusMatched)
		}
	}
	return nil
}
