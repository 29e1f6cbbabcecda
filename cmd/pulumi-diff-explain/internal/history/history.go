// Package history finds out what wrote a stack's recorded inputs, and what they were before a refresh overwrote them.
package history

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

const (
	// timeout bounds all the commands together. Each usually takes half a second.
	timeout  = 20 * time.Second
	pageSize = 50
)

// Run is the run that is being explained.
type Run struct {
	Start time.Time
	// Deployed is set when it was more than a preview, and so has an entry of its own.
	Deployed bool
}

// entry is one operation, as `pulumi stack history --json` has it.
type entry struct {
	Version      int
	Kind, Result string
	StartTime    time.Time
	Environment  map[string]string
	// position counts from the newest.
	position int
}

// The kinds of entry that matter.
const (
	update         = "update"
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

func (e entry) refreshes() bool { return e.Kind == refresh || e.hasFlag("refresh") && !e.isWholeUp() }

func (e entry) overwrites() bool { return e.refreshes() || e.Kind == resourceImport }

var errDoesNotTell = errors.New("the history does not tell what the last up recorded")

// Read returns what the history before a run says of each resource, which is nil where it does not tell.
func Read(ctx context.Context, cli CLI, run Run) (func(urn string) *evidence.History, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	entries, err := sinceLastWholeUp(ctx, cli, run)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 || slices.ContainsFunc(entries, func(e entry) bool { return e.Kind == stackImport }) {
		return nil, errDoesNotTell
	}
	since := len(entries)
	for since > 0 && !entries[since-1].overwrites() {
		since--
	}
	if since == 0 {
		return func(string) *evidence.History { return &evidence.History{} }, nil
	}
	isUpdate := func(e entry) bool { return e.Kind == update }
	// An up that reached only some resources leaves it open which of them the refresh wrote last.
	if slices.ContainsFunc(entries[:since], isUpdate) {
		return nil, errDoesNotTell
	}
	var last checkpoint
	if i := slices.IndexFunc(entries, isUpdate); i >= 0 {
		if last, err = readCheckpoint(ctx, cli, entries[i]); err != nil {
			return nil, err
		}
	}
	refreshed := slices.ContainsFunc(entries, entry.refreshes)
	imported := slices.ContainsFunc(entries, func(e entry) bool { return e.Kind == resourceImport })
	return func(urn string) *evidence.History {
		switch resource, known := last[urn]; {
		case known && refreshed:
			return resource.history()
		case known:
			return &evidence.History{}
		case imported:
			return &evidence.History{Imported: true}
		default:
			return nil
		}
	}, nil
}

// sinceLastWholeUp returns the entries before the run, newest first, back to and with that up.
func sinceLastWholeUp(ctx context.Context, cli CLI, run Run) (entries []entry, err error) {
	for page := 1; ; page++ {
		var listed []entry
		if err := cli.json(ctx, &listed, "stack", "history", "--json", "--page-size", strconv.Itoa(pageSize), "--page", strconv.Itoa(page)); err != nil {
			return nil, err
		}
		for i, e := range listed {
			// Times are in whole seconds, and perhaps by a server's clock, so they alone cannot tell the run's own entry.
			e.position = (page-1)*pageSize + i
			if isOwn := e.position == 0 && run.Deployed; isOwn || e.StartTime.After(run.Start) {
				continue
			}
			if entries = append(entries, e); e.isWholeUp() {
				return entries, nil
			}
		}
		if len(listed) < pageSize {
			return entries, nil
		}
	}
}
