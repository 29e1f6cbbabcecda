package record

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Operation is one preview, update, refresh or destroy of a stack. `pulumi up` makes two: its preview, and the update.
// No log names the operation or its flags, so its kind is told from what it did.
type Operation struct {
	Stack urns.Stack
	// Program is the request with which the engine ran the program, or nil if the log has none.
	Program *pulumirpc.RunRequest
	// Deploys is set if it is more than a preview.
	Deploys bool
	// Succeeded is set when its program has ended without an error.
	Succeeded bool
	// HeedsProtect is set once the engine has refused to delete a protected resource, which shows that it was not told to ignore that.
	HeedsProtect bool
	// EventsEnded is set when its closing event has been read.
	EventsEnded bool
	// MayDelete has the resources in state that its program does not declare, if it has targets and no events.
	// Whether those take them in cannot be seen.
	MayDelete []string

	declarations map[string]*Declaration
	// later has the operations on the same stack that follow it.
	later []*Operation
	// firstEntry is the number of its first entry. start is zero where the log has no times.
	firstEntry int
	start      time.Time
	ended      bool
	// checks, reads and deletes are set once it has done so to a resource that its program declares.
	checks, reads, deletes bool
	// isFollowed is set once a provider of the stack has been configured after its program ended.
	isFollowed bool
	// overlaps is set when another stack's program ran at the same time.
	overlaps bool
	// hasSteps is set once events or state have given its steps, and isReconstructed if that was state.
	hasSteps, isReconstructed bool

	past operationPast
}

// IsUpdate is true of an update and its preview. It is false for a refresh or a destroy that runs the program, which
// checks no resource. Nor may an update with targets, but that reads and deletes none either.
func (o *Operation) IsUpdate() bool { return o.Program != nil && !o.isRefresh() && !o.isDestroy() }

func (o *Operation) isRefresh() bool { return !o.checks && o.reads && !o.deletes }

func (o *Operation) isDestroy() bool { return !o.checks && o.deletes }

// Update returns the operation that has carried out a preview, or nil.
func (o *Operation) Update() *Operation {
	if o.Deploys {
		return nil
	}
	for _, next := range o.later {
		// A refresh or a destroy may run the program too, and leaves undone what the preview of an update found.
		isOfSameKind := next.IsUpdate() || !o.checks
		if next.Deploys && next.Program != nil && isOfSameKind {
			return next
		}
	}
	return nil
}

// Declaration returns nil for a resource that the operation did not reach.
func (o *Operation) Declaration(urn string) *Declaration { return o.declarations[urn] }

// HasDeclarations reports whether the operation reached any resource.
func (o *Operation) HasDeclarations() bool { return len(o.declarations) > 0 }

// Declarations returns the resources that the program declared, in the order in which their registrations ended.
func (o *Operation) Declarations() []*Declaration {
	declared := slices.DeleteFunc(slices.Collect(maps.Values(o.declarations)), func(d *Declaration) bool { return !d.IsRegistered() })
	slices.SortFunc(declared, func(x, y *Declaration) int { return x.Entry - y.Entry })
	return declared
}

// Operations returns those of all stacks, in the order in which they began.
func (r *Record) Operations() []*Operation {
	all := slices.Concat(slices.Collect(maps.Values(r.operations))...)
	slices.SortStableFunc(all, func(x, y *Operation) int {
		return cmp.Or(x.firstEntry-y.firstEntry, cmp.Compare(x.Stack.Project, y.Stack.Project), cmp.Compare(x.Stack.Name, y.Stack.Name))
	})
	return all
}

// lastOperationWith returns a stack's last operation that passes a test, or nil.
func (r *Record) lastOperationWith(stack urns.Stack, passes func(*Operation) bool) *Operation {
	for _, o := range slices.Backward(r.operations[stack]) {
		if passes(o) {
			return o
		}
	}
	return nil
}

// LastOperation returns nil for a stack that has none.
func (r *Record) LastOperation(stack urns.Stack) *Operation {
	return r.lastOperationWith(stack, func(*Operation) bool { return true })
}

// OperationAt returns the operation that an entry about a resource is part of, or nil. For entry 0 it is the last to
// reach the resource.
func (r *Record) OperationAt(urn string, entry int) *Operation {
	return r.lastOperationWith(urns.StackOf(urn), func(o *Operation) bool {
		if entry == 0 {
			return o.declarations[urn] != nil
		}
		return o.firstEntry <= entry
	})
}

// Before returns the operation on the same stack that came just before another, or nil.
func (r *Record) Before(o *Operation) *Operation {
	return r.lastOperationWith(o.Stack, func(earlier *Operation) bool { return len(earlier.later) > 0 && earlier.later[0] == o })
}

// operationDuring returns the operation that was under way at a time, or nil. The zero time is after them all.
func (r *Record) operationDuring(stack urns.Stack, moment time.Time) *Operation {
	return r.lastOperationWith(stack, func(o *Operation) bool {
		return moment.IsZero() || !o.start.After(moment) || o == r.operations[stack][0]
	})
}

func (r *Record) beginOperation(stack urns.Stack) *Operation {
	o := &Operation{Stack: stack, firstEntry: r.entry, declarations: map[string]*Declaration{}}
	if r.operations[stack] == nil {
		o.firstEntry = r.firstEntry
	}
	for _, earlier := range r.operations[stack] {
		earlier.later = append(earlier.later, o)
	}
	r.operations[stack] = append(r.operations[stack], o)
	return o
}

// openOperation returns the one that the program's next resource belongs to. An older CLI logs Run only when it has ended.
func (r *Record) openOperation(stack urns.Stack) *Operation {
	if o := r.LastOperation(stack); o != nil && !o.ended {
		return o
	}
	return r.beginOperation(stack)
}

func (r *Record) readProgramRun(entry *grpclog.Entry) error {
	request, response := &pulumirpc.RunRequest{}, &pulumirpc.RunResponse{}
	_, requestErr := r.store.decode(entry.Request, request)
	_, responseErr := r.store.decode(entry.Response, response)
	if requestErr != nil || responseErr != nil {
		return errors.New("this Run call is not one that Pulumi writes")
	}
	r.Providers.noteFolders(request.GetProject(), Folders{Root: request.GetInfo().GetRootDirectory(), Program: request.GetPwd()})

	stack := urns.Stack{Project: request.GetProject(), Name: request.GetStack()}
	o := r.openOperation(stack)
	isUnderWay := o.Program != nil || o.Deploys
	if entry.Started() && isUnderWay {
		o = r.beginOperation(stack)
	}
	o.Program = request
	o.Deploys = !request.GetDryRun()
	o.start = entry.StartTime()
	o.ended = !entry.Started()
	if o.ended {
		r.lastProgramEnd = r.entry
	}

	failed := len(entry.Errors) > 0 || response.GetError() != "" || response.GetBail()
	o.Succeeded = o.ended && !failed
	r.Failed = r.Failed || failed
	for other := range r.operations {
		if open := r.LastOperation(other); open != o && open.Program != nil && !open.ended {
			open.overlaps, o.overlaps = true, true
		}
	}
	return nil
}

// noteConfigure marks the operations that have ended, as each one configures its providers before it deletes anything.
// An older CLI does not name the provider, and so not the stack.
func (r *Record) noteConfigure(provider string) {
	for stack := range r.operations {
		mayBeOfStack := provider == "" || urns.StackOf(provider) == stack
		if o := r.LastOperation(stack); o.ended && mayBeOfStack {
			o.isFollowed = true
		}
	}
}

// LacksRefresh reports whether a program's resources were compared with state in a stack of which none was refreshed.
func (r *Record) LacksRefresh() bool {
	isRefreshed := map[urns.Stack]bool{}
	for urn, resource := range r.resources {
		if resource.IsRefreshed {
			isRefreshed[urns.StackOf(urn)] = true
		}
	}
	wasCompared := func(d *Declaration) bool { return d.Diff != nil && !urns.IsProvider(d.URN) }
	return slices.ContainsFunc(r.Operations(), func(o *Operation) bool {
		return !isRefreshed[o.Stack] && slices.ContainsFunc(o.Declarations(), wasCompared)
	})
}
