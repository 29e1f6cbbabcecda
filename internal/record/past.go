package record

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/pulumi/project"
	"github.com/diffexplain/diffexplain/internal/record/history"
)

// Past says where the stacks' histories and states are. Only `run` can read them.
type Past struct {
	// Backend returns nil for a stack whose history cannot be reached.
	Backend func(Site) history.Backend
	// IsOneCommand says that the log is of a single Pulumi command that began at Start, and not of a script's several.
	IsOneCommand bool
	Start        time.Time
	// Waiting is told of a read that may take long, until done is called.
	Waiting func() (done func())
}

// Site is where an operation took place. Organization and Root are empty if no program ran.
type Site struct {
	urns.Stack
	Organization, Root string
}

// operationPast is what came before an operation. Reading it may start Pulumi, so each part is read only when it is
// first needed. All are nil without a [Past].
type operationPast struct {
	state   func() history.State
	history func() func(urn string) *evidence.History
	commit  func() string
}

// State returns the state that the operation started from, or nil if that cannot be had.
func (o *Operation) State() history.State {
	if o == nil || o.past.state == nil {
		return nil
	}
	return o.past.state()
}

// History returns what the stack's history says of a resource before the operation, or nil if it does not tell.
// A preview that has been carried out has none, as its findings give way to the update's.
func (o *Operation) History(urn string) *evidence.History {
	if o == nil || o.past.history == nil || o.Update() != nil {
		return nil
	}
	if historyOf := o.past.history(); historyOf != nil {
		return historyOf(urn)
	}
	return nil
}

// CleanCommit returns the commit that the program's files are at, or "" if any differs from it or that is not known.
func (o *Operation) CleanCommit() string {
	if o.past.commit == nil {
		return ""
	}
	return o.past.commit()
}

// UsePast lets each operation read its history and state, and works out the steps of those that lack events. Call it
// after [Record.End].
func (r *Record) UsePast(ctx context.Context, past Past) {
	r.isLive = true
	for _, o := range r.Operations() {
		o.past = r.pastOf(ctx, o, past)
		if o.lacksEvents() && o.State() != nil {
			r.reconstructSteps(o)
		}
	}
}

func (r *Record) pastOf(ctx context.Context, o *Operation, past Past) operationPast {
	site := Site{o.Stack, o.Program.GetOrganization(), r.Providers.FoldersOf(o.Stack.Project).Root}
	backend := sync.OnceValue(func() history.Backend { return past.Backend(site) })
	place := func() history.Run {
		place := o.placeInHistory(past)
		place.AlwaysRefreshes = site.Root != "" && project.Above(site.Root).AlwaysRefreshes()
		return place
	}
	state := sync.OnceValue(func() history.State {
		if backend() == nil {
			return nil
		}
		defer past.Waiting()()
		state, err := history.StateBefore(ctx, backend(), place())
		if err != nil {
			return nil
		}
		// A script may have given Pulumi another backend than ours, with a stack of the same name.
		if !past.IsOneCommand && !r.startsFrom(o, state) {
			return nil
		}
		return state
	})
	historyOf := sync.OnceValue(func() func(string) *evidence.History {
		isRightBackend := past.IsOneCommand || state() != nil
		if backend() == nil || !isRightBackend {
			return nil
		}
		defer past.Waiting()()
		historyOf, _ := history.Read(ctx, backend(), place()) // Without it the notes say what is open.
		return historyOf
	})
	commit := sync.OnceValue(func() string {
		if site.Root == "" {
			return ""
		}
		return project.CleanCommit(ctx, site.Root)
	})
	return operationPast{state: state, history: historyOf, commit: commit}
}

func (o *Operation) placeInHistory(past Past) history.Run {
	place := history.Run{Start: cmp.Or(o.start, past.Start)}
	for _, each := range slices.Concat([]*Operation{o}, o.later) {
		if each.Deploys && !each.isRefresh() {
			place.Deployments++
		}
	}
	return place
}

// startsFrom reports whether a state has each resource that the operation diffed. Two stacks may have the same
// resources, but the engine gives each provider a random ID: of those that state records, one must be the operation's.
func (r *Record) startsFrom(o *Operation, state history.State) bool {
	var recordsAny, sharesAny bool
	for urn, ids := range r.Providers.ids {
		if recorded, has := state[urn]; has && !slices.Contains(ids, "") {
			recordsAny = true
			sharesAny = sharesAny || slices.Contains(ids, string(recorded.ID))
		}
	}
	undeclared := undeclaredIn(o, state)
	for _, d := range o.declarations {
		mustBeInState := d.Diff != nil && d.Request.GetImportId() == "" && !urns.IsProvider(d.URN)
		isInState := string(state[d.URN].ID) == d.ID || undeclared[identity{token: urns.Type(d.URN), id: d.ID}] != nil
		if mustBeInState && !isInState {
			return false
		}
	}
	return sharesAny || !recordsAny
}
