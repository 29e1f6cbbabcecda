// Package explaintest lets a provider's own tests find permanent diffs, lost edits and broken imports, in
// process and with no Pulumi CLI.
//
// [AssertLife] takes a resource through any steps, and the other functions are its common cases. They create the
// resource, so they call whatever cloud the provider is configured for, and delete it before they return.
// [AssertReplayClean] and [AssertReplayEditSeen] start from a user's log, and [Audit] from the schema. Those need no cloud. A failure prints the notes. Environment variables
// such as PULUMI_DIFF_EXPLAIN do not change what is asserted.
package explaintest

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
	"github.com/diffexplain/diffexplain/middleware"
)

// T is the part of *testing.T that is needed.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// WithPlans is the option to give a NewServer function, so that notes rest on Terraform's schema and plan.
// Any other server works too, with only its requests and responses as evidence.
func WithPlans() middleware.Option {
	// A function for the notes is what turns the wrap on.
	return middleware.Option(setup.NewOption(func(s *setup.Settings) {
		s.Isolated = true
		s.OnNotes = append(slices.Clip(s.OnNotes), func([]explain.Note) {})
	}))
}

// Resource is a resource as a program declares it, apart from its inputs.
type Resource struct {
	Server pulumirpc.ResourceProviderServer
	// Token is the Pulumi type, as in "aws:s3/bucket:Bucket".
	Token string
	// Config is the provider's settings. If it is nil, the server must be configured already.
	Config resource.PropertyMap
	// IgnoreChanges is the resource option.
	IgnoreChanges []string
}

// AssertLife takes a resource through the steps, and stops at the first that fails. It reports whether all passed.
//
// What the steps created is deleted, even after a panic or when ctx has ended. What they only imported or were given
// the state of is not.
func AssertLife(ctx context.Context, t T, r Resource, steps ...Step) (passed bool) {
	t.Helper()
	l := newLife(ctx, r.Server, r.Token)
	l.resource.IgnoreChanges = r.IgnoreChanges
	// Deferred, so that neither a panic nor a T that stops the test leaves the resource in the cloud.
	defer func() {
		if err := l.resource.Delete(context.WithoutCancel(ctx)); err != nil {
			passed = false
			t.Errorf("%s: cleaning up: %v", r.Token, err)
		}
	}()
	if r.Config != nil {
		steps = slices.Concat([]Step{configure(r.Config)}, steps)
	}
	for _, step := range steps {
		if err := l.take(step); err != nil {
			return l.report(t, r.Token, err)
		}
	}
	return true
}

// AssertConverges fails unless, after the resource is created, a preview, a refresh and a second preview all
// find nothing to change. The server must be configured. It reports whether it passed.
func AssertConverges(t T, server pulumirpc.ResourceProviderServer, token string, inputs resource.PropertyMap) bool {
	t.Helper()
	return AssertLife(context.Background(), t, Resource{Server: server, Token: token}, Create(inputs), Refresh())
}

// AssertEditSeen creates the resource from before, and fails unless a preview of after shows a change and
// loses no part of the edit. The server must be configured. It reports whether it passed.
func AssertEditSeen(t T, server pulumirpc.ResourceProviderServer, token string, before, after resource.PropertyMap) bool {
	t.Helper()
	return AssertLife(context.Background(), t, Resource{Server: server, Token: token}, withProgram(before, (*life).create), withProgram(after, func(l *life) error {
		_, err := l.previewEdit()
		return err
	}))
}

// AssertImports creates the resource and imports it by its ID. It fails unless the imported inputs are
// complete, validate, and give a clean preview. The server must be configured. It reports whether it passed.
func AssertImports(t T, server pulumirpc.ResourceProviderServer, token string, inputs resource.PropertyMap) bool {
	t.Helper()
	return AssertLife(context.Background(), t, Resource{Server: server, Token: token}, withProgram(inputs, (*life).create), Import(""))
}

// Notes creates the resource from before, and returns the notes of a preview of after. Give the same inputs
// twice to pin the cause of a permanent diff. The server must be configured.
func Notes(t T, server pulumirpc.ResourceProviderServer, token string, before, after resource.PropertyMap) (notes []explain.Note) {
	t.Helper()
	AssertLife(context.Background(), t, Resource{Server: server, Token: token}, withProgram(before, (*life).create), withProgram(after, func(l *life) error {
		_, err := l.preview()
		notes = l.notes
		return err
	}))
	return notes
}
