package example

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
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

func (frameworkProvider) Schema(_ context.Context, _ provider.SchemaRequest, response *provider.SchemaResponse) {
	response.Schema.Attributes = map[string]providerschema.Attribute{"team": providerschema.StringAttribute{Optional: true}}
}

func (frameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (frameworkProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return queue{} }, func() resource.Resource { return queue{fixed: true} }}
}

// queue takes its policy as a JSON string. See Provider for how an object gets that far. Unless fixed, it also ignores
// an edit to its tier, and a refresh respells its policy.
type queue struct{ fixed bool }

// keepTier is meant to keep the tier that the cloud chose. It also keeps one that the program has changed.
type keepTier struct{}

func (keepTier) Description(context.Context) string         { return "Keeps the stored tier." }
func (keepTier) MarkdownDescription(context.Context) string { return "Keeps the stored tier." }

func (keepTier) PlanModifyString(_ context.Context, request planmodifier.StringRequest, response *planmodifier.StringResponse) {
	if !request.StateValue.IsNull() {
		response.PlanValue = request.StateValue
	}
}

type queueModel struct {
	ID     types.String `tfsdk:"id"`
	Name   types.String `tfsdk:"name"`
	Policy types.String `tfsdk:"policy"`
	Tier   types.String `tfsdk:"tier"`
}

func (q queue) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = "example_queue"
	if q.fixed {
		response.TypeName = "example_fixed_queue"
	}
}

func (q queue) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	var keep planmodifier.String = keepTier{}
	if q.fixed {
		keep = stringplanmodifier.UseStateForUnknown()
	}
	response.Schema.Attributes = map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name":   schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"policy": schema.StringAttribute{Required: true},
		"tier":   schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.String{keep}},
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
	if model.Tier.IsUnknown() {
		model.Tier = types.StringValue("basic")
	}
	if err := cloud.Put("queue", model.ID.ValueString(), cloud.Object{"policy": model.Policy.ValueString()}); err != nil {
		return failure(err)
	}
	return state.Set(ctx, model)
}

func (q queue) Read(ctx context.Context, request resource.ReadRequest, response *resource.ReadResponse) {
	var model queueModel
	response.Diagnostics = request.State.Get(ctx, &model)
	if response.Diagnostics.HasError() {
		return
	}
	object, err := cloud.Get("queue", model.ID.ValueString())
	switch {
	case err != nil:
		response.Diagnostics = failure(err)
	case object == nil:
		response.State.RemoveResource(ctx)
	default:
		// The cloud answers without the spaces. The fix keeps the stored spelling where that is all.
		policy := compact(fmt.Sprint(object["policy"]))
		if !q.fixed || policy != compact(model.Policy.ValueString()) {
			model.Policy = types.StringValue(policy)
		}
		response.Diagnostics = response.State.Set(ctx, model)
	}
}

func (queue) Delete(ctx context.Context, request resource.DeleteRequest, response *resource.DeleteResponse) {
	var model queueModel
	response.Diagnostics = request.State.Get(ctx, &model)
	if response.Diagnostics.HasError() {
		return
	}
	if err := cloud.Delete("queue", model.ID.ValueString()); err != nil {
		response.Diagnostics = failure(err)
	}
}

func compact(document string) string {
	var text bytes.Buffer
	if json.Compact(&text, []byte(document)) != nil {
		return document
	}
	return text.String()
}

func failure(err error) diag.Diagnostics {
	return diag.Diagnostics{diag.NewErrorDiagnostic("The cloud refused the call", err.Error())}
}
