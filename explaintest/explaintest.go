// Package explaintest lets a provider's own tests find permanent diffs, lost edits and broken imports, in
// process and with no Pulumi CLI.
//
// Every function takes a configured provider server, a Pulumi type token and inputs as a program would give
// them. It creates the resource, so it calls whatever cloud the provider is configured for, and deletes it
// before it returns. Environment variables such as PULUMI_DIFF_EXPLAIN do not change what it asserts.
package explaintest

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/lifecycle"
	"github.com/diffexplain/diffexplain/internal/setup"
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
		s.Isolated, s.OnNotes = true, append(slices.Clip(s.OnNotes), func([]explain.Note) {})
	}))
}

// AssertConverges fails unless, after the resource is created, a preview, a refresh and a second preview all
// find nothing to change. It reports whether it passed.
func AssertConverges(t T, server pulumirpc.ResourceProviderServer, token string, inputs resource.PropertyMap) bool {
	t.Helper()
	return run(t, server, token, inputs, func(c *trial) {
		if c.preview(inputs) {
			c.fail("a preview right after creating it is not clean")
			return
		}
		changed, err := c.resource.Refresh(c.ctx)
		switch {
		case !c.check(err):
		case changed || c.has(explain.Drift):
			c.fail("a refresh right after creating it is not clean")
		case c.preview(inputs):
			c.fail("a preview after a refresh is not clean")
		}
	})
}

// AssertEditSeen creates the resource from before, and fails unless a preview of after shows a change and
// loses no part of the edit. It reports whether it passed.
func AssertEditSeen(t T, server pulumirpc.ResourceProviderServer, token string, before, after resource.PropertyMap) bool {
	t.Helper()
	return run(t, server, token, before, func(c *trial) {
		changes := c.preview(after)
		if !changes || slices.ContainsFunc(c.notes, func(n explain.Note) bool { return n.Effect == explain.EffectNone }) {
			c.fail("the provider does not see the edit")
		}
	})
}

// AssertImports creates the resource and imports it by its ID. It fails unless the imported inputs are
// complete, validate, and give a clean preview. It reports whether it passed.
func AssertImports(t T, server pulumirpc.ResourceProviderServer, token string, inputs resource.PropertyMap) bool {
	t.Helper()
	return run(t, server, token, inputs, func(c *trial) {
		imported := lifecycle.New(c.resource.Server, token, "imported")
		switch {
		case !c.check(imported.Import(c.ctx, c.resource.ID)):
		case c.has(explain.ImportConflict, explain.ImportInvalid, explain.ImportMissing):
			c.fail("the import leaves out part of what it read")
		default:
			if plan, err := imported.Preview(c.ctx, imported.Inputs); c.check(err) && plan.Changes {
				c.fail("a preview of the imported inputs is not clean")
			}
		}
	})
}

// Notes creates the resource from before, and returns the notes of a preview of after. Give the same inputs
// twice to pin the cause of a permanent diff.
func Notes(t T, server pulumirpc.ResourceProviderServer, token string, before, after resource.PropertyMap) []explain.Note {
	t.Helper()
	var notes []explain.Note
	run(t, server, token, before, func(c *trial) {
		c.preview(after)
		notes = c.notes
	})
	return notes
}

// trial is one resource's life in a test.
type trial struct {
	ctx      context.Context
	resource *lifecycle.Resource
	notes    []explain.Note
	// failure is the first thing that went wrong.
	failure string
}

func run(t T, server pulumirpc.ResourceProviderServer, token string, inputs resource.PropertyMap, body func(*trial)) (passed bool) {
	t.Helper()
	c := &trial{ctx: context.Background()}
	alone := middleware.Option(setup.Settings{Isolated: true, Rewrap: true}.AsOption())
	listening := middleware.Wrap(server, alone, middleware.WithNotes(func(notes []explain.Note) { c.notes = append(c.notes, notes...) }))
	c.resource = lifecycle.New(listening, token, "test")
	// Deferred, so that neither a panic nor a T that stops the test leaves the resource in the cloud.
	defer func() {
		if err := c.resource.Delete(c.ctx); err != nil {
			passed = false
			t.Errorf("%s: cleaning up: %v", token, err)
		}
	}()
	if program := c.marshal(inputs); program != nil && c.check(c.resource.Up(c.ctx, program)) {
		body(c)
	}
	if c.failure != "" {
		t.Errorf("%s: %s", token, c.failure)
	}
	return c.failure == ""
}

func (c *trial) marshal(inputs resource.PropertyMap) *structpb.Struct {
	program, err := plugin.MarshalProperties(inputs, plugin.MarshalOptions{KeepUnknowns: true})
	c.check(err)
	return program
}

// preview reports whether the program would change the resource. The notes are then the preview's alone.
func (c *trial) preview(inputs resource.PropertyMap) bool {
	c.notes = nil
	plan, err := c.resource.Preview(c.ctx, c.marshal(inputs))
	return c.check(err) && plan.Changes
}

func (c *trial) has(causes ...explain.Cause) bool {
	return slices.ContainsFunc(c.notes, func(n explain.Note) bool {
		// Without a schema, drift may be in an output that is meant to change.
		return slices.Contains(causes, n.Cause) && n.Evidence != explain.EvidenceWire
	})
}

func (c *trial) check(err error) bool {
	if err != nil {
		c.fail(err.Error())
	}
	return err == nil
}

func (c *trial) fail(reason string) {
	if c.failure == "" {
		c.failure = strings.TrimSpace(reason + "\n" + explain.Warning(c.notes))
	}
}
