// Package lifecycle takes one resource through the calls that the Pulumi engine would make, in process.
package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// ErrInvalid wraps the failures of a Check.
var ErrInvalid = errors.New("the inputs do not validate")

// Resource is one resource and its entry in the stack's state. ID is empty until it exists.
type Resource struct {
	Server        pulumirpc.ResourceProviderServer
	URN           resource.URN
	IgnoreChanges []string

	ID            string
	Inputs, State *structpb.Struct
}

// New returns a resource that does not exist yet.
func New(server pulumirpc.ResourceProviderServer, token, name string) *Resource {
	return &Resource{Server: server, URN: resource.URN("urn:pulumi:test::test::" + token + "::" + name)}
}

func (r *Resource) names() (urn, token, name string) {
	return string(r.URN), string(r.URN.Type()), r.URN.Name()
}

// plain unwraps secrets, as the engine does for a bridged provider.
func plain(bag *structpb.Struct) *structpb.Struct {
	var unwrap func(v *structpb.Value)
	unwrap = func(v *structpb.Value) {
		fields := v.GetStructValue().GetFields()
		if fields[resource.SigKey].GetStringValue() == resource.SecretSig {
			v.Kind = fields["value"].GetKind()
			unwrap(v)
			return
		}
		for _, field := range fields {
			unwrap(field)
		}
		for _, element := range v.GetListValue().GetValues() {
			unwrap(element)
		}
	}
	if bag = proto.CloneOf(bag); bag != nil {
		unwrap(structpb.NewStructValue(bag))
	}
	return bag
}

func (r *Resource) check(ctx context.Context, olds, program *structpb.Struct) (*structpb.Struct, error) {
	urn, token, name := r.names()
	response, err := r.Server.Check(ctx, &pulumirpc.CheckRequest{
		Urn: urn, Type: token, Name: name, Olds: olds, News: plain(program), RandomSeed: []byte(urn),
	})
	if err != nil {
		return nil, fmt.Errorf("the provider's Check failed: %w", err)
	}
	if failures := response.GetFailures(); len(failures) > 0 {
		return nil, fmt.Errorf("%w: %s", ErrInvalid, failures[0].GetReason())
	}
	return plain(response.GetInputs()), nil
}

func (r *Resource) diff(ctx context.Context, inputs *structpb.Struct) (*pulumirpc.DiffResponse, error) {
	urn, token, name := r.names()
	response, err := r.Server.Diff(ctx, &pulumirpc.DiffRequest{
		Id: r.ID, Urn: urn, Type: token, Name: name, Olds: r.State, OldInputs: r.Inputs, News: inputs, IgnoreChanges: r.IgnoreChanges,
	})
	if err != nil {
		return nil, fmt.Errorf("the provider's Diff failed: %w", err)
	}
	return response, nil
}

// Plan is the outcome of a preview.
type Plan struct {
	Checked *structpb.Struct
	Answer  *pulumirpc.DiffResponse
	Changes bool
}

// Preview runs Check and Diff on a resource that exists.
func (r *Resource) Preview(ctx context.Context, program *structpb.Struct) (Plan, error) {
	checked, err := r.check(ctx, r.Inputs, program)
	if err != nil {
		return Plan{}, err
	}
	answer, err := r.diff(ctx, checked)
	return Plan{Checked: checked, Answer: answer, Changes: changes(answer, r.Inputs, checked)}, err
}

// changes compares the inputs when the provider does not say, as the engine does.
func changes(answer *pulumirpc.DiffResponse, old, inputs *structpb.Struct) bool {
	if answer.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		return !proto.Equal(old, inputs)
	}
	return answer.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME
}

// Up creates, updates or replaces the resource, or only records its new inputs.
func (r *Resource) Up(ctx context.Context, program *structpb.Struct) error {
	if r.ID == "" {
		return r.create(ctx, program)
	}
	plan, err := r.Preview(ctx, program)
	switch {
	case err != nil:
		return err
	case len(plan.Answer.GetReplaces()) > 0:
		former := *r
		if err := r.create(ctx, program); err != nil || former.ID == r.ID {
			return err
		}
		return former.Delete(ctx)
	case plan.Changes:
		urn, token, name := r.names()
		response, err := r.Server.Update(ctx, &pulumirpc.UpdateRequest{
			Id: r.ID, Urn: urn, Type: token, Name: name, Olds: r.State, OldInputs: r.Inputs, News: plan.Checked, IgnoreChanges: r.IgnoreChanges,
		})
		if err != nil {
			r.keepPartial(err, plan.Checked)
			return fmt.Errorf("the provider's Update failed: %w", err)
		}
		r.State = plain(response.GetProperties())
	}
	r.Inputs = plan.Checked
	return nil
}

func (r *Resource) create(ctx context.Context, program *structpb.Struct) error {
	checked, err := r.check(ctx, &structpb.Struct{}, program)
	if err != nil {
		return err
	}
	urn, token, name := r.names()
	response, err := r.Server.Create(ctx, &pulumirpc.CreateRequest{Urn: urn, Type: token, Name: name, Properties: checked})
	if err != nil {
		r.keepPartial(err, checked)
		return fmt.Errorf("the provider's Create failed: %w", err)
	}
	r.ID, r.Inputs, r.State = response.GetId(), checked, plain(response.GetProperties())
	return nil
}

// keepPartial records a resource that exists although its Create or Update failed, as the engine does.
func (r *Resource) keepPartial(err error, inputs *structpb.Struct) {
	for _, detail := range status.Convert(err).Details() {
		if partial, ok := detail.(*pulumirpc.ErrorResourceInitFailed); ok && partial.GetId() != "" {
			r.ID, r.Inputs, r.State = partial.GetId(), inputs, plain(partial.GetProperties())
		}
	}
}

// Read replaces the resource's state and inputs with what the provider reads. Without state that is an import.
func (r *Resource) Read(ctx context.Context, id string) error {
	urn, token, name := r.names()
	response, err := r.Server.Read(ctx, &pulumirpc.ReadRequest{Id: id, Urn: urn, Type: token, Name: name, Properties: r.State, Inputs: r.Inputs})
	if err != nil {
		return fmt.Errorf("the provider's Read failed: %w", err)
	}
	if response.GetId() == "" {
		return errors.New("the provider's Read found no such resource")
	}
	r.ID, r.State = response.GetId(), plain(response.GetProperties())
	if response.GetInputs() != nil {
		r.Inputs = plain(response.GetInputs())
	}
	return nil
}

// Refresh reads the resource, and reports whether the engine would show that as a change.
func (r *Resource) Refresh(ctx context.Context) (changed bool, err error) {
	recorded := r.Inputs
	if err := r.Read(ctx, r.ID); err != nil {
		return false, err
	}
	answer, err := r.diff(ctx, recorded)
	return changes(answer, r.Inputs, recorded), err
}

// Import reads a resource that is not in the state and checks the inputs that it comes with, as `pulumi import` does.
func (r *Resource) Import(ctx context.Context, id string) error {
	if err := r.Read(ctx, id); err != nil {
		return err
	}
	_, err := r.check(ctx, r.Inputs, r.Inputs)
	return err
}

// Delete removes the resource, if it exists.
func (r *Resource) Delete(ctx context.Context) error {
	if r.ID == "" {
		return nil
	}
	urn, token, name := r.names()
	if _, err := r.Server.Delete(ctx, &pulumirpc.DeleteRequest{Id: r.ID, Urn: urn, Type: token, Name: name, Properties: r.State, OldInputs: r.Inputs}); err != nil {
		return fmt.Errorf("the provider's Delete failed: %w", err)
	}
	r.ID, r.Inputs, r.State = "", nil, nil
	return nil
}
