package example

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/diffexplain/diffexplain/examples/provider/cloud"
)

// project cannot be imported cleanly unless fixed. The API renamed a field and answers with both names, and
// Read copies both although the schema allows only one.
func project(fixed bool) *schema.Resource {
	pattern := func(other string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ConflictsWith: []string{"cleanup_policy.0." + other}}
	}
	fields := map[string]*schema.Schema{
		"name":        name(),
		"description": {Type: schema.TypeString, Optional: true},
		"cleanup_policy": {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name_regex":        pattern("name_regex_delete"),
			"name_regex_delete": pattern("name_regex"),
		}}},
	}
	return stored("project", fields, func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return fetch("project", d, fields, func(object cloud.Object) {
			for _, policy := range blocks(object["cleanup_policy"]) {
				if fixed {
					continue
				}
				if policy["name_regex"] == "" {
					policy["name_regex"] = policy["name_regex_delete"]
				}
				policy["name_regex_delete"] = policy["name_regex"]
			}
		})
	})
}
