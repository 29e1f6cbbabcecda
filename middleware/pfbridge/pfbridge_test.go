package pfbridge_test

import (
	"context"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	tfresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	pftfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/explaintest"
	"github.com/diffexplain/diffexplain/middleware/pfbridge"
)

// These tests run on the oldest bridge that the library supports. The integration tests use the one that providers pin.

type cloud struct{ stored *tftypes.Value }

func (cloud) Metadata(_ context.Context, _ provider.MetadataRequest, response *provider.MetadataResponse) {
	response.TypeName = "cloud"
}
func (cloud) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (cloud) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (cloud) DataSources(context.Context) []func() datasource.DataSource                        { return nil }

func (c cloud) Resources(context.Context) []func() tfresource.Resource {
	return []func() tfresource.Resource{func() tfresource.Resource { return &queue{c.stored} }}
}

// queue is the cloud's one object. Its fault is that it drops an edit to its tier.
type queue struct{ stored *tftypes.Value }

type keepStored struct{}

func (keepStored) Description(context.Context) string         { return "" }
func (keepStored) MarkdownDescription(context.Context) string { return "" }

func (keepStored) PlanModifyString(_ context.Context, request planmodifier.StringRequest, response *planmodifier.StringResponse) {
	if !request.StateValue.IsNull() {
		response.PlanValue = request.StateValue
	}
}

func (*queue) Metadata(_ context.Context, _ tfresource.MetadataRequest, response *tfresource.MetadataResponse) {
	response.TypeName = "cloud_queue"
}

func (*queue) Schema(_ context.Context, _ tfresource.SchemaRequest, response *tfresource.SchemaResponse) {
	response.Schema.Attributes = map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true, Default: stringdefault.StaticString("queue")},
		"zone":   schema.StringAttribute{Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
		"tier":   schema.StringAttribute{Optional: true, Computed: true, PlanModifiers: []planmodifier.String{keepStored{}}},
		"groups": schema.SetAttribute{Optional: true, ElementType: types.StringType},
	}
	response.Schema.Blocks = map[string]schema.Block{"rule": schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{
		Attributes: map[string]schema.Attribute{"port": schema.Int64Attribute{Optional: true}},
	}}}
}

func (q *queue) Create(_ context.Context, request tfresource.CreateRequest, response *tfresource.CreateResponse) {
	*q.stored, response.State.Raw = request.Plan.Raw, request.Plan.Raw
}

func (q *queue) Update(_ context.Context, request tfresource.UpdateRequest, response *tfresource.UpdateResponse) {
	*q.stored, response.State.Raw = request.Plan.Raw, request.Plan.Raw
}

func (q *queue) Read(_ context.Context, _ tfresource.ReadRequest, response *tfresource.ReadResponse) {
	response.State.Raw = *q.stored
}

func (q *queue) ImportState(_ context.Context, _ tfresource.ImportStateRequest, response *tfresource.ImportStateResponse) {
	response.State.Raw = *q.stored
}

func (*queue) Delete(context.Context, tfresource.DeleteRequest, *tfresource.DeleteResponse) {}

const token = "cloud:index:Queue"

// shims has the two ways in which the bridge is given such a provider: its code, or only its protocol server.
var shims = map[string]func(context.Context, provider.Provider) shim.Provider{
	"framework": func(_ context.Context, p provider.Provider) shim.Provider { return pftfbridge.ShimProvider(p) },
	"protocol": func(ctx context.Context, p provider.Provider) shim.Provider {
		return proto.New(ctx, providerserver.NewProtocol6(p)())
	},
}

func newServer(t *testing.T, kind string) pulumirpc.ResourceProviderServer {
	t.Helper()
	info := tfbridge.ProviderInfo{
		Name: "cloud", Version: "1.0.0", P: shims[kind](t.Context(), cloud{new(tftypes.Value)}),
		Resources: map[string]*tfbridge.ResourceInfo{"cloud_queue": {Tok: token}}, MetadataInfo: tfbridge.NewProviderMetadata(nil),
	}
	server, err := pfbridge.NewServer(t.Context(), nil, "cloud", info, pfbridge.ProviderMetadata{PackageSchema: []byte("{}")}, explaintest.WithPlans())
	if err == nil {
		_, err = server.Configure(t.Context(), &pulumirpc.ConfigureRequest{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func inputs(zone, tier string, port int, groups ...any) resource.PropertyMap {
	return resource.NewPropertyMapFromMap(map[string]any{
		"zone": zone, "tier": tier, "groups": append(groups, "all"), "rules": []any{map[string]any{"port": port}},
	})
}

func TestNotesRestOnTheProvidersOwnPlan(t *testing.T) {
	for kind := range shims {
		for want, after := range map[string]resource.PropertyMap{
			"":                                inputs("a", "gold", 80, "x", "y"),
			"zone input-changed replace plan": inputs("b", "gold", 80, "y", "x"),
			"rules[0].port input-changed update plan": inputs("a", "gold", 443, "x", "y"),
			"tier diff-suppressed none plan":          inputs("a", "iron", 80, "x", "y"),
		} {
			var got []string
			for _, note := range explaintest.Notes(t, newServer(t, kind), token, inputs("a", "gold", 80, "x", "y"), after) {
				if !note.Standing {
					got = append(got, fmt.Sprint(note.Path, " ", note.Cause, " ", note.Effect, " ", note.Evidence))
				}
			}
			if strings.Join(got, "; ") != want {
				t.Errorf("%s: got %q, want %q", kind, got, want)
			}
		}
	}
}

func TestADroppedEditNamesTheModifier(t *testing.T) {
	notes := explaintest.Notes(t, newServer(t, "framework"), token, inputs("a", "gold", 80), inputs("a", "iron", 80))
	if len(notes) != 1 || notes[0].Source == nil || path.Base(notes[0].Source.Function) != "pfbridge_test.keepStored.PlanModifyString" {
		t.Errorf("%+v", notes)
	}
}

func TestAHealthyLifePasses(t *testing.T) {
	for kind := range shims {
		explaintest.AssertLife(t.Context(), t, explaintest.Resource{Server: newServer(t, kind), Token: token, IgnoreChanges: []string{"groups"}},
			explaintest.Create(inputs("a", "gold", 80)), explaintest.Preview(inputs("a", "gold", 80, "ignored")),
			explaintest.Edit(inputs("a", "gold", 443)), explaintest.Refresh(), explaintest.Import(""), explaintest.Replace(inputs("b", "gold", 443)))
	}
}

func TestAuditFindsTheDroppedEdit(t *testing.T) {
	for kind := range shims {
		result, err := explaintest.Audit(t.Context(), newServer(t, kind), token)
		if err != nil || len(result.Notes) != 1 || result.Notes[0].Path != "tier" || result.Properties != 4 || result.Skipped != nil {
			t.Errorf("%s: %v, %+v", kind, err, result)
		}
	}
	if _, err := explaintest.Audit(t.Context(), newServer(t, "framework"), "cloud:index:Typo"); err == nil {
		t.Error("a type that does not exist passes")
	}
	if _, err := explaintest.Audit(t.Context(), pulumirpc.UnimplementedResourceProviderServer{}); err == nil {
		t.Error("a server without a schema passes")
	}
}
