// Package analysis explains a recorded run: it replays the providers' calls to [explain], and adds the causes
// that only the engine's side of the log shows.
package analysis

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
	"github.com/diffexplain/diffexplain/internal/record/history"
)

// Options configures an [Analysis].
type Options struct {
	// Standing asks also for standing notes.
	Standing bool
	// Schema returns the schema for a type token, or nil. It may itself be nil.
	Schema Schemas
	// Live says that the log is still being written, and cannot be read twice. The entries that
	// [Analysis.Reexplain] needs are then kept.
	Live bool
	// Expect, unless it is nil, is told of a provider that [Analysis.Reexplain] will need as soon as that is plain.
	Expect func(Launch)
	// IsOneCommand says that the log is of a single Pulumi command that began at Start, and not of a script's several.
	IsOneCommand bool
	Start        time.Time
	// Backend returns where a stack's history is, or nil. It is needed only with Live.
	Backend func(Site) history.Backend
	// Folder is where the command runs. A source position is shown only if it is below that or the project.
	Folder string
	// Compares keeps what [Analysis.Compare] needs, Traces what [Analysis.Traces] does, and Values puts values on the notes.
	Compares, Traces, Values bool
	// ShowsKeys prints the map keys of an excerpt, which does not show whether they are secret.
	ShowsKeys bool
}

// Analysis gathers the notes of one log.
type Analysis struct {
	options Options
	// Seen is what the log and the events have shown besides notes.
	Seen Seen

	// trials holds the notes on what another version would do.
	lines, trials []*report.Line
	// entries counts those that are read, and current is the number of the one in hand, or 0.
	entries, current int
	// firstCall is the number of the first entry that is no report line.
	firstCall int

	resources map[string]*resource
	marks     map[string]*secrets.Marks
	// providers is by package, and versions by plugin.
	providers map[string]*provider
	versions  map[string]string
	// wrapped holds the resources whose provider explains them itself.
	wrapped   map[string]bool
	instances instances
	past      past
	runs      runs
	// stepping is the run of the last event that was read.
	stepping     *run
	passageBytes int
	transforms   transforms
	authorship   authorship
	search       evidence.Search
	allowance    evidence.Allowance
	directory    urns.Directory
	turnover     turnover
	siblings     siblings
	// unknownOutputs has the resources that a preview changes.
	unknownOutputs map[string]bool
	// refreshed has the resources that were read from the cloud, other than by a lookup or an import.
	refreshed map[string]bool
	waiting   waiting
	calls     openCalls
	tape      *tape
	timeline  *timeline
	values    values
	bags      grpclog.Bags
	copies    copies
}

// Seen is what a run did that no note tells.
type Seen struct {
	// Entries counts the log's entries, Calls those that are a provider's, and Reported the report lines.
	Entries, Calls, Reported int
	// Events counts the events, and Registrations the resources that a program declared.
	Events, Registrations int
	// Failed is set when the program or the engine reported an error.
	Failed bool
	// EventsEnded is set when the last operation in the events has its closing event.
	EventsEnded bool
	// UnreadSecrets is set when values are hidden because state has secrets whose text is in no call.
	UnreadSecrets bool
	// Unfinished is set when the log ends while a call or the program is under way.
	Unfinished bool
	// CutInDoubt is set when a path is shorter than it might have been with events.
	CutInDoubt bool
	// Shared counts the standing notes on what another resource sets, which are left out.
	Shared int
}

// resource is what the engine's side says about a resource that has something to explain.
type resource struct {
	hasNotes, created, refreshed bool
	// deleted is set once the resource is gone, and deletedFirst when that comes before its replacement is made.
	deleted, deletedFirst bool
	createdID             string
	// formerURN is the one that it had before it was renamed.
	formerURN string
	// wantsSchema is set when a schema could add to its notes, and questionable when an experiment could.
	wantsSchema, questionable bool
	// hasKeys is set when a note's path goes below a top-level property.
	hasKeys bool
	// hasMarks is set once its recorded state has been seen, and with that the state's secrets.
	hasMarks bool
	// read is the Read of a refresh, which has in plain text the keys that events mask.
	read             *grpclog.Entry
	replaceOnChanges *evidence.PathSet
	// answer is the last Diff's, and firstAnswer that of a refresh's own.
	answer, firstAnswer string
	step                *step
}

// New returns an analysis that has read nothing.
func New(options Options) *Analysis {
	a := &Analysis{
		options: options, runs: runs{}, copies: newCopies(), unknownOutputs: map[string]bool{}, refreshed: map[string]bool{},
		turnover:  turnover{created: map[string]*passing{}, deleted: map[string]*passing{}, outdated: map[string]bool{}},
		resources: map[string]*resource{}, marks: map[string]*secrets.Marks{},
		providers: map[string]*provider{}, versions: map[string]string{}, wrapped: map[string]bool{},
		transforms: transforms{map[string]bool{}, map[transformed]*pulumirpc.TransformResponse{}},
		past:       past{asked: map[string]bool{}}, instances: newInstances(options.Live),
		values: values{
			sightings: map[*report.Line]sighting{}, wrapped: map[string][]*report.Line{}, masked: map[string]masked{},
			hidden: map[string]*evidence.PathSet{}, withSecrets: map[string]bool{},
		},
	}
	if options.Live || options.Values {
		a.tape = newTape()
	}
	if options.Traces {
		a.timeline = &timeline{calls: map[int]*timedCall{}, wrapped: map[string]bool{}}
	}
	return a
}

func (a *Analysis) resource(urn string) *resource {
	if a.resources[urn] == nil {
		a.resources[urn] = &resource{}
	}
	return a.resources[urn]
}

// hold keeps all that the log and the events will say of a resource.
func (a *Analysis) hold(urn string) *resource {
	a.tape.hold(urn)
	return a.resource(urn)
}

// schemasFor returns nil if the resource's provider has given none.
func (a *Analysis) schemasFor(urn string) Schemas {
	if a.options.Schema != nil {
		return a.options.Schema
	}
	if own := a.instances.serving(urn); own != nil {
		return own.schemas
	}
	return nil
}

func (a *Analysis) schemaOf(urn string) *evidence.Schema {
	if schemas := a.schemasFor(urn); schemas != nil {
		return schemas(urns.Type(urn))
	}
	return nil
}

func linesByURN(lines []*report.Line) map[string][]*report.Line {
	byURN := map[string][]*report.Line{}
	for _, line := range lines {
		byURN[line.URN] = append(byURN[line.URN], line)
	}
	return byURN
}

func (a *Analysis) add(line *report.Line) {
	if a.options.Standing || !line.Standing {
		a.keep(line)
	}
}

func (a *Analysis) keep(line *report.Line) {
	a.copies.shareIn(&line.Note)
	a.lines = append(a.lines, line)
	line.Entry = cmp.Or(line.Entry, a.current)
	r := a.hold(line.URN)
	r.hasNotes = true
	r.refreshed = r.refreshed || line.Operation == explain.OperationRefresh
	r.hasKeys = r.hasKeys || isNested(line.Path)
	a.siblings.wanted = a.siblings.wanted || mayBeShared(line)
	a.instances.watch = a.instances.watch || line.RPC == "DiffConfig"
	// A mapping adds nothing to a call that was cut short, and a provider that has just died is best left alone.
	cutShort := line.Cause == explain.Unexplained && line.Effect == explain.EffectError && line.Detail != "failed"
	r.wantsSchema = r.wantsSchema || !cutShort
	if r.questionable || line.RPC != "Diff" || line.Operation == explain.OperationRefresh || line.Effect == explain.EffectError {
		return
	}
	r.questionable = true
	if a.options.Expect != nil && a.wantsProvider(line.URN) {
		if own := a.instances.serving(line.URN); own != nil {
			a.options.Expect(a.instances.describe(own).Launch)
		}
	}
}

// ReadLog reads a gRPC log or a report. After an error the notes up to that place are kept.
func (a *Analysis) ReadLog(ctx context.Context, input io.Reader) error {
	for entry, err := range grpclog.Entries(input) {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = a.read(ctx, entry)
		}
		if err != nil {
			a.values.partial = true
			// The rest of the log may well answer the calls that are open.
			if !errors.Is(err, grpclog.ErrCutOff) {
				a.calls.forget()
			}
			return err
		}
	}
	return nil
}

func (a *Analysis) read(ctx context.Context, entry *grpclog.Entry) (err error) {
	defer func() {
		if recover() != nil {
			err = grpclog.ErrInternal
		}
		a.current = 0
		if err != nil {
			err = &grpclog.Error{Line: entry.StartLine, Cause: err}
		}
	}()
	a.entries++
	a.current, entry.Number = a.entries, a.entries
	if entry.Method == "" && entry.Line != nil && (entry.Version != 0 || entry.Cause != "") {
		return a.readReportLine(entry.Line)
	}
	a.firstCall = cmp.Or(a.firstCall, entry.Number)
	a.Seen.Entries++
	if a.options.Values {
		a.values.known.learnFrom(entry, &a.bags)
	}
	_, isProviders := entry.ProviderRPC()
	switch {
	case isProviders:
		return a.readCall(ctx, entry)
	case entry.Method == pulumirpc.ResourceMonitor_RegisterResource_FullMethodName:
		a.calls.countEngines(entry)
		return a.readRegistration(entry)
	case entry.Method == pulumirpc.LanguageRuntime_Run_FullMethodName:
		a.calls.countEngines(entry)
		return a.readProgramRun(entry)
	case entry.Method == pulumirpc.ResourceMonitor_ReadResource_FullMethodName:
		a.readLookup(entry)
	default:
		a.transforms.read(entry)
	}
	return nil
}

func (a *Analysis) readReportLine(line *report.Line) error {
	if err := line.Validate(); err != nil {
		return err
	}
	a.Seen.Reported++
	a.authorship.learn(line)
	provider := a.provider(urns.Package(line.URN))
	provider.version = line.ProviderVersion
	switch {
	case line.Cause != "" && !a.options.Values:
		line.Values = nil
		a.keep(line)
	case line.Cause != "":
		a.values.wrapped[line.URN] = append(a.values.wrapped[line.URN], line)
		a.keep(line)
	case line.RPC != "":
		// A line without a cause is how a wrapped provider claims a resource.
		a.wrapped[line.URN] = true
	default:
		// The first release's wrap says so once, for the whole package.
		provider.wrapped = true
	}
	return nil
}

func (a *Analysis) isWrapped(urn string) bool {
	wrapped, known := a.wrapped[urn]
	return wrapped || !known && a.provider(urns.Package(urn)).wrapped
}

// Finish returns every note, roots first. Call it once, after everything is read.
func (a *Analysis) Finish(ctx context.Context) []*report.Line {
	// A report alone is shown as it was written.
	if a.Seen.Entries+a.Seen.Events > 0 {
		a.explainFailures(ctx)
		a.explainUnasked()
		a.dropSuperseded()
		for urn, r := range a.resources {
			if r.hasNotes {
				a.directory.Learn(urn, "")
			}
		}
		a.settleIgnoredDrift()
		a.settleDrift()
		a.explainSharing()
		a.explainTurnover()
		a.explainLeftovers()
		origins := a.explainProgram()
		a.applyReplaceOnChanges()
		a.explainSteps()
		a.settleIgnoredEdits()
		a.linkSettings()
		a.creditOptions()
		a.revise(a.lines)
		a.linkDependencies(origins)
		a.weighRestoring()
		a.dropRepeats()
		a.place()
		a.addressAuthors()
		a.revise(a.trials)
		a.lines = append(a.lines, a.trials...)
		if a.options.Values {
			a.showValues()
		}
	}
	slices.SortStableFunc(a.lines, func(x, y *report.Line) int {
		return cmp.Or(strings.Compare(x.Against, y.Against), rank(x.Role, x.Effect)-rank(y.Role, y.Effect))
	})
	return a.lines
}

// explainProgram finds what came before Check in each change that looks like an edit, and returns those that come from outputs.
func (a *Analysis) explainProgram() map[*report.Line]origin {
	byPassage := a.linesByPassage()
	origins := a.findOrigins(byPassage)
	for _, r := range a.runs.inOrder() {
		for _, p := range r.inOrder() {
			lines := byPassage[p]
			compared := lines != nil && a.explainVolatile(p, lines, origins)
			a.explainTransformed(p, lines, origins)
			if !compared {
				suggestTwice(lines, origins)
			}
		}
	}
	return origins
}

func rank(role explain.Role, effect explain.Effect) int {
	effects := []explain.Effect{explain.EffectError, explain.EffectDelete, explain.EffectReplace, explain.EffectUpdate, explain.EffectNone}
	rank := slices.Index(effects, effect)
	if role == explain.RoleKnockOn {
		rank += len(effects)
	}
	return rank
}

// engineNote starts a note on a cause that no provider sees.
func (a *Analysis) engineNote(urn string, cause explain.Cause, effect explain.Effect, message string) *report.Line {
	name := urns.Package(urn)
	line := report.NewLine(explain.Note{
		Provider: name, Evidence: explain.EvidenceEngine, URN: urn, RPC: "RegisterResource", Operation: explain.OperationUpdate,
		Cause: cause, Role: explain.RoleRoot, Effect: effect, Certainty: explain.Observed, Recurs: explain.RecursNo, Message: message,
	}, a.provider(name).version)
	line.Entry = a.current
	return line
}
