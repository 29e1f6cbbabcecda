// Package history finds out what wrote a stack's recorded inputs, and what they were before a refresh overwrote them.
package history

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"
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
	// AlwaysRefreshes is the project's option refresh, which no entry shows.
	AlwaysRefreshes bool
}

// entry is one operation, as `pulumi stack history --json` has it.
type entry struct {
	Version      int
	Kind, Result string
	StartTime    time.Time
	Environment  map[string]string
	Config       map[string]json.RawMessage
	// file is where a file:// backend has it.
	file string
	// mayRefresh is set on an update of a project that asks for a refresh.
	mayRefresh bool
}

// The kinds of entry that matter.
const (
	update         = "update"
	destroy        = "destroy"
	refresh        = "refresh"
	resourceImport = "resource-import"
	stackImport    = "import"
)

// hasFlag also looks for the flag's variable, which an entry lists apart.
func (e entry) hasFlag(name string) bool {
	variable := "PULUMI_OPTION_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	value := cmp.Or(e.Environment["pulumi.flag."+name], e.Environment["pulumi.env."+variable])
	return value != "" && value != "false"
}

// isWholeUp reports whether the operation recorded the program's inputs for every resource.
func (e entry) isWholeUp() bool {
	return e.Kind == update && e.Result == "succeeded" && !slices.ContainsFunc([]string{"target", "target-replace", "exclude"}, e.hasFlag)
}

func (e entry) refreshes() bool {
	// A whole up overwrites what its refresh recorded.
	leavesRefresh := (e.hasFlag("refresh") || e.mayRefresh) && !e.isWholeUp()
	return e.Kind == refresh || leavesRefresh
}

func (e entry) overwrites() bool { return e.refreshes() || e.Kind == resourceImport }

var errDoesNotTell = errors.New("the history does not show what the last update recorded")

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
	if len(entries) == 0 || slices.ContainsFunc(entries, is(stackImport)) {
		return nil, errDoesNotTell
	}
	up, imported := slices.IndexFunc(entries, is(update)), slices.IndexFunc(entries, is(resourceImport))
	checkpoint := func(i int) func() (State, error) {
		return sync.OnceValues(func() (State, error) {
			if i < 0 {
				return nil, nil
			}
			return backend.checkpoint(ctx, entries[i])
		})
	}
	p := past{
		lastUp: checkpoint(up), lastImport: checkpoint(imported), known: map[string]*evidence.History{}, start: run.Start,
		isImportLater: up < 0 || imported < up, overwritten: since > 0, refreshed: slices.ContainsFunc(entries, entry.refreshes), isMixed: slices.ContainsFunc(entries[:since], is(update)),
	}
	if up >= 0 {
		p.up = entries[up]
		p.earlierUps = sync.OnceValue(func() []func() (State, error) { return earlierUps(ctx, backend, p.up) })
	}
	if local, isLocal := backend.(folder); isLocal {
		p.isEdited = local.editsAfter(ctx, entries[0])
	}
	return p.of, nil
}

func is(kind string) func(entry) bool { return func(e entry) bool { return e.Kind == kind } }

// past is the operations since the last whole up. Their checkpoints are read when they are first needed.
type past struct {
	lastUp, lastImport                    func() (State, error)
	overwritten, refreshed, isImportLater bool
	// isMixed is set when an up that reached only some resources followed a refresh. Which of the two wrote a resource last is open.
	isMixed bool
	// up is the last up, if there was one, and start is when this run began.
	up         entry
	earlierUps func() []func() (State, error)
	start      time.Time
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
	if p.up.isWholeUp() {
		history.Age, history.WasChanged, history.EarlierInputs = p.start.Sub(p.up.StartTime), func() bool { return p.wasChanged(urn) }, p.earlierInputs(urn)
		history.Commit, history.Config = p.up.cleanCommit(), p.up.plainConfig()
	}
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
	case isImported && p.isImportLater && !isSameAsDeployed:
		return &evidence.History{Imported: true}
	case !isDeployed || p.isMixed:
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
		e.mayRefresh = run.AlwaysRefreshes && e.Kind == update
		entries = append(entries, e)
		if e.isWholeUp() {
			break
		}
	}
	return entries, nil
}
