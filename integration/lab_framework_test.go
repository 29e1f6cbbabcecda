package integration

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	tflist "github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type frameworkProvider struct{ thing }

func (frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = "lab"
}

func (frameworkProvider) Schema(_ context.Context, _ provider.SchemaRequest, response *provider.SchemaResponse) {
	setting := providerschema.StringAttribute{Optional: true}
	response.Schema.Attributes = map[string]providerschema.Attribute{
		"region": setting, "token": setting, "default_tags": providerschema.MapAttribute{Optional: true, ElementType: types.StringType},
	}
}

func (frameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	if p.attributes == nil {
		return nil
	}
	return []func() resource.Resource{func() resource.Resource { return frameworkThing(p) }}
}

type frameworkThing struct{ thing }

func (frameworkThing) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = "lab_thing"
}

func (th frameworkThing) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	id := schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}}
	response.Schema.Attributes, response.Schema.Blocks = merged(th.attributes, attributes{"id": id}), th.blocks
}

func (th frameworkThing) store(ctx context.Context, operation string, from tftypes.Value, state *tfsdk.State, overwrites ...values) (problems diag.Diagnostics) {
	if err := th.call(operation); err != nil {
		problems.AddError(operation+" failed", err.Error())
	}
	state.Raw = must(tftypes.Transform(from, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() && v.Type().Is(tftypes.Bool) {
			return tftypes.NewValue(v.Type(), false), nil
		} else if !v.IsKnown() {
			return tftypes.NewValue(v.Type(), "thing"), nil
		}
		return v, nil
	}))
	if th.cloud != nil && operation == "create" {
		th.cloud.object = state.Raw
	} else if th.cloud != nil && operation == "read" {
		state.Raw = th.cloud.object
	}
	for name, value := range merged(overwrites...) {
		problems.Append(state.SetAttribute(ctx, path.Root(name), value)...)
	}
	return problems
}

func (th frameworkThing) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	response.Diagnostics = th.store(ctx, "create", request.Plan.Raw, &response.State, th.stores)
	response.Identity.SetAttribute(ctx, path.Root("id"), "thing")
}

func (th frameworkThing) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	response.Diagnostics = th.store(ctx, "update", request.Plan.Raw, &response.State, th.stores)
	response.Identity.SetAttribute(ctx, path.Root("id"), "thing")
}

func (th frameworkThing) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	response.Diagnostics = th.store(ctx, "read", request.State.Raw, &response.State, th.stores, th.reads)
	response.Identity.SetAttribute(ctx, path.Root("id"), "thing")
}

func (th frameworkThing) Delete(_ context.Context, _ resource.DeleteRequest, response *resource.DeleteResponse) {
	if err := th.call("delete"); err != nil {
		response.Diagnostics.AddError("delete failed", err.Error())
	}
}

func (frameworkThing) ImportState(ctx context.Context, request resource.ImportStateRequest, response *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), request, response)
}

func (th frameworkThing) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, response *resource.ModifyPlanResponse) {
	if th.modifyPlan != nil && !request.State.Raw.IsNull() && !request.Plan.Raw.IsNull() {
		th.modifyPlan(ctx, request, response)
	}
}

var optionalString = schema.StringAttribute{Optional: true}

func modified(attribute schema.StringAttribute, modifiers ...planmodifier.String) schema.StringAttribute {
	attribute.PlanModifiers = modifiers
	return attribute
}

func (p frameworkProvider) ListResources(context.Context) []func() tflist.ListResource {
	if p.attributes == nil || !p.lists {
		return nil
	}
	return []func() tflist.ListResource{func() tflist.ListResource { return frameworkThing(p) }}
}

func (frameworkThing) ListResourceConfigSchema(context.Context, tflist.ListResourceSchemaRequest, *tflist.ListResourceSchemaResponse) {
}

func (th frameworkThing) List(_ context.Context, _ tflist.ListRequest, stream *tflist.ListResultsStream) {
	if stream.Results = tflist.NoListResults; th.call("list") != nil {
		stream.Results = tflist.ListResultsStreamDiagnostics(diag.Diagnostics{diag.NewErrorDiagnostic("list failed", "")})
	}
}

func (frameworkThing) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, response *resource.IdentitySchemaResponse) {
	response.IdentitySchema.Attributes = map[string]identityschema.Attribute{"id": identityschema.StringAttribute{RequiredForImport: true}}
}
