package example

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/diffexplain/diffexplain/examples/provider/cloud"
)

// vm has two faults unless fixed: it updates on every run, with a speed of zeros or with none, and it ignores an edit.
func vm(fixed bool) *schema.Resource {
	limit := &schema.Schema{Type: schema.TypeInt, Optional: true, Default: 0}
	speed := &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
		"read": limit, "write": limit,
	}}}
	disk := &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
		"label": {Type: schema.TypeString, Required: true},
		"speed": speed,
	}}}
	if !fixed {
		// Terraform never asks a block for its default, so this does no harm there. The bridge does ask.
		speed.DefaultFunc = func() (any, error) { return []any{map[string]any{"read": 0, "write": 0}}, nil }
		// Meant to quiet the limits that the cloud adjusts by itself. It also swallows every edit to them.
		disk.DiffSuppressFunc = func(key, old, _ string, _ *schema.ResourceData) bool {
			return strings.Contains(key, ".speed.0.") && old != ""
		}
	}
	fields := map[string]*schema.Schema{
		"name":   name(),
		"size":   {Type: schema.TypeString, Optional: true, Default: "small"},
		"subnet": {Type: schema.TypeString, Optional: true, ForceNew: true},
		"disk":   disk,
	}
	return stored("vm", fields, func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return fetch("vm", d, fields, func(object cloud.Object) {
			for i, disk := range blocks(object["disk"]) {
				speeds := blocks(disk["speed"])
				unlimited := len(speeds) == 0 || speeds[0]["read"] == 0.0 && speeds[0]["write"] == 0.0
				// Zero means "no limit", so the block looks needless. The fix keeps it when the program has it.
				if _, wanted := d.GetOk(fmt.Sprintf("disk.%d.speed.#", i)); unlimited && (!fixed || !wanted) {
					delete(disk, "speed")
				}
			}
		})
	})
}
