// Package framework records the plans of a Plugin Framework provider, by decorating its protocol server.
package framework

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/terraform/protocol"
)

type listResources interface{ ListResourcesMap() shim.ResourceMap }

// Decorate returns a provider that records into each call's [evidence.Recorder]. It and its server have the
// optional List interfaces exactly when the inner ones do, because the bridge tests for them.
func Decorate(inner pf.ShimProvider) pf.ShimProvider {
	decorated := decorator{inner, &objectTypes{provider: inner}}
	if lists, ok := inner.(listResources); ok {
		return struct {
			decorator
			listResources
		}{decorated, lists}
	}
	return decorated
}

type decorator struct {
	pf.ShimProvider
	types *objectTypes
}

func (d decorator) Server(ctx context.Context) (tfprotov6.ProviderServer, error) {
	inner, err := d.ShimProvider.Server(ctx)
	if err != nil {
		return inner, err
	}
	recording := server{inner, d.types}
	if lists, ok := inner.(tfprotov6.ListResourceServer); ok {
		return struct {
			server
			tfprotov6.ListResourceServer
		}{recording, lists}, nil
	}
	return recording, nil
}

type server struct {
	tfprotov6.ProviderServer
	types *objectTypes
}

// stage runs one protocol call under a span, which fails on an error or an error diagnostic.
func stage[Request, Response any](
	ctx context.Context, name string, call func(context.Context, *Request) (*Response, error), request *Request,
	diagnostics func(*Response) []*tfprotov6.Diagnostic,
) (response *Response, err error) {
	evidence.FromContext(ctx).Stage(name, func() bool {
		if response, err = call(ctx, request); err != nil || response == nil {
			return true
		}
		for _, diagnostic := range diagnostics(response) {
			if diagnostic != nil && diagnostic.Severity == tfprotov6.DiagnosticSeverityError {
				return true
			}
		}
		return false
	})
	return response, err
}

func (s server) UpgradeResourceState(ctx context.Context, request *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return stage(ctx, "terraform upgrade state", s.ProviderServer.UpgradeResourceState, request,
		func(r *tfprotov6.UpgradeResourceStateResponse) []*tfprotov6.Diagnostic { return r.Diagnostics })
}

func (s server) ApplyResourceChange(ctx context.Context, request *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return stage(ctx, "terraform apply", s.ProviderServer.ApplyResourceChange, request,
		func(r *tfprotov6.ApplyResourceChangeResponse) []*tfprotov6.Diagnostic { return r.Diagnostics })
}

func (s server) PlanResourceChange(ctx context.Context, request *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	response, err := stage(ctx, "terraform plan", s.ProviderServer.PlanResourceChange, request,
		func(r *tfprotov6.PlanResourceChangeResponse) []*tfprotov6.Diagnostic { return r.Diagnostics })
	if recorder := evidence.FromContext(ctx); recorder != nil && err == nil && response != nil {
		recorder.Plan = func(schema *evidence.Schema) *evidence.Plan {
			return protocol.Plan(s.types.of(ctx, request.TypeName), schema, request, response)
		}
	}
	return response, err
}

func (s server) ReadResource(ctx context.Context, request *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if recorder := evidence.FromContext(ctx); recorder != nil {
		recorder.Plan = func(schema *evidence.Schema) *evidence.Plan {
			values := protocol.Values(s.types.of(ctx, request.TypeName), schema, request.CurrentState)
			if values != nil {
				return &evidence.Plan{Prior: &values[0]}
			}
			return nil
		}
	}
	return stage(ctx, "terraform read", s.ProviderServer.ReadResource, request,
		func(r *tfprotov6.ReadResourceResponse) []*tfprotov6.Diagnostic { return r.Diagnostics })
}

// objectTypes keeps the types of a provider's resources, which the bridge builds from the whole schema each time.
type objectTypes struct {
	provider pf.ShimProvider
	byName   sync.Map
}

// of returns nil for a resource that the provider does not have.
func (t *objectTypes) of(ctx context.Context, typeName string) tftypes.Type {
	known, _ := t.byName.Load(typeName)
	if objectType, isKnown := known.(tftypes.Type); isKnown {
		return objectType
	}
	resources, err := t.provider.Resources(ctx)
	if err != nil || !withName(resources.Has, typeName) {
		return nil
	}
	objectType := withName(resources.Schema, typeName).Type(ctx)
	t.byName.Store(typeName, objectType)
	return objectType
}

// withName calls a function whose parameter type is internal to the bridge and so cannot be named.
func withName[Name ~string, Result any](function func(Name) Result, name string) Result {
	return function(Name(name))
}
