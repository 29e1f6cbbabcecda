package example

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/diffexplain/diffexplain/examples/provider/cloud"
)

// leastPartitions is what the cloud gives a topic that asks for fewer.
const leastPartitions = 4

// topic has four faults unless fixed. They show only with an earlier release's state, with the provider's setting
// team, with a context that is signed in, and under ignoreChanges.
func topic(fixed bool) *schema.Resource {
	fields := map[string]*schema.Schema{
		"name":            name(),
		"retention_hours": {Type: schema.TypeInt, Optional: true},
		"partitions":      {Type: schema.TypeInt, Optional: true, Default: leastPartitions},
		"labels":          {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		"revision":        {Type: schema.TypeString, Computed: true},
	}
	r := stored("topic", fields, func(ctx context.Context, d *schema.ResourceData, team any) diag.Diagnostics {
		if !fixed {
			// The caller's session goes with its context.
			ctx = context.TODO()
		}
		return fetch("topic", d, fields, func(object cloud.Object) {
			asked, _ := object["partitions"].(float64)
			object["partitions"] = max(asked, leastPartitions)
			object["revision"] = "1"
			labels, _ := object["labels"].(cloud.Object)
			if !cloud.IsSignedIn(ctx) {
				delete(labels, "private")
			}
			// The cloud labels what a team makes. That label is not the program's, so it does not belong in state.
			if labels != nil && team != "" && !fixed {
				labels["team"] = team
			}
		})
	})
	r.SchemaVersion = 1
	r.StateUpgraders = []schema.StateUpgrader{{
		Version: 0, Type: r.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
			// The API once counted in days, but state has always had hours.
			if hours, has := state["retention_hours"].(float64); has && !fixed {
				state["retention_hours"] = hours * 24
			}
			return state, nil
		},
	}}
	if !fixed {
		// This runs before ignoreChanges does, and so sees a change that will not be made.
		r.CustomizeDiff = customdiff.ComputedIf("revision", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("partitions") })
	}
	return r
}
