// Package lifecycle takes one resource through the calls that the Pulumi engine would make, in process.
package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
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
	// Borrowed is set on a resource that was there before, and so is never deleted.
	Borrowed bool
	// creates varies the seed, so that a replacement gets another automatic name.
	creates int
	// replaced holds the resources that this one has taken the place of, until they are deleted.
	replaced []Resource
}

// New returns a resource that does not exist yet.
func New(server pulumirpc.ResourceProviderServer, token, name string) *Resource {
	return &Resource{Server: server, URN: resource.URN("urn:pulumi:test::test::" + token + "::" + name)}
}

// Configure gives the provider its settings.
func (r *Resource) Configure(ctx context.Context, settings *structpb.Struct) error {
	urn := "urn:pulumi:test::test::" + urns.ProviderPrefix + urns.Package(string(r.URN)) + "::default"
	checked, err := r.Server.CheckConfig(ctx, &pulumirpc.CheckRequest{Urn: urn, Olds: &structpb.Struct{}, News: settings})
	switch {
	case status.Code(err) == codes.Unimplemented:
	case err != nil:
		return fmt.Errorf("the provider's CheckConfig failed: %w", err)
	case len(checked.GetFailures()) > 0:
		return fmt.Errorf("the settings do not validate: %s", checked.GetFailures()[0].GetReason())
	default:
		settings = checked.GetInputs()
	}
	if _, err := r.Server.Configure(ctx, &pulumirpc.ConfigureRequest{Urn: &urn, Args: plain(settings), SendsOldInputs: true, SendsOldInputsToDelete: true}); err != nil {
		return fmt.Errorf("the provider's Configure failed: %w", err)
	}
	return nil
}

func (r *Resource) names() (urn, token, name string) {
	return string(r.URN), string(r.URN.Type()), r.URN.Name()
}

func (r *Resource) check(ctx context.Context, olds, program *structpb.Struct) (*structpb.Struct, error) {
	urn, token, name := r.names()
	return r.sendCheck(ctx, &pulumirpc.CheckRequest{Urn: urn, Type: token, Name: name, Olds: olds, News: plain(program), RandomSeed: fmt.Append(nil, urn, r.creates)})
}

func (r *Resource) sendCheck(ctx context.Context, request *pulumirpc.CheckRequest) (*structpb.Struct, error) {
	response, err := r.Server.Check(ctx, request)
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

// Replaces reports whether the engine would replace the resource.
func (p Plan) Replaces() bool { return p.Changes && lineage.Replaces(p.Answer) }

// Preview runs Check and Diff on a resource that exists.
func (r *Resource) Preview(ctx context.Context, program *structpb.Struct) (Plan, error) {
	checked, err := r.check(ctx, r.Inputs, program)
	if err != nil {
		return Plan{}, err
	}
	return r.plan(ctx, checked)
}

// Replay sends a Check as it is, and then the Diff, if there is one, with what that Check now returns.
func (r *Resource) Replay(ctx context.Context, check *pulumirpc.CheckRequest, diff *pulumirpc.DiffRequest) (Plan, error) {
	r.URN = resource.URN(check.GetUrn())
	r.ID = diff.GetId()
	r.IgnoreChanges = diff.GetIgnoreChanges()
	r.Inputs = plain(cmp.Or(diff.GetOldInputs(), check.GetOlds()))
	r.State = plain(diff.GetOlds())
	r.Borrowed = true
	checked, err := r.sendCheck(ctx, check)
	if err != nil || diff == nil {
		return Plan{}, err
	}
	return r.plan(ctx, checked)
}

func (r *Resource) plan(ctx context.Context, checked *structpb.Struct) (Plan, error) {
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
	if err != nil {
		return err
	}
	return r.Apply(ctx, plan, program)
}

// Apply carries out the plan that a preview of the program gave.
func (r *Resource) Apply(ctx context.Context, plan Plan, program *structpb.Struct) error {
	switch {
	case plan.Replaces():
		return r.replace(ctx, program, plan.Answer.GetDeleteBeforeReplace())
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

func (r *Resource) replace(ctx context.Context, program *structpb.Struct, deleteFirst bool) error {
	if deleteFirst {
		if err := r.Delete(ctx); err != nil {
			return err
		}
	}
	former := *r
	former.replaced = nil
	err := r.create(ctx, program)
	// A Create that fails may have made a resource all the same, and one may take over the old one's ID.
	if former.ID != r.ID {
		r.Borrowed, r.replaced = false, append(r.replaced, former)
	}
	if err != nil {
		return err
	}
	return r.deleteReplaced(ctx)
}

func (r *Resource) deleteReplaced(ctx context.Context) (failures error) {
	r.replaced = slices.DeleteFunc(r.replaced, func(former Resource) bool {
		err := former.Delete(ctx)
		failures = errors.Join(failures, err)
		return err == nil
	})
	return failures
}

func (r *Resource) create(ctx context.Context, program *structpb.Struct) error {
	r.creates++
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
	r.ID = response.GetId()
	r.Inputs = checked
	r.State = plain(response.GetProperties())
	return nil
}

// keepPartial records a resource that exists although its Create or Update failed, as the engine does.
func (r *Resource) keepPartial(err error, inputs *structpb.Struct) {
	for _, detail := range status.Convert(err).Details() {
		if partial, ok := detail.(*pulumirpc.ErrorResourceInitFailed); ok && partial.GetId() != "" {
			r.ID = partial.GetId()
			r.Inputs = inputs
			r.State = plain(partial.GetProperties())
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
	r.ID = response.GetId()
	r.State = plain(response.GetProperties())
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

// Delete removes the resource, if it exists, and any that it has replaced.
func (r *Resource) Delete(ctx context.Context) error {
	leftOver := r.deleteReplaced(ctx)
	if r.ID == "" || r.Borrowed {
		return leftOver
	}
	urn, token, name := r.names()
	if _, err := r.Server.Delete(ctx, &pulumirpc.DeleteRequest{Id: r.ID, Urn: urn, Type: token, Name: name, Properties: r.State, OldInputs: r.Inputs}); err != nil {
		return errors.Join(leftOver, fmt.Errorf("the provider's Delete failed: %w", err))
	}
	r.ID, r.Inputs, r.State = "", nil, nil
	return leftOver
}
