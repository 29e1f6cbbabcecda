package analysis

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// step is the engine's decision about a resource, from Pulumi's event log.
type step struct {
	Op, URN string
	// Keys is what forces a replacement: properties, or the engine's own words for its reasons.
	Keys     []string
	Old, New *stepState
}

type stepState struct {
	Custom, Protect, RetainOnDelete, Taint, External bool
	ID, Provider, Parent                             string
	InitErrors                                       []json.RawMessage
	HideDiffs                                        []string
}

// readState reads one side of a step, which is nil if the step has none. It also returns the state's inputs and outputs.
func readState(data json.RawMessage) (state *stepState, bags [2]json.RawMessage, ok bool) {
	fields, ok := grpclog.Split(data)
	if fields == nil {
		return nil, bags, ok
	}
	state = &stepState{}
	return state, [...]json.RawMessage{fields["inputs"], fields["outputs"]}, fields.Decode(map[string]any{
		"custom": &state.Custom, "protect": &state.Protect, "retainOnDelete": &state.RetainOnDelete, "taint": &state.Taint,
		"external": &state.External, "id": &state.ID, "provider": &state.Provider, "parent": &state.Parent, "initErrors": &state.InitErrors,
		"hideDiffs": &state.HideDiffs,
	})
}

// stepName admits the steps of later CLIs too.
var stepName = regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)

func (s *step) replaces() bool { return s.Op == "replace" || s.Op == "create-replacement" }

// ErrNoEvents is the error for an event log with nothing in it.
var ErrNoEvents = errors.New("it has no events; Pulumi writes them with PULUMI_DEBUG_COMMANDS=true and --event-log FILE")

// ReadEvents reads the file that Pulumi's --event-log wrote. Call it after [Analysis.ReadLog].
func (a *Analysis) ReadEvents(input io.Reader) error { return a.ReadEventsOf(time.Time{}, input) }

// ReadEventsOf reads the events that were new at a time, which tells the operation that they are from.
func (a *Analysis) ReadEventsOf(moment time.Time, input io.Reader) error {
	for stream := grpclog.NewStream(input); ; a.Seen.Events++ {
		var event struct {
			Sequence        *int
			CancelEvent     *struct{}
			DiagnosticEvent struct{ Severity, Message string }
			SummaryEvent    struct{ Result string }
		}
		var before, after, unread json.RawMessage
		err := stream.Next(&event, map[string]*json.RawMessage{"resourcePreEvent": &before, "resOutputsEvent": &after, "resOpFailedEvent": &unread})
		switch {
		case errors.Is(err, io.EOF) && a.Seen.Events == 0:
			return ErrNoEvents
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case event.Sequence == nil || !a.readStep(before, moment, true) || (a.options.Values || hasSecret(after)) && !a.readStep(after, moment, false):
			return &grpclog.Error{Line: stream.Line(), Cause: errors.New("this is not an event of Pulumi's --event-log")}
		}
		isError := event.DiagnosticEvent.Severity == "error"
		result := event.SummaryEvent.Result
		a.Seen.Failed = a.Seen.Failed || isError || result == "failed" || result == "canceled"
		a.Seen.EventsEnded = event.CancelEvent != nil
		if a.stepping != nil {
			a.stepping.eventsEnded = a.stepping.eventsEnded || a.Seen.EventsEnded
			a.stepping.protects = a.stepping.protects || isError && strings.Contains(event.DiagnosticEvent.Message, refusedByProtect)
		}
	}
}

// refusedByProtect is in the engine's error for each delete or replacement that the option protect blocks.
const refusedByProtect = "To unprotect the resource"

// readStep reads the event before a step or, for its secrets and values alone, the one after. It reports whether it could.
func (a *Analysis) readStep(data json.RawMessage, moment time.Time, before bool) bool {
	event, isEvent := grpclog.Split(data)
	fields, isStep := grpclog.Split(event["metadata"])
	old, oldBags, hasOld := readState(fields["old"])
	state, newBags, hasNew := readState(fields["new"])
	if valid := isEvent && isStep && hasOld && hasNew; !valid || fields == nil {
		return valid
	}
	s := &step{Op: fields.Text("op"), URN: fields.Text("urn"), Old: old, New: state}
	if !stepName.MatchString(s.Op) || !fields.Decode(map[string]any{"keys": &s.Keys}) {
		return false
	}
	if a.options.Values {
		a.values.learnFromStep(s, oldBags)
	}
	known := a.resources[s.URN]
	a.markStep(s.URN, slices.Concat(oldBags[:], newBags[:])...)
	if known != nil && a.options.Values {
		earlier := a.values.masked[s.URN]
		a.values.masked[s.URN] = masked{append(earlier.inputs, newBags[0], oldBags[0]), append(earlier.outputs, oldBags[1], newBags[1])}
	}
	if !before {
		return true
	}
	if urns.IsProvider(s.URN) {
		a.instances.readProviderStep(s.URN, oldBags[0], newBags[0])
	} else if known != nil && s.New != nil && s.New.Provider != "" {
		a.instances.of[s.URN] = providerURN(s.New.Provider)
	}
	stack := urns.StackOf(s.URN)
	a.stepping = a.runs.at(stack, moment)
	if a.stepping == nil {
		a.stepping = a.beginRun(stack)
	}
	a.takeStep(a.stepping, s, oldBags, newBags[0], string(event["planning"]) == "true")
	return true
}

// markStep reads the secrets in a resource's state. A kept resource may get other paths when it is explained again,
// and any one's secret may be copied into a value.
func (a *Analysis) markStep(urn string, bags ...json.RawMessage) {
	known := a.resources[urn]
	if known != nil && (known.hasKeys || a.tape != nil) || a.options.Values && a.tape.byURN[urn] != nil {
		a.markSecrets(urn, bags...)
	}
}

// takeStep records a step, with the old inputs and outputs and the new inputs.
func (a *Analysis) takeStep(r *run, s *step, old [2]json.RawMessage, inputs json.RawMessage, isPreview bool) {
	if known := a.resources[s.URN]; known != nil {
		known.hasMarks = true
	}
	r.hasSteps = true
	if isPreview && a.runs.updateAfter(r) != nil {
		return
	}
	p := r.passages[s.URN]
	if p != nil && s.Op != "refresh" && s.Op != "delete-replaced" && p.op != "replace" {
		p.op = s.Op
		if s.replaces() {
			p.op = "replace"
		}
		r.deletes = r.deletes || p.entry > 0 && s.Op == "delete"
		if s.Old != nil {
			p.recall(old[0], old[1])
		}
	}
	a.readTurnover(r, s, old[0], inputs, isPreview)
	switch {
	case s.Old == nil || s.New == nil:
	case s.replaces() || s.Op == "update" || s.Op == "same" && len(changedOptions(s)) > 0:
		a.resource(s.URN).step = s
	}
}
