package record

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Step is the engine's decision about a resource.
type Step struct {
	apitype.StepEventMetadata
	// Old and New are nil where the step has no such side.
	Old *StepState `json:"old"`
	New *StepState `json:"new"`

	// IsFromState is set when no event showed it, and it was worked out from the calls and the stack's state.
	IsFromState bool `json:"-"`
	// IsGuess is set when even those do not show why it replaces the resource, and Keys has only the reason that is left.
	IsGuess bool `json:"-"`
}

// StepState is one side of a step. Its secrets are masked.
type StepState struct {
	apitype.StepEventStateMetadata
	Inputs  Bag `json:"inputs"`
	Outputs Bag `json:"outputs"`
}

// Replaces reports whether the step replaces its resource.
func (s *Step) Replaces() bool {
	return s != nil && slices.Contains([]apitype.OpType{apitype.OpReplace, apitype.OpCreateReplacement}, s.Op)
}

// States returns the sides that the step has.
func (s *Step) States() []*StepState {
	return slices.DeleteFunc([]*StepState{s.Old, s.New}, func(state *StepState) bool { return state == nil })
}

func (s *Step) changesAnOption() bool {
	return s.Old.Protect != s.New.Protect || s.Old.RetainOnDelete != s.New.RetainOnDelete
}

// event is the part of an [apitype.EngineEvent] that is read.
type event struct {
	Sequence         *int                    `json:"sequence"`
	CancelEvent      *apitype.CancelEvent    `json:"cancelEvent"`
	DiagnosticEvent  apitype.DiagnosticEvent `json:"diagnosticEvent"`
	SummaryEvent     apitype.SummaryEvent    `json:"summaryEvent"`
	ResourcePreEvent stepEvent               `json:"resourcePreEvent"`
	ResOutputsEvent  stepEvent               `json:"resOutputsEvent"`
}

type stepEvent struct {
	Metadata *Step `json:"metadata"`
	Planning bool  `json:"planning"`
}

// stepName admits the steps of later CLIs too.
var stepName = regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)

func (e stepEvent) isValid() bool {
	return e.Metadata == nil || stepName.MatchString(string(e.Metadata.Op))
}

// ErrNoEvents is the error for an event log with nothing in it.
var ErrNoEvents = errors.New("it has no events; Pulumi writes them with PULUMI_DEBUG_COMMANDS=true and --event-log FILE")

var errNotAnEvent = errors.New("this is not an event of Pulumi's --event-log")

// ReadEvents reads the file that Pulumi's --event-log wrote. Call it after the log is read.
func (r *Record) ReadEvents(input io.Reader) error { return r.ReadEventsOf(time.Time{}, input) }

// ReadEventsOf reads the events that were new at a time, which tells the operation that they are from.
func (r *Record) ReadEventsOf(moment time.Time, input io.Reader) error {
	stream := grpclog.NewStream(input)
	for {
		var e event
		err := stream.Next(&e, nil)
		switch {
		case errors.Is(err, io.EOF) && r.Events == 0:
			return ErrNoEvents
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case e.Sequence == nil || !e.ResourcePreEvent.isValid() || !e.ResOutputsEvent.isValid():
			return &grpclog.Error{Line: stream.Line(), Cause: errNotAnEvent}
		}
		r.readEvent(e, moment)
		if err := r.store.err(); err != nil {
			return &grpclog.Error{Line: stream.Line(), Cause: err}
		}
	}
}

// refusedByProtect is in the engine's error for each delete or replacement that the option protect blocks. No field says
// so. If Pulumi rewords it, the caveat is lost, and is never given falsely.
const refusedByProtect = "To unprotect the resource"

func (r *Record) readEvent(e event, moment time.Time) {
	r.Events++
	if step := e.ResOutputsEvent.Metadata; step != nil {
		// It only adds the new outputs, and their secrets.
		r.keepStep(step)
	}
	if step := e.ResourcePreEvent.Metadata; step != nil {
		r.Providers.readStep(step)
		stack := urns.StackOf(step.URN)
		r.stepping = r.operationDuring(stack, moment)
		if r.stepping == nil {
			r.stepping = r.beginOperation(stack)
		}
		r.takeStep(r.stepping, step, e.ResourcePreEvent.Planning)
	}

	isError := e.DiagnosticEvent.Severity == "error"
	endedBadly := e.SummaryEvent.Result == apitype.OperationResultFailed || e.SummaryEvent.Result == apitype.OperationResultCanceled
	r.Failed = r.Failed || isError || endedBadly
	r.EventsEnded = e.CancelEvent != nil
	if r.stepping == nil {
		return
	}
	if r.EventsEnded {
		r.stepping.EventsEnded = true
	}
	if isError && strings.Contains(e.DiagnosticEvent.Message, refusedByProtect) {
		r.stepping.HeedsProtect = true
	}
}

func (r *Record) keepStep(step *Step) {
	r.store.bytes += messageBytes
	for _, state := range step.States() {
		state.Inputs, state.Outputs = r.store.keep(state.Inputs), r.store.keep(state.Outputs)
	}
	resource := r.resource(step.URN)
	resource.Steps = append(resource.Steps, step)
}

// takeStep records what the engine is about to do.
func (r *Record) takeStep(o *Operation, step *Step, isPreview bool) {
	r.keepStep(step)
	o.hasSteps = true
	if isPreview && o.Update() != nil {
		return
	}
	if d := o.declarations[step.URN]; d != nil {
		d.takeStep(step)
	}
	r.followChange(o, step, isPreview)
	if step.Old == nil || step.New == nil {
		return
	}
	onlyOptionsChange := step.Op == apitype.OpSame && step.changesAnOption()
	if step.Replaces() || step.Op == apitype.OpUpdate || onlyOptionsChange {
		r.resource(step.URN).Step = step
		if d := o.declarations[step.URN]; d != nil {
			d.Step = step
		}
	}
}

func (d *Declaration) takeStep(step *Step) {
	isSideStep := step.Op == apitype.OpRefresh || step.Op == apitype.OpDeleteReplaced
	if isSideStep || d.Op == apitype.OpReplace {
		return
	}
	d.Op = step.Op
	if step.Replaces() {
		d.Op = apitype.OpReplace
	}
	if d.IsRegistered() && step.Op == apitype.OpDelete {
		d.Operation.deletes = true
	}
	// A Diff's own are better, as they are not masked.
	if step.Old != nil {
		d.Recorded = cmp.Or(d.Recorded, step.Old.Inputs).OrEmpty()
		d.OldOutputs = cmp.Or(d.OldOutputs, step.Old.Outputs).OrEmpty()
	}
}

// followChange takes a step's word over the calls' on what comes and goes. A preview makes no call for a delete.
func (r *Record) followChange(o *Operation, step *Step, isPreview bool) {
	resource := r.resource(step.URN)
	changes := step.Op == apitype.OpCreate || step.Op == apitype.OpUpdate || step.Replaces()
	if changes && isPreview && step.New != nil && step.New.Custom {
		resource.HasUnknownOutputs, r.HasUnknownOutputs = true, true
	}
	hasCloudObject := step.Old != nil && step.Old.Custom && !urns.IsProvider(step.URN)
	switch {
	case urns.IsImplicit(step.URN):
	case step.Op == apitype.OpCreate && step.New != nil:
		resource.Creation = &Change{
			URN: step.URN, Operation: o, Provider: urns.OfReference(step.New.Provider), Parent: step.New.Parent,
			Inputs: step.New.Inputs, IsPlanned: isPreview,
		}
		if step.New.Custom {
			r.Names.Learn(step.URN, step.New.Parent)
		}
	case step.Op == apitype.OpDelete && step.Old != nil:
		resource.Step = step
		resource.Creation = nil
		resource.Deletion = &Change{
			URN: step.URN, ID: step.Old.ID, Operation: o, Provider: urns.OfReference(step.Old.Provider),
			Parent: step.Old.Parent, Inputs: step.Old.Inputs, Outputs: step.Old.Outputs, IsComponent: !hasCloudObject, isByStep: true,
		}
		r.Names.Learn(step.URN, step.Old.Parent)
	case step.Op == apitype.OpRefresh || step.Op == apitype.OpImport:
		resource.IsReadSaved = !isPreview
	case step.Op == apitype.OpDeleteReplaced:
		if resource.Deletion != nil && !resource.Deletion.isByStep {
			resource.Deletion = nil
		}
		resource.DeletesOldCopy = hasCloudObject
		resource.IsDeletedFirst = !resource.Step.Replaces()
	case step.Replaces():
		resource.Creation = nil
	}
}
