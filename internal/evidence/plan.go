package evidence

import (
	"context"
	"errors"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"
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
	// Recheck runs the resource's Check again, on what edit makes of the program's inputs. It is set only with Rediff.
	Recheck func(edit func(program *structpb.Struct) *structpb.Struct) (*pulumirpc.CheckResponse, error)
	// Upgrade is one that the provider's own calls do not show.
	Upgrade *Upgrade
	// Sight and Outline are called for each of the call's notes, in order.
	Sight   func(Sighting)
	Outline func(Outline)
	// History returns what the stack's history says of the resource, or nil if it does not tell.
	History func() *History
	// IsServedBy reports whether the resource may belong to the provider instance with the given URN.
	IsServedBy func(provider string) bool
	// RestoresInPlace is set for a refresh's Read when the Diff that followed is known to replace nothing.
	RestoresInPlace bool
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
