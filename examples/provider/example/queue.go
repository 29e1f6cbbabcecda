package example

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/diffexplain/diffexplain/examples/provider/cloud"
)

// frameworkProvider is the Plugin Framework half of the mux.
type frameworkProvider struct{}

func (frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = "example"
}

func (frameworkProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (frameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return queue{} }}
}

// queue takes its policy as a JSON string. See Provider for how an object gets that far.
type queue struct{}

type queueModel struct {
	ID     types.String `tfsdk:"id"`
	Name   types.String `tfsdk:"name"`
	Policy types.String `tfsdk:"policy"`
}

func (queue) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = "example_queue"
}

func (queue) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":   schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"policy": schema.StringAttribute{Required: true},
	}
}

func (q queue) Create(ctx context.Context, request resource.CreateRequest, response *resource.CreateResponse) {
	response.Diagnostics = q.write(ctx, request.Plan, &response.State)
}

func (q queue) Update(ctx context.Context, request resource.UpdateRequest, response *resource.UpdateResponse) {
	response.Diagnostics = q.write(ctx, request.Plan, &response.State)
}

func (queue) write(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State) diag.Diagnostics {
	var model queueModel
	if problems := plan.Get(ctx, &model); problems.HasError() {
		return problems
	}
	model.ID = model.Name
	if err := cloud.Put("queue", model.ID.ValueString(), cloud.Object{"policy": model.Policy.ValueString()}); err != nil {
		return failure(err)
	}
	return state.Set(ctx, model)
}

func (queue) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	var model queueModel
	if response.Diagnostics = request.State.Get(ctx, &model); response.Diagnostics.HasError() {
		return
	}
	switch object, err := cloud.Get("queue", model.ID.ValueString()); {
	case err != nil:
		response.Diagnostics = failure(err)
	case object == nil:
		response.State.RemoveResource(ctx)
	default:
		policy, _ := object["policy"].(string)
		model.Policy = types.StringValue(policy)
		response.Diagnostics = response.State.Set(ctx, model)
	}
}

func (queue) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	var model queueModel
	if response.Diagnostics = request.State.Get(ctx, &model); response.Diagnostics.HasError() {
		return
	}
	if err := cloud.Delete("queue", model.ID.ValueString()); err != nil {
		response.Diagnostics = failure(err)
	}
}

func failure(err error) diag.Diagnostics {
	return diag.Diagnostics{diag.NewErrorDiagnostic("The cloud refused the call", err.Error())}
}
