package evidence

import (
	"context"
	"errors"
	"sync/atomic"
)

// The errors of calls that returned nothing.
var (
	ErrUnanswered = errors.New("the call was never answered")
	ErrPanicked   = errors.New("the provider panicked")
)

// Plan is the Terraform side of one call, in Pulumi's shape. A Read has only Prior.
type Plan struct {
	Config, Prior, Planned *Value
	// Replaces holds the paths that force replacement, with a set's element as AnyIndex.
	Replaces []Path
	// Legacy is set when the provider has said that the plan is SDKv2's, which a mapping does not show.
	Legacy bool
	// IsFromPreview is set when Planned is the answer to a preview's Update. Config and Prior are then the inputs and the
	// stored state, without the conversion and the migration that the provider applied.
	IsFromPreview bool
}

// Upgrade is a change of the provider's version. A version that is not known is empty.
type Upgrade struct {
	From, To string
	// Trial is set when the call went to version To only to learn what that would do.
	Trial bool
}

// Sighting is the values behind a note.
type Sighting struct {
	Program, State *Value
	// Inside holds the paths that matter within a JSON or YAML string. Their keys are part of the value.
	Inside []Path
}

// LazyPlan converts what was seen of a call's plan. It returns nil when the bridge's values cannot be read.
type LazyPlan func(*Schema) *Plan

// Recorder rides in the context of a wrapped provider's call, and takes what the bridge's decorators see of it.
// Every field may be nil.
type Recorder struct {
	Plan LazyPlan
	// Config is the configuration that an SDKv2 decorator saw being built, which its plan then picks up.
	Config map[string]any
	// StartStage opens a span for a Terraform-side stage.
	StartStage func(name string) (end func(failed bool))
}

type recorderKey struct{}

// NewContext returns a context that carries the recorder until release is called. The Plugin Framework keeps
// every call's context for the life of the process, and would keep all that was recorded with it.
func NewContext(ctx context.Context, recorder *Recorder) (_ context.Context, release func()) {
	held := &atomic.Pointer[Recorder]{}
	held.Store(recorder)
	return context.WithValue(ctx, recorderKey{}, held), func() { held.Store(nil) }
}

// FromContext returns the call's recorder, or nil.
func FromContext(ctx context.Context) *Recorder {
	if held, ok := ctx.Value(recorderKey{}).(*atomic.Pointer[Recorder]); ok {
		return held.Load()
	}
	return nil
}

// Stage runs a Terraform-side stage under its own span. The span also ends when the provider panics.
func (r *Recorder) Stage(name string, run func() (failed bool)) {
	if r == nil || r.StartStage == nil {
		run()
		return
	}
	failed, end := true, r.StartStage(name)
	defer func() { end(failed) }()
	failed = run()
}
