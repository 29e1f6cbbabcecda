package integration

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	pfschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pftfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi-terraform-bridge/v3/unstable/metadata"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
	"github.com/diffexplain/diffexplain/middleware"
	"github.com/diffexplain/diffexplain/middleware/bridge"
	"github.com/diffexplain/diffexplain/middleware/pfbridge"
)

// The lab provider has one resource, which each test defines.
const (
	labToken   = "lab:index:Thing"
	labVersion = "1.0.0"
)

type kind string

const (
	sdkKind       kind = "sdkv2"
	frameworkKind kind = "framework"
	muxedKind     kind = "muxed"
	plainKind     kind = "unbridged"
)

var allKinds = []kind{sdkKind, frameworkKind, muxedKind, plainKind}

type (
	fields     = map[string]*schema.Schema
	attributes = map[string]pfschema.Attribute
	values     = map[string]any
	overrides  = map[string]*tfbridge.SchemaInfo
)

// thing defines the resource: for SDKv2 by fields, for the Plugin Framework by attributes.
type thing struct {
	fields     fields
	customize  schema.CustomizeDiffFunc
	upgrade    schema.StateUpgradeFunc
	attributes attributes
	blocks     map[string]pfschema.Block
	modifyPlan func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)
	info       tfbridge.ResourceInfo
	// stores overwrites attributes after every create, update and read, and reads after a read alone.
	stores, reads values
	// cloud, if set, keeps what was last created, and every read returns that.
	cloud *cloud
	// idFrom is the attribute that an SDKv2 thing takes its ID from.
	idFrom string
	// lists makes a Plugin Framework thing a list resource too.
	lists bool
	// called hears of each create, read, update and delete, and may fail it.
	called func(operation string) error
	// configuring may fail the Configure of an SDKv2 or a native provider.
	configuring func() error
	// settings takes the place of an SDKv2 provider's usual ones, and tokenReplaces makes one more of those replace the provider.
	settings      fields
	tokenReplaces bool
	// mapsNamesOnly gives a native provider a Terraform mapping without schemas, as Pulumi's Kubernetes provider has.
	mapsNamesOnly bool
}

// cloud holds one thing, as each SDK has it.
type cloud struct {
	fields values
	object tftypes.Value
}

func (th thing) kind() kind {
	if th.attributes != nil {
		return frameworkKind
	}
	return sdkKind
}

func (th thing) call(operation string) error {
	if th.called == nil {
		return nil
	}
	return th.called(operation)
}

func (th thing) sdkProvider() *schema.Provider {
	p := &schema.Provider{
		Schema: fields{"region": optional(schema.TypeString), "token": optional(schema.TypeString), "default_tags": stringMap()},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			if th.configuring != nil {
				return nil, diag.FromErr(th.configuring())
			}
			return d.Get("default_tags"), nil
		},
	}
	if th.settings != nil {
		p.Schema = merged(th.settings, fields{"default_tags": stringMap()})
	}
	if th.fields == nil {
		return p
	}
	operation := func(name string, overwrites ...values) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			if d.SetId("thing"); th.idFrom != "" {
				d.SetId(d.Get(th.idFrom).(string))
			}
			err := th.call(name)
			if th.cloud != nil && name == "create" {
				th.cloud.fields = values{}
				for key := range th.fields {
					th.cloud.fields[key] = d.Get(key)
				}
			} else if th.cloud != nil && name == "read" {
				overwrites = []values{th.cloud.fields}
			}
			for _, overwrite := range overwrites {
				for key, value := range overwrite {
					err = errors.Join(err, d.Set(key, value))
				}
			}
			return diag.FromErr(err)
		}
	}
	r := &schema.Resource{
		Schema: th.fields, CustomizeDiff: th.customize,
		CreateContext: operation("create", th.stores), UpdateContext: operation("update", th.stores),
		ReadContext: operation("read", th.stores, th.reads), DeleteContext: operation("delete"),
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
	if th.upgrade != nil {
		r.SchemaVersion = 1
		r.StateUpgraders = []schema.StateUpgrader{{Version: 0, Type: r.CoreConfigSchema().ImpliedType(), Upgrade: th.upgrade}}
	}
	p.ResourcesMap = map[string]*schema.Resource{"lab_thing": r}
	return p
}

func (th thing) providerInfo(k kind) tfbridge.ProviderInfo {
	resourceInfo := th.info
	resourceInfo.Tok = labToken
	info := tfbridge.ProviderInfo{
		Name: "lab", Version: labVersion, MetadataInfo: tfbridge.NewProviderMetadata(nil),
		Resources: map[string]*tfbridge.ResourceInfo{"lab_thing": &resourceInfo},
	}
	switch k {
	case frameworkKind:
		info.P = pftfbridge.ShimProvider(frameworkProvider{th})
	case muxedKind:
		info.P = pftfbridge.MuxShimWithPF(context.Background(), shimv2.NewProvider(th.sdkProvider()), frameworkProvider{th})
		server := slices.Index([]kind{sdkKind, frameworkKind}, th.kind())
		must(0, metadata.Set(info.GetMetadata(), "mux", values{"resources": values{labToken: server}}))
	default:
		info.P = shimv2.NewProvider(th.sdkProvider())
	}
	info.Config = overrides{"region": {ForcesProviderReplace: tfbridge.True()}}
	if th.tokenReplaces {
		info.Config["token"] = info.Config["region"]
	}
	return info
}

// pulumiSchema types every property as Any, so that a program's values reach the provider as written.
func pulumiSchema(info tfbridge.ProviderInfo) []byte {
	untyped := func(properties shim.SchemaMap, names overrides) values {
		specs := values{}
		properties.Range(func(name string, attribute shim.Schema) bool {
			spec := values{"$ref": "pulumi.json#/Any"}
			if attribute.WriteOnly() {
				// As the bridge's generator does.
				spec["description"] = "**NOTE:** This field is write-only and its value will not be updated in state as part of read operations."
			}
			if name != "id" {
				specs[tfbridge.TerraformToPulumiNameV2(name, properties, names)] = spec
			}
			return true
		})
		return specs
	}
	properties := untyped(info.P.ResourcesMap().Get("lab_thing").Schema(), info.Resources["lab_thing"].Fields)
	return must(json.Marshal(values{
		"name": "lab", "version": labVersion,
		"provider":  values{"inputProperties": untyped(info.P.Schema(), nil)},
		"resources": values{labToken: values{"inputProperties": properties, "properties": properties}},
	}))
}

// server builds the provider in process. With no options it is bare.
func (th thing) server(k kind, options ...middleware.Option) pulumirpc.ResourceProviderServer {
	ctx, info := context.Background(), th.providerInfo(k)
	switch spec := pulumiSchema(info); k {
	case sdkKind:
		return must(bridge.NewServer(ctx, nil, "lab", labVersion, info, spec, options...))
	case frameworkKind:
		return must(pfbridge.NewServer(ctx, nil, "lab", info, pfbridge.ProviderMetadata{PackageSchema: spec}, options...))
	case muxedKind:
		return must(pfbridge.NewMuxedServer(ctx, nil, "lab", info, spec, options...))
	default:
		return middleware.Wrap(&unbridged{thing: th}, options...)
	}
}

// main runs the provider as a process, through our Main or the original one.
func (th thing) main(k kind, wrapped bool) {
	ctx, info := context.Background(), th.providerInfo(k)
	spec := pulumiSchema(info)
	factory := func(*provider.HostClient) (pulumirpc.ResourceProviderServer, error) { //nolint:govet,staticcheck // The oldest bridge's Pulumi has it only here.
		return &unbridged{thing: th}, nil
	}
	var err error
	switch meta := (pfbridge.ProviderMetadata{PackageSchema: spec}); {
	case k == sdkKind && wrapped:
		bridge.Main("lab", labVersion, info, spec)
	case k == sdkKind:
		tfbridge.Main("lab", labVersion, info, spec)
	case k == frameworkKind && wrapped:
		pfbridge.Main(ctx, "lab", info, meta)
	case k == frameworkKind:
		pftfbridge.Main(ctx, "lab", info, meta)
	case k == muxedKind && wrapped:
		pfbridge.MainWithMuxer(ctx, "lab", info, spec)
	case k == muxedKind:
		pftfbridge.MainWithMuxer(ctx, "lab", info, spec)
	case wrapped:
		err = middleware.Main("lab", factory)
	default:
		err = provider.Main("lab", factory) //nolint:govet,staticcheck // The same.
	}
	if err != nil {
		cmdutil.ExitError(err.Error())
	}
}

// launch tells a copy of the test program to be the lab provider.
type launch struct {
	Case        string
	Kind        kind
	Later, Bare bool
}

const launchVariable = "LAB_LAUNCH"

func (l launch) variable() string { return launchVariable + "=" + string(must(json.Marshal(l))) }

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == labLanguage {
		serveLanguage()
	}
	if filepath.Base(os.Args[0]) == policyPack {
		servePolicyPack()
	}
	if len(os.Args) == 3 && os.Args[1] == automationArgument {
		automate(os.Args[2])
		return
	}
	if text := os.Getenv(launchVariable); text != "" {
		recordAnswers()
		var l launch
		must(0, json.Unmarshal([]byte(text), &l))
		caseNamed(l.Case).thingAt(l.Later).main(l.Kind, !l.Bare)
		return
	}
	sandbox.IsolateEnvironment()
	flag.Parse()
	// A benchmark's bare preview is to cost what a user's does.
	if flag.Lookup("test.bench").Value.String() == "" {
		sandbox.UseKeyService()
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func optional(t schema.ValueType) *schema.Schema { return &schema.Schema{Type: t, Optional: true} }

func text() *schema.Schema { return optional(schema.TypeString) }

func stringMap() *schema.Schema { return of(schema.TypeMap, &schema.Schema{Type: schema.TypeString}) }

func stringsIn(t schema.ValueType) *schema.Schema {
	return of(t, &schema.Schema{Type: schema.TypeString})
}

func blocksIn(t schema.ValueType, block fields) *schema.Schema {
	return of(t, &schema.Resource{Schema: block})
}

func oneBlock(block fields) *schema.Schema {
	return with(blocksIn(schema.TypeList, block), func(s *schema.Schema) { s.MaxItems = 1 })
}

func of(t schema.ValueType, element any) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: element}
}

func with(s *schema.Schema, changes ...func(*schema.Schema)) *schema.Schema {
	for _, change := range changes {
		change(s)
	}
	return s
}

func forceNew(s *schema.Schema) { s.ForceNew = true }
func computed(s *schema.Schema) { s.Computed = true }
func output(s *schema.Schema)   { s.Optional, s.Computed = false, true }
func required(s *schema.Schema) { s.Optional, s.Required = false, true }

func defaulting(value any) func(*schema.Schema) { return func(s *schema.Schema) { s.Default = value } }

func suppressing(equal func(stored, wanted string) bool) func(*schema.Schema) {
	return func(s *schema.Schema) {
		s.DiffSuppressFunc = func(_, stored, wanted string, _ *schema.ResourceData) bool { return equal(stored, wanted) }
	}
}

func merged[M ~map[K]V, K comparable, V any](parts ...M) M {
	all := M{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func numbered[T any](count int, build func(name string) T) []T {
	items := make([]T, count)
	for i := range items {
		items[i] = build(fmt.Sprint("item", i))
	}
	return items
}
