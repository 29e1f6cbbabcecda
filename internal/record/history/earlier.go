package history

import (
	"context"
	"encoding/json"
	"iter"
	"sync"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// mostEarlierUps bounds the checkpoints that are read from before the last up. On Pulumi Cloud each is a download.
const mostEarlierUps = 4

// earlierUps returns readers of what the ups before an entry recorded, newest first.
func earlierUps(ctx context.Context, backend Backend, last entry) (states []func() (State, error)) {
	isEarlier := false
	for e, err := range backend.entries(ctx) {
		if err != nil || len(states) == mostEarlierUps {
			break
		}
		if isEarlier && e.Kind == update {
			states = append(states, sync.OnceValues(func() (State, error) { return backend.checkpoint(ctx, e) }))
		}
		isEarlier = isEarlier || e.is(last)
	}
	return states
}

func (e entry) is(other entry) bool {
	return e.file == other.file && e.Version == other.Version && e.StartTime.Equal(other.StartTime)
}

// earlierInputs yields a resource's inputs as those ups recorded them, until one lacks the resource.
func (p past) earlierInputs(urn string) iter.Seq[*structpb.Struct] {
	return func(yield func(*structpb.Struct) bool) {
		for _, read := range p.earlierUps() {
			state, err := read()
			resource, exists := state[urn]
			if err != nil || !exists {
				return
			}
			var recorded evidence.History
			resource.fill(&recorded)
			if !yield(recorded.Readable(recorded.Inputs, nil)) {
				return
			}
		}
	}
}

func (p past) wasChanged(urn string) bool {
	state, err := p.lastUp()
	modified := state[urn].Modified
	return err == nil && modified != nil && !modified.Before(p.up.StartTime)
}

// cleanCommit returns the commit that an up ran from, or "" if there was none or its files had been changed.
func (e entry) cleanCommit() string {
	if !e.isWholeUp() || e.Environment["git.dirty"] != "false" {
		return ""
	}
	return e.Environment["git.head"]
}

// plainConfig has the entry's configuration, with an empty value for a secret or an object.
func (e entry) plainConfig() map[string]string {
	config := map[string]string{}
	for key, raw := range e.Config {
		// A file:// backend has the text itself, and `pulumi stack history` an object around it.
		var listed struct {
			Value       string
			Secret      bool
			ObjectValue json.RawMessage
		}
		_, _ = json.Unmarshal(raw, &listed.Value), json.Unmarshal(raw, &listed)
		config[key] = ""
		if !listed.Secret && listed.ObjectValue == nil {
			config[key] = listed.Value
		}
	}
	return config
}
