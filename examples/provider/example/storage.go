package example

import (
	"context"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/diffexplain/diffexplain/examples/provider/cloud"
)

// bucket is sound. Its storage class is there to be changed in the cloud.
func bucket() *schema.Resource {
	fields := map[string]*schema.Schema{
		"name":          name(),
		"storage_class": {Type: schema.TypeString, Optional: true, Computed: true},
		"labels":        {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
		"etag":          {Type: schema.TypeString, Computed: true},
	}
	return stored("bucket", fields, func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return fetch("bucket", d, fields, func(object cloud.Object) {
			if object["storage_class"] == "" {
				object["storage_class"] = "STANDARD"
			}
			object["etag"] = fmt.Sprint(crc32.ChecksumIEEE(fmt.Append(nil, object["storage_class"], object["labels"])))
		})
	})
}

// bucketACL takes a bucket's name with or without the API's prefix, and stores it with.
func bucketACL() *schema.Resource {
	const prefix = "b/"
	fields := map[string]*schema.Schema{
		"name": name(),
		"role": {Type: schema.TypeString, Required: true},
		"bucket": {
			Type: schema.TypeString, Required: true, ForceNew: true,
			DiffSuppressFunc: func(_, stored, wanted string, _ *schema.ResourceData) bool {
				return strings.TrimPrefix(stored, prefix) == strings.TrimPrefix(wanted, prefix)
			},
		},
	}
	return stored("acl", fields, func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return fetch("acl", d, fields, func(object cloud.Object) {
			object["bucket"] = prefix + strings.TrimPrefix(fmt.Sprint(object["bucket"]), prefix)
		})
	})
}
