package explaintest

import (
	"context"
	"errors"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/testkit/lifecycle"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
	"github.com/diffexplain/diffexplain/middleware"
)

// life is one resource in a test.
type life struct {
	ctx      context.Context
	resource *lifecycle.Resource
	// program is the inputs that the last step gave.
	program *structpb.Struct
	// notes are those of the last operation.
	notes []explain.Note
}

func newLife(ctx context.Context, server pulumirpc.ResourceProviderServer, token string) *life {
	l := &life{ctx: ctx}
	l.resource = lifecycle.New(listening(server, func(notes []explain.Note) { l.notes = append(l.notes, notes...) }), token, "test")
	return l
}

// listening gives a server a wrap of its own, which has seen no call.
func listening(server pulumirpc.ResourceProviderServer, receive func([]explain.Note)) pulumirpc.ResourceProviderServer {
	alone := middleware.Option(setup.Settings{Isolated: true, Rewrap: true}.AsOption())
	return middleware.Wrap(server, alone, middleware.WithNotes(receive))
}

func (l *life) take(step Step) error {
	l.notes = nil
	if step.run == nil {
		return errors.New("a Step must come from one of this package's functions")
	}
	if err := l.ctx.Err(); err != nil {
		return err
	}
	return step.run(l)
}

// report fails the test, with the notes, and returns false.
func (l *life) report(t T, subject string, err error) bool {
	t.Helper()
	t.Errorf("%s: %s", subject, strings.TrimSpace(err.Error()+"\n"+explain.Warning(l.notes)))
	return false
}

var (
	errExists     = errors.New("the resource exists already: Create and SavedState can only be the first step")
	errNotYet     = errors.New("the resource does not exist yet: begin with Create, Import or SavedState")
	errEditIsLost = errors.New("the provider does not see the edit")
)

func (l *life) create() error {
	if l.resource.ID != "" {
		return errExists
	}
	return l.resource.Up(l.ctx, l.program)
}

func (l *life) preview() (lifecycle.Plan, error) {
	if l.resource.ID == "" {
		return lifecycle.Plan{}, errNotYet
	}
	l.notes = nil
	return l.resource.Preview(l.ctx, l.program)
}

// previewClean names the occasion in its error.
func (l *life) previewClean(occasion string) error {
	plan, err := l.preview()
	if err == nil && plan.Changes {
		return errors.New("a preview " + occasion + " is not clean")
	}
	return err
}

// previewEdit fails if any part of the edit is lost, unless ignoreChanges is what hides it.
func (l *life) previewEdit() (lifecycle.Plan, error) {
	plan, err := l.preview()
	if err == nil && l.losesEdit(plan) {
		err = errEditIsLost
	}
	return plan, err
}

func (l *life) losesEdit(plan lifecycle.Plan) bool {
	return !plan.Changes || slices.ContainsFunc(l.notes, func(note explain.Note) bool {
		return note.Effect == explain.EffectNone && note.Cause != explain.Ignored
	})
}

func (l *life) has(causes ...explain.Cause) bool {
	return slices.ContainsFunc(l.notes, func(n explain.Note) bool {
		// Without a schema, drift may be in an output that is meant to change.
		return slices.Contains(causes, n.Cause) && n.Evidence != explain.EvidenceWire
	})
}
