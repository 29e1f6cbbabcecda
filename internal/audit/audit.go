// Package audit looks for diff bugs in one resource type, with no cloud. It makes up inputs from the schema, takes what
// a preview's Create plans as the stored state, and then previews that resource with each property edited in turn.
package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// Subject is a resource type and its provider.
type Subject struct {
	evidence.ResourceType
	Schema *evidence.Schema
	// Untyped has the properties for which the Pulumi schema invites any value.
	Untyped []string
	// Listen returns the provider's server, with a wrap that gives each call's notes to receive.
	Listen func(receive func([]note.Note)) pulumirpc.ResourceProviderServer
}

// Skip is a property that was not checked, or with an empty path the rest of the type.
type Skip struct{ Path, Reason string }

// Result is what came of one type.
type Result struct {
	Notes   []note.Note
	Skipped []Skip
	// Checked counts the properties that were edited.
	Checked int
}

// mostProperties bounds the work on one type. Some have hundreds of thousands of nested blocks.
const mostProperties = 1000

// auditor checks one type.
type auditor struct {
	*client
	Result
	// base has only what the type requires.
	base inputs
	// visited has the blocks whose defaults have been checked.
	visited map[string]bool
}

// Run does not panic with the provider, and does not wait for a call that hangs.
func Run(ctx context.Context, subject Subject) (result Result) {
	a := &auditor{client: newClient(ctx, subject), visited: map[string]bool{}}
	defer func() {
		// A default's function runs outside any call.
		if value := recover(); value != nil {
			result = a.Result
			result.Skipped = append(result.Skipped, Skip{Reason: "its schema panicked: " + oneLine(fmt.Sprint(value))})
		}
	}()
	if err := a.run(); err != nil {
		a.Skipped = append(a.Skipped, Skip{Reason: err.Error()})
	}
	return a.Result
}

func (a *auditor) run() (err error) {
	paths, isCut := settablePaths(a.Schema, mostProperties)
	for _, path := range paths {
		if hasBlockDefault(a.Schema.At(path)) {
			a.reportOwn(provider.BlockDefault(), path, evidence.DefaultHook)
		}
	}
	if a.base, err = a.valid(required(a.Schema), nil); err != nil {
		return err
	}
	if _, err := a.checkUnedited(a.base, nil); err != nil {
		return err
	}
	a.checkUntyped()
	for _, path := range paths {
		if !isScalar(a.Schema.At(path)) {
			continue
		}
		err := a.checkProperty(path)
		if a.ended != nil {
			return a.ended
		}
		if err != nil {
			a.Skipped = append(a.Skipped, Skip{path.String(), err.Error()})
		} else {
			a.Checked++
		}
	}
	if isCut {
		return fmt.Errorf("only its first %d properties were checked", mostProperties)
	}
	return a.ended
}

var errOneValue = errors.New("no second valid value was found, so no edit was tried")

func (a *auditor) checkProperty(path evidence.Path) error {
	program, err := a.valid(a.base.with(a.Schema, path, firstValue(a.Schema.At(path))), path)
	if err != nil {
		return err
	}
	stored, err := a.checkUnedited(program, enclosingBlock(a.Schema, path))
	if err != nil {
		return err
	}
	return a.checkEdit(stored, path)
}

// report keeps one note for each path and cause.
func (a *auditor) report(notes ...note.Note) {
	for _, n := range notes {
		if !slices.ContainsFunc(a.Notes, func(known note.Note) bool { return known.Path == n.Path && known.Cause == n.Cause }) {
			a.Notes = append(a.Notes, n)
		}
	}
}
