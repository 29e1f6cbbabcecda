package history

import (
	"bytes"
	"context"
	"encoding/json"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// State is a stack's resources as one operation left them, by URN.
type State map[string]Resource

// Resource is what state records of one.
type Resource struct {
	URN, ID, Created, Parent, Provider                                           string
	Custom, External, Protect, RetainOnDelete, Taint, Delete, PendingReplacement bool
	IgnoreChanges, ReplaceOnChanges, Dependencies                                []string
	InitErrors                                                                   []json.RawMessage
	// StackTrace has the calls that led to its declaration.
	StackTrace                          []struct{ SourcePosition string }
	Inputs, Outputs, ReplacementTrigger json.RawMessage
	// HasOldCopy is set while one that it replaced waits to be deleted.
	HasOldCopy bool `json:"-"`
}

type deployment struct{ Resources []Resource }

func (d deployment) byURN() State {
	state := State{}
	for _, r := range d.Resources {
		kept, isSecond := state[r.URN]
		if !isSecond || kept.Delete {
			kept = r
		}
		kept.HasOldCopy = isSecond
		state[r.URN] = kept
	}
	return state
}

// StateBefore returns the state that a run started from.
func StateBefore(ctx context.Context, backend Backend, run Run) (State, error) {
	if run.Deployments == 0 {
		return backend.current(ctx)
	}
	entries, err := sinceLastWholeUp(ctx, backend, run)
	if err != nil || len(entries) == 0 {
		return State{}, err
	}
	return backend.checkpoint(ctx, entries[0])
}

// fill gives a history the resource's inputs and state, and reports whether they could be read.
func (r Resource) fill(history *evidence.History) bool {
	var bags grpclog.Bags
	history.Encrypted = map[string]bool{}
	for _, data := range []*json.RawMessage{&r.Inputs, &r.Outputs} {
		var properties map[string]json.RawMessage
		if json.Unmarshal(*data, &properties) != nil || properties == nil {
			*data = json.RawMessage("{}")
		}
		for name, value := range properties {
			if bytes.Contains(value, []byte(pulumi.SecretSig)) && !evidence.IsReserved(name) {
				history.Encrypted[name] = true
			}
		}
	}
	history.Inputs = bags.Decode(r.Inputs)
	history.State = bags.Decode(r.Outputs)
	return history.Inputs != nil && history.State != nil
}
