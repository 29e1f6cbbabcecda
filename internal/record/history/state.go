package history

import (
	"bytes"
	"cmp"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"google.golang.org/protobuf/types/known/structpb"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// State is a stack's resources as one operation left them, by URN.
type State map[string]Resource

// Resource is what state records of one.
type Resource struct {
	apitype.ResourceV3
	Inputs  grpclog.Bag `json:"inputs"`
	Outputs grpclog.Bag `json:"outputs"`
	// HasOldCopy is set while one that it replaced waits to be deleted.
	HasOldCopy bool `json:"-"`
}

type deployment struct{ Resources []Resource }

func (d deployment) byURN() State {
	state := State{}
	for _, r := range d.Resources {
		kept, isSecond := state[string(r.URN)]
		if !isSecond || kept.Delete {
			kept = r
		}
		kept.HasOldCopy = isSecond
		state[string(r.URN)] = kept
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

// fill gives a history the resource's inputs and state.
func (r Resource) fill(history *evidence.History) {
	history.Inputs = cmp.Or(r.Inputs.Struct(), &structpb.Struct{})
	history.State = cmp.Or(r.Outputs.Struct(), &structpb.Struct{})
	history.Encrypted = map[string]bool{}
	for _, bag := range []grpclog.Bag{r.Inputs, r.Outputs} {
		properties, _ := grpclog.Split([]byte(bag))
		for name, value := range properties {
			if bytes.Contains(value, []byte(pulumi.SecretSig)) && !evidence.IsReserved(name) {
				history.Encrypted[name] = true
			}
		}
	}
}

// isCreatedWith reports whether two checkpoints have the same resource, and not a new one under the same URN.
func (r Resource) isCreatedWith(other Resource) bool {
	if r.Created == nil || other.Created == nil {
		return r.Created == other.Created
	}
	return r.Created.Equal(*other.Created)
}
