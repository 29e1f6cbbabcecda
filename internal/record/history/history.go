// Package history finds out what wrote a stack's recorded inputs, and what they were before a refresh overwrote them.
package history

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Backend is where a stack's history is read from.
type Backend interface {
	// entries yields the operations, newest first.
	entries(ctx context.Context) iter.Seq2[entry, error]
	checkpoint(ctx context.Context, e entry) (State, error)
	current(ctx context.Context) (State, error)
}

// Run is the run that is being explained.
type Run struct {
	Start time.Time
	// Deployments counts the updates and destroys from this run on, its own included. Each has an entry.
	Deployments int
}

// entry is one operation, as `pulumi stack history --json` has it.
type entry struct {
	Version      int
	Kind, Result string
	StartTime    time.Time
	Environment  map[string]string
	// file is where a file:// backend has it.
	file string
}

// The kinds of entry that matter.
const (
	update         = "update"
	destroy        = "destroy"
	refresh        = "refresh"
	resourceImport = "resource-import"
	stackImport    = "import"
)

func (e entry) hasFlag(name string) bool {
	value := e.Environment["pulumi.flag."+name]
	return value != "" && value != "false"
}

// isWholeUp reports whether the operation recorded the program's inputs for every resource.
func (e entry) isWholeUp() bool {
	return e.Kind == update && e.Result == "succeeded" && !slices.ContainsFunc([]string{"target", "target-replace", "exclude"}, e.hasFlag)
}

func (e entry) refreshes() bool {
	// A whole up overwrites what its refresh recorded.
	leavesRefresh := e.hasFlag("refresh") && !e.isWholeUp()
	return e.Kind == refresh || leavesRefresh
}

func (e entry) overwrites() bool { return e.refreshes() || e.Kind == resourceImport }

var errDoesNotTell = errors.New("the history does not tell what the last up recorded")

// Read returns what the history before a run says of each resource, which is nil where it does not tell.
func Read(ctx context.Context, backend Backend, run Run) (func(urn string) *evidence.History, error) {
	entries, err := sinceLastWholeUp(ctx, backend, run)
	if err != nil {
		return nil, err
	}
	since := len(entries)
	for since > 0 && !entries[since-1].overwrites() {
		since--
	}
	// An up that reached only some resources leaves it open which of them the refresh wrote last.
	if len(entries) == 0 || slices.ContainsFunc(entries, is(stackImport)) || slices.ContainsFunc(entries[:since], is(update)) {
		return nil, errDoesNotTell
	}
	newest := func(kind string) func() (State, error) {
		return sync.OnceValues(func() (State, error) {
			if i := slices.IndexFunc(entries, is(kind)); i >= 0 {
				return backend.checkpoint(ctx, entries[i])
			}
			return nil, nil
		})
	}
	p := past{
		lastUp: newest(update), lastImport: newest(resourceImport), known: map[string]*evidence.History{},
		overwritten: since > 0, refreshed: slices.ContainsFunc(entries, entry.refreshes),
	}
	if local, isLocal := backend.(folder); isLocal {
		p.isEdited = local.editsAfter(ctx, entries[0])
	}
	return p.of, nil
}

func is(kind string) func(entry) bool { return func(e entry) bool { return e.Kind == kind } }

// past is the operations since the last whole up. Their checkpoints are read when they are first needed.
type past struct {
	lastUp, lastImport     func() (State, error)
	overwritten, refreshed bool
	// isEdited reports whether a resource's state was changed by hand. It is nil where that cannot be seen.
	isEdited func(urn string) bool
	known    map[string]*evidence.History
}

func (p past) of(urn string) *evidence.History {
	history, known := p.known[urn]
	if !known {
		history = p.lookUp(urn)
		p.known[urn] = history
	}
	return history
}

func (p past) lookUp(urn string) *evidence.History {
	if p.isEdited != nil && p.isEdited(urn) {
		return nil
	}
	ignored := sync.OnceValue(func() *evidence.PathSet {
		if up, err := p.lastUp(); err == nil {
			return evidence.ParsePatterns(up[urn].IgnoreChanges)
		}
		return nil
	})
	history := &evidence.History{MayHaveLeft: func(path evidence.Path) bool { return ignored() == nil || ignored().Touches(path) }}
	if !p.overwritten {
		return history
	}
	up, upErr := p.lastUp()
	imported, importErr := p.lastImport()
	if upErr != nil || importErr != nil {
		return nil
	}
	deployed, isDeployed := up[urn]
	asImported, isImported := imported[urn]
	isSameAsDeployed := isDeployed && asImported.isCreatedWith(deployed)
	switch {
	case isImported && !isSameAsDeployed:
		return &evidence.History{Imported: true}
	case !isDeployed:
		return nil
	case p.refreshed:
		deployed.fill(history)
	}
	return history
}

// sinceLastWholeUp returns the entries before the run, newest first, back to and with that up.
func sinceLastWholeUp(ctx context.Context, backend Backend, run Run) (entries []entry, err error) {
	// Times are in whole seconds, and perhaps by a server's clock, so they alone cannot tell the run's own entry.
	later := run.Deployments
	for e, err := range backend.entries(ctx) {
		if err != nil {
			return nil, err
		}
		if later > 0 || e.StartTime.After(run.Start) {
			if e.Kind == update || e.Kind == destroy {
				later--
			}
			continue
		}
		entries = append(entries, e)
		if e.isWholeUp() {
			break
		}
	}
	return entries, nil
}
