// Package driver takes a run from its log to its notes. Every command that explains a run calls it.
//
//	log, events, state ─▶ record ─▶ provider rules ─▶ findings ─▶ stack rules ─▶ publish ─▶ report lines
//
// [Driver.Explain] has that order, and each of the other files has one step.
package driver

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/pulumi/asking"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
)

// Options configures a [Driver].
type Options struct {
	// Standing asks also for standing notes, Values for the values behind the notes, and Traces for [Result.Traces].
	Standing, Values, Traces bool
	// OnlyShortValues limits Values to those that are fit for a terminal without being asked for.
	OnlyShortValues bool
	// Mappings has the schemas that the user gave, and may be nil.
	Mappings evidence.Schemas
	// Folder is where the command runs. A source position is shown only if it is below that or the project.
	Folder string
	// Stack, ProjectFolder and ConfigFile are Pulumi's --stack, --cwd and --config-file, for the commands in fixes.
	Stack, ProjectFolder, ConfigFile string
	// ShowsKeys prints the map keys of an excerpt, which does not show whether they are secret.
	ShowsKeys bool
	// Live is nil for a saved log.
	Live *Live
}

// Live is what can be had besides the log when the command has run Pulumi itself.
type Live struct {
	Past      record.Past
	Providers *asking.Providers
	// StartsEarly starts a provider as soon as the log shows that it will be needed, while Pulumi still runs.
	StartsEarly bool
	// Candidates are the other versions to compare with.
	Candidates []Candidate
	// PreviewAgain, unless it is nil, runs the preview once more and gives its log to read.
	PreviewAgain func(ctx context.Context, read func(io.Reader) (isWhole bool, err error)) error
}

// Driver explains one run. Give it the log with [Driver.ReadLog], give its record the events, and call [Driver.Explain].
type Driver struct {
	Record *record.Record
	// EntriesRead counts the JSON objects in the log, and ReportLines those among them that are lines of a report.
	EntriesRead, ReportLines int

	options Options
	// reported has the notes of a saved report, which are shown as they were written.
	reported []*report.Line
	// isPartial is set when the log was not read to its end.
	isPartial bool

	wraps wraps
	// explained is by URN.
	explained map[string]*explanation
	// schemas has those of the providers that were started again.
	schemas map[*record.Instance]evidence.Schemas
	// operations has what each call turned out to be part of.
	operations map[*record.Call]note.Operation
	// deletesAny may be called once everything is read.
	deletesAny func() bool
	// err is the first fault of ours. What it did not touch is still explained.
	err error
}

// New returns a driver that has read nothing.
func New(options Options) *Driver {
	d := &Driver{
		Record: record.New(), options: options, wraps: newWraps(),
		explained: map[string]*explanation{}, schemas: map[*record.Instance]evidence.Schemas{}, operations: map[*record.Call]note.Operation{},
	}
	d.deletesAny = sync.OnceValue(func() bool {
		return slices.ContainsFunc(d.Record.Resources(), func(resource *record.Resource) bool { return resource.Deletion != nil })
	})
	return d
}

// Result is the notes of a run, and what no note tells.
type Result struct {
	// Lines has roots first.
	Lines  []*report.Line
	Traces []*Trace
	// Comparisons has one for each candidate.
	Comparisons []Comparison
	// SecondPreviewErr says why a second preview did not show every input.
	SecondPreviewErr error
	// Err is set when a fault of ours has cost some notes, or some of their evidence.
	Err error

	// CutInDoubt is set when a path is shorter than it might have been with events.
	CutInDoubt bool
	// UnreadSecrets is set when values are hidden because state has secrets whose text is in no call.
	UnreadSecrets bool
	// UnreadIgnores names the resources whose update would send ignored values that no refresh has read.
	UnreadIgnores []string
	// HasLongValues is set when OnlyShortValues has left some out.
	HasLongValues bool
	// HiddenShared counts the standing notes on what another resource sets, which are left out.
	HiddenShared int
}

// Explain is the one function that knows the order of things. Call it once, after everything is read. When ctx ends,
// the notes are still made, from the evidence that is there.
func (d *Driver) Explain(ctx context.Context) *Result {
	result, live := &Result{}, d.options.Live
	d.Record.End()

	// History. It may show that a wrapped provider, which has none, was wrong.
	if live != nil {
		d.contain(func() {
			d.Record.UsePast(ctx, live.Past)
			d.reviewWraps()
		})
	}

	// Provider rules. Starting a provider is costly, so the log alone first shows which resources have anything to explain.
	// Those are then explained anew, with the provider's schema and answers.
	d.explainResources(d.Record.Resources(), nil)
	run := &stack.Stack{Record: d.Record, WantsStanding: d.options.Standing, Schemas: d.schemaOf}
	if live != nil {
		run.IsOneCommand = live.Past.IsOneCommand
		d.contain(func() {
			defer live.Providers.Close()
			d.ask(live.Providers)
			run.Trials, result.Comparisons = d.compare(live.Providers, live.Candidates)
		})
		d.contain(func() { run.SecondPreview, result.SecondPreviewErr = d.previewAgain(ctx) })
	}

	// Stack rules.
	run.Findings = d.findings()
	run.Explain()
	result.HiddenShared = run.HiddenShared

	d.publish(run, result)
	result.Err = d.err
	return result
}

// contain turns a panic of ours into [Result.Err]. Its value may hold anything, so it is not shown.
func (d *Driver) contain(step func()) {
	defer func() {
		if recover() != nil {
			d.err = cmp.Or(d.err, grpclog.ErrInternal)
		}
	}()
	step()
}

// schemaOf returns nil if neither a mapping nor the resource's provider has given one.
func (d *Driver) schemaOf(urn string) *evidence.Schema {
	if urn == "" {
		return nil
	}
	if d.options.Mappings != nil {
		return d.options.Mappings.Of(urns.Type(urn))
	}
	return d.schemas[d.Record.Providers.Serving(urn)].Of(urns.Type(urn))
}
