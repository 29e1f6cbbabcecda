// Package record holds what Pulumi did in one run of the command, in Pulumi's own types. It knows no causes.
//
// It is read from the gRPC log, the event log and the stack's state:
//
//	Record
//	├─ Operation         a preview, an update, a refresh or a destroy of one stack
//	│  └─ Declaration    a resource as that operation's program declared it
//	├─ Resource          one URN over all operations: its Calls, Declarations and Steps, and whether it comes or goes
//	└─ Providers         each Instance of a provider, and how to start it again
//
// Inputs and outputs are most of a log. They are kept as text, each distinct one once, in one store with one limit.
package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Record is all that is known of one run of the command. Give it the log with [Record.Add], then the events, and then
// call [Record.End].
type Record struct {
	Summary
	// Calls are those to providers, in the order in which they ended.
	Calls     []*Call
	Providers *Providers
	// Names tells resources with one name apart.
	Names urns.Directory

	resources   map[string]*Resource
	operations  map[urns.Stack][]*Operation
	store       store
	secrets     markedSecrets
	invocations []Invocation
	// isLive is set for a run that the command has made itself, and not read from a saved log.
	isLive bool

	// The rest is needed only while reading.

	// entry is the number of the latest entry, and firstEntry that of the first that Pulumi itself wrote.
	entry, firstEntry int
	// lastProgramEnd is the number of the entry in which a program last ended.
	lastProgramEnd int
	open           openCalls
	transforms     transforms
	// stepping is the operation of the last step that was read.
	stepping *Operation
}

// Summary is what is true of the run as a whole.
type Summary struct {
	// Entries counts the log's entries, and CallEntries those about a provider.
	Entries, CallEntries int
	// Events counts the events, and Registrations the entries in which a program declares a resource.
	Events, Registrations int
	// Failed is set when the program or the engine reported an error.
	Failed bool
	// EventsEnded is set when the last operation in the events has its closing event.
	EventsEnded bool
	// HasUnknownOutputs is set when a preview changes any resource.
	HasUnknownOutputs bool
	// Unfinished is set when the log ends while a call or the program is under way.
	Unfinished bool
}

// New returns an empty record.
func New() *Record {
	return &Record{
		Providers: newProviders(), resources: map[string]*Resource{}, operations: map[urns.Stack][]*Operation{},
		store: newStore(), transforms: newTransforms(),
	}
}

// Add reads the log's next entry. If that ends a call to a provider, it returns the call.
func (r *Record) Add(entry *grpclog.Entry) (call *Call, err error) {
	r.entry++
	r.Entries++
	r.firstEntry = cmp.Or(r.firstEntry, r.entry)
	r.secrets.read(entry, &r.store)

	if _, isProviders := entry.ProviderRPC(); isProviders {
		call, err = r.readCall(entry)
		return call, cmp.Or(err, r.store.err())
	}
	switch entry.Method {
	case pulumirpc.LanguageRuntime_Run_FullMethodName:
		r.open.countEngines(entry)
		err = r.readProgramRun(entry)
	case pulumirpc.ResourceMonitor_RegisterResource_FullMethodName:
		r.open.countEngines(entry)
		err = r.readRegistration(entry)
	case pulumirpc.ResourceMonitor_ReadResource_FullMethodName:
		r.readLookup(entry)
	case pulumirpc.ResourceMonitor_Invoke_FullMethodName:
		r.readInvocation(entry)
	case pulumirpc.Analyzer_Remediate_FullMethodName:
		r.readRemediations(entry)
	case pulumirpc.ResourceMonitor_RegisterStackTransform_FullMethodName:
		r.transforms.readStackTransform(entry)
	case pulumirpc.Callbacks_Invoke_FullMethodName:
		r.transforms.readCallback(entry)
	}
	return nil, cmp.Or(err, r.store.err())
}

// AddWrap notes a line in which a provider's wrap says that it explains a resource. It returns the line's number among the entries.
func (r *Record) AddWrap(urn, providerVersion string) (entry int) {
	r.entry++
	r.resource(urn).IsWrapped = true
	r.Providers.versions[urns.Package(urn)] = providerVersion
	return r.entry
}

// Abandon is for a log that cannot be read to its end. The rest may well answer the calls that are open, so they are forgotten.
func (r *Record) Abandon() { r.open = openCalls{} }

// End adds the calls that were never answered. Call it once, when the log and the events are read.
func (r *Record) End() {
	// An older CLI marks no entry as a start, and logs a call that has nothing to say without a response.
	isOver := func(start startEntry) bool { return start.Progress == "" && start.number < r.lastProgramEnd }
	unanswered := slices.DeleteFunc(r.open.unanswered(), isOver)
	r.Unfinished = len(unanswered)+r.open.engines > 0
	for _, start := range unanswered {
		call, err := r.newCall(start.Entry, start.number)
		if err != nil {
			r.Failed = true
			continue
		}
		r.keep(call)
	}
}

// Resource returns what is known of a resource, which may be nothing.
func (r *Record) Resource(urn string) *Resource {
	return cmp.Or(r.resources[urn], &Resource{URN: urn})
}

// resource is [Record.Resource] for adding to it.
func (r *Record) resource(urn string) *Resource {
	if r.resources[urn] == nil {
		r.resources[urn] = &Resource{URN: urn}
	}
	return r.resources[urn]
}

// Resources returns every resource, sorted by URN. The calls that are about no resource are under the empty URN.
func (r *Record) Resources() []*Resource {
	return slices.SortedFunc(maps.Values(r.resources), func(x, y *Resource) int { return strings.Compare(x.URN, y.URN) })
}
