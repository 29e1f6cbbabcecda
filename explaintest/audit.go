package explaintest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/audit"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/wrap/setup"
)

// AuditResult is what [Audit] found. It is in the order of the types' tokens.
type AuditResult struct {
	// Notes has what is likely a bug. Each note's URN has the type.
	Notes []explain.Note
	// Skipped has what could not be checked.
	Skipped []Skipped
	// Types counts the resource types that were tried, and Properties those of their properties that were checked.
	Types, Properties int
}

// Skipped is a property that [Audit] could not check, or with an empty Path the rest of a type.
type Skipped struct{ Token, Path, Reason string }

// Audit checks every resource type of a configured server, or those named, for diff bugs. The server must have been made
// with [WithPlans]. It is sent only GetSchema, Check, Diff and a preview's Create, several at a time.
//
// Audit makes up valid inputs from the schema, takes the planned state as stored, and edits each property in turn. It finds:
//   - an edit that is dropped
//   - a diff with no edit
//   - a default on a block, which only the bridge applies
//   - a default that replaces a resource whose state lacks it
//   - a string for which the Pulumi schema invites an object that cannot be converted
//
// It cannot see what a real Create or Read stores. Use [AssertLife] for that.
func Audit(ctx context.Context, server pulumirpc.ResourceProviderServer, tokens ...string) (AuditResult, error) {
	subjects, err := subjectsOf(ctx, server, tokens)
	if err != nil {
		return AuditResult{}, err
	}
	results := make([]audit.Result, len(subjects))
	// Twice the cores, as some plans wait for a cloud that is not there.
	turns := make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, subject := range subjects {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			results[i] = audit.Run(ctx, subject)
		})
	}
	running.Wait()

	all := AuditResult{Types: len(subjects)}
	for i, result := range results {
		all.Notes = append(all.Notes, result.Notes...)
		all.Properties += result.Checked
		for _, skip := range result.Skipped {
			all.Skipped = append(all.Skipped, Skipped{subjects[i].Token, skip.Path, skip.Reason})
		}
	}
	return all, ctx.Err()
}

func subjectsOf(ctx context.Context, server pulumirpc.ResourceProviderServer, tokens []string) (subjects []audit.Subject, err error) {
	wrapped, isWrapped := server.(setup.Wrapped)
	if !isWrapped || wrapped.Settings().Types == nil {
		return nil, errors.New("only a bridged provider's server can be audited, and it must be made with explaintest.WithPlans()")
	}
	settings := wrapped.Settings()
	types := settings.Types()
	for _, token := range tokens {
		if !slices.ContainsFunc(types, func(t evidence.ResourceType) bool { return t.Token == token }) {
			return nil, fmt.Errorf("the provider has no resource type %q", token)
		}
	}
	untyped := untypedInputs(ctx, server)
	for _, t := range types {
		if len(tokens) == 0 || slices.Contains(tokens, t.Token) {
			subjects = append(subjects, audit.Subject{
				ResourceType: t, Schema: settings.Schema(t.Token), Untyped: untyped[t.Token],
				Listen: func(receive func([]explain.Note)) pulumirpc.ResourceProviderServer { return listening(server, receive) },
			})
		}
	}
	return subjects, nil
}

// untypedInputs returns, by token, the inputs that the Pulumi schema types as Any. A type with no other kind has no real schema.
func untypedInputs(ctx context.Context, server pulumirpc.ResourceProviderServer) map[string][]string {
	var spec struct {
		Resources map[string]struct {
			InputProperties map[string]struct {
				Ref string `json:"$ref"`
			}
		}
	}
	response, err := server.GetSchema(ctx, &pulumirpc.GetSchemaRequest{})
	if err != nil || json.Unmarshal([]byte(response.GetSchema()), &spec) != nil {
		return nil
	}
	untyped := map[string][]string{}
	for token, resource := range spec.Resources {
		var names []string
		for name, property := range resource.InputProperties {
			if property.Ref == "pulumi.json#/Any" {
				names = append(names, name)
			}
		}
		if len(names) < len(resource.InputProperties) {
			untyped[token] = slices.Sorted(slices.Values(names))
		}
	}
	return untyped
}
