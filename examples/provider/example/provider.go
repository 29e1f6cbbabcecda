// Package example is a Terraform provider with the faults that real ones have, bridged to Pulumi.
package example

import (
	"context"
	_ "embed"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pftfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/tokens"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	pulumischema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

//go:generate go run ../tfgen schema --out . --skip-docs --skip-examples

// Schema is the generated Pulumi schema.
//
//go:embed schema.json
var Schema []byte

//go:embed bridge-metadata.json
var metadata []byte

// Provider returns the bridge's description of the provider.
func Provider() tfbridge.ProviderInfo {
	sdk := &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"example_vm":            vm(false),
		"example_fixed_vm":      vm(true),
		"example_project":       project(false),
		"example_fixed_project": project(true),
		"example_bucket":        bucket(),
		"example_bucket_acl":    bucketACL(),
		"example_network":       network(),
		"example_subnet":        subnet(),
		"example_topic":         topic(false),
		"example_fixed_topic":   topic(true),
	}}
	sdk.Schema = map[string]*schema.Schema{"team": {Type: schema.TypeString, Optional: true}}
	sdk.ConfigureContextFunc = func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) { return d.Get("team"), nil }
	info := tfbridge.ProviderInfo{
		Name:         "example",
		Version:      "1.0.0",
		P:            pftfbridge.MuxShimWithPF(context.Background(), shimv2.NewProvider(sdk), frameworkProvider{}),
		MetadataInfo: tfbridge.NewProviderMetadata(metadata),
		// The fault: the Pulumi schema invites a document, and nothing turns that into the string Terraform takes.
		SchemaPostProcessor: func(spec *pulumischema.PackageSpec) {
			spec.Resources["example:index/queue:Queue"].InputProperties["policy"] = pulumischema.PropertySpec{
				TypeSpec: pulumischema.TypeSpec{Ref: "pulumi.json#/Any"},
			}
		},
	}
	info.MustComputeTokens(tokens.SingleModule("example_", "index", tokens.MakeStandard("example")))
	return info
}
