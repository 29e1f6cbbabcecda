package analysis

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// step is the engine's decision about a resource, from Pulumi's event log.
type step struct {
	Op, URN  string
	Old, New *stepState
}

type stepState struct {
	Custom, Protect, RetainOnDelete, Taint bool
	Provider                               string
	InitErrors                             []json.RawMessage
}

// readState reads one side of a step, which is nil if the step has none. It also returns the state's property bags.
func readState(data json.RawMessage) (state *stepState, bags []json.RawMessage, ok bool) {
	fields, ok := grpclog.Split(data)
	if fields == nil {
		return nil, nil, ok
	}
	state = &stepState{}
	return state, []json.RawMessage{fields["inputs"], fields["outputs"]}, fields.Decode(map[string]any{
		"custom": &state.Custom, "protect": &state.Protect, "retainOnDelete": &state.RetainOnDelete, "taint": &state.Taint,
		"provider": &state.Provider, "initErrors": &state.InitErrors,
	})
}

// stepName admits the steps of later CLIs too.
var stepName = regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)

func (s *step) replaces() bool { return s.Op == "replace" || s.Op == "create-replacement" }

// ErrNoEvents is the error for an event log with nothing in it.
var ErrNoEvents = errors.New("it has no events; Pulumi writes them with PULUMI_DEBUG_COMMANDS=true and --event-log FILE")

// ReadEvents reads the file that Pulumi's --event-log wrote. Call it after [Analysis.ReadLog].
func (a *Analysis) ReadEvents(input io.Reader) error {
	for stream := grpclog.NewStream(input); ; a.Seen.Events++ {
		var event struct {
			Sequence        *int
			DiagnosticEvent struct{ Severity string }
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
		case event.Sequence == nil || !a.readStep(before, true) || hasSecret(after) && !a.readStep(after, false):
			return &grpclog.Error{Line: stream.Line(), Cause: errors.New("this is not an event of Pulumi's --event-log")}
		}
		a.Seen.Failed = a.Seen.Failed || event.DiagnosticEvent.Severity == "error"
	}
}

// readStep reads the event before a step or, for its secrets alone, the one after. It reports whether it could.
func (a *Analysis) readStep(data json.RawMessage, before bool) bool {
	event, isEvent := grpclog.Split(data)
	fields, isStep := grpclog.Split(event["metadata"])
	old, oldBags, hasOld := readState(fields["old"])
	state, newBags, hasNew := readState(fields["new"])
	if valid := isEvent && isStep && hasOld && hasNew; !valid || fields == nil {
		return valid
	}
	s := &step{Op: fields.Text("op"), URN: fields.Text("urn"), Old: old, New: state}
	if !stepName.MatchString(s.Op) {
		return false
	}
	known := a.resources[s.URN]
	if known != nil && known.hasKeys {
		a.markSecrets(s.URN, slices.Concat(oldBags, newBags)...)
	}
	if !before {
		return true
	}
	if known != nil {
		known.inEvents = true
	}
	switch {
	case s.Op == "delete" && s.Old != nil && s.Old.Custom && !strings.HasPrefix(urns.Type(s.URN), urns.ProviderPrefix):
		a.Seen.Deleted[s.URN] = true
	case s.Old == nil || s.New == nil:
	case s.replaces() || s.Op == "update" || s.Op == "same" && len(changedOptions(s)) > 0:
		a.resource(s.URN).step = s
	}
	return true
}

func changedOptions(s *step) []string {
	var names []string
	if s.Old.Protect != s.New.Protect {
		names = append(names, "protect")
	}
	if s.Old.RetainOnDelete != s.New.RetainOnDelete {
		names = append(names, "retainOnDelete")
	}
	return names
}

// gravest holds, for each resource, the note that does most to it outside a refresh. Among equals a root wins.
func (a *Analysis) gravest() map[string]*report.Line {
	weight := func(line *report.Line) int {
		weight := 2 * (1 + slices.Index([]explain.Effect{explain.EffectUpdate, explain.EffectReplace}, line.Effect))
		if line.Role == explain.RoleRoot && weight > 0 {
			weight++
		}
		return weight
	}
	gravest := map[string]*report.Line{}
	for i := range a.lines {
		line := &a.lines[i]
		if known := gravest[line.URN]; line.Operation != explain.OperationRefresh && weight(line) > 0 && (known == nil || weight(line) > weight(known)) {
			gravest[line.URN] = line
		}
	}
	return gravest
}

// explainSteps accounts for each step that the provider's answer does not.
func (a *Analysis) explainSteps() {
	gravest := a.gravest()
	for _, urn := range slices.Sorted(maps.Keys(a.resources)) {
		s, cause := a.resources[urn].step, gravest[urn]
		if s == nil {
			continue
		}
		for _, option := range changedOptions(s) {
			line := a.engineNote(urn, explain.OptionChanged, explain.EffectNone,
				"The resource option "+option+" changes. Pulumi records that in state, and nothing happens in the cloud.")
			if line.Detail = option; s.Op == "same" {
				line.Message += " The provider sees no change, whatever is drawn under this row."
			}
			a.add(line)
		}
		switch {
		case !s.New.Custom || s.Op == "same":
		case s.replaces() && (cause == nil || cause.Effect != explain.EffectReplace):
			a.add(a.whyEngineReplaces(s, gravest))
		case cause == nil && len(s.Old.InitErrors) > 0:
			line := a.engineNote(urn, explain.OptionChanged, explain.EffectUpdate, "The last create or update failed part-way, so Pulumi tries it again.")
			line.Detail = "retry"
			a.add(line)
		case cause == nil:
			line := a.engineNote(urn, explain.Unexplained, explain.EffectUpdate, "Pulumi updates this, and the log has no answer from the provider that asks for it.")
			line.Recurs = explain.RecursUnknown
			a.add(line)
		}
	}
}

// providerURN takes the ID off a provider reference.
func providerURN(reference string) string {
	return reference[:max(0, strings.LastIndex(reference, "::"))]
}

func (a *Analysis) whyEngineReplaces(s *step, gravest map[string]*report.Line) report.Line {
	line := a.engineNote(s.URN, explain.OptionChanged, explain.EffectReplace, "")
	provider := providerURN(s.New.Provider)
	switch setting := gravest[provider]; {
	case s.Old.Provider != s.New.Provider && setting != nil && setting.Effect == explain.EffectReplace:
		line.Cause, line.Role, line.CausedBy, line.CausedByURN = explain.ProviderConfigChanged, explain.RoleKnockOn, setting.Path, provider
		line.Message = "Replaced because its provider " + urns.Name(provider) + " is replaced."
		if setting.Path != "" {
			line.Message = strings.TrimSuffix(line.Message, ".") + ", because the setting " + setting.Path + " changed."
		}
	case s.Old.Taint:
		line.Detail, line.Message = "taint", "The resource is tainted, so Pulumi replaces it."
		line.Fix = "To keep it, run `pulumi state untaint`."
	case providerURN(s.Old.Provider) != provider:
		line.Detail, line.Certainty = "provider", explain.Inferred
		line.Message = "The resource moves to the provider " + urns.Name(provider) + ", whose configuration differs from its old provider's."
	default:
		line.Detail, line.Certainty = "replace", explain.Inferred
		line.Message = "Pulumi itself chose this replacement, not the provider: through --replace, or the option replaceWith or replacementTrigger."
	}
	return line
}
