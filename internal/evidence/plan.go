package evidence

import (
	"context"
	"errors"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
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
}

// Recorder rides in a call's context and carries what is known about it beyond its request and response.
// Every field may be nil.
type Recorder struct {
	// Schema returns the schema for a Pulumi type token, or nil.
	Schema func(token string) *Schema
	// Plan converts what a decorator saw. It is called only when there is something to explain, and returns
	// nil when the bridge's values cannot be read.
	Plan func(*Schema) *Plan
	// Config is the configuration that an SDKv2 decorator saw being built, which its plan then picks up.
	Config map[string]any
	// StartStage opens a span for a Terraform-side stage.
	StartStage func(name string) (end func(failed bool))
	// Rediff runs one more Diff. It fails once the time for experiments is spent.
	Rediff func(*pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, *Recorder, error)
	// History returns what the stack's history says of the resource, or nil if it does not tell.
	History func() *History
	// Shelf keeps the documents that the call parses.
	Shelf *Shelf
	// IsServedBy reports whether the resource may belong to the provider instance with the given URN.
	IsServedBy func(provider string) bool
	// Degraded reports that a decorator found the bridge's internals changed.
	Degraded func()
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
