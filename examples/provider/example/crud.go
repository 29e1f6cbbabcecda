package example

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/id"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/diffexplain/diffexplain/examples/provider/cloud"
)

// stored gives a resource its create, update and delete against the cloud. They end with its own read.
func stored(kind string, fields map[string]*schema.Schema, read schema.ReadContextFunc) *schema.Resource {
	write := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		if name, named := d.GetOk("name"); named {
			d.SetId(name.(string))
		} else if d.Id() == "" {
			d.SetId(id.UniqueId())
		}
		object := cloud.Object{}
		for name := range fields {
			object[name] = d.Get(name)
		}
		if err := cloud.Put(kind, d.Id(), object); err != nil {
			return diag.FromErr(err)
		}
		return read(ctx, d, meta)
	}
	return &schema.Resource{
		Schema:        fields,
		CreateContext: write,
		ReadContext:   read,
		UpdateContext: write,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(cloud.Delete(kind, d.Id()))
		},
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

// fetch reads an object into state. flatten stands for the code that turns an API response into state, which is where
// most providers go wrong.
func fetch(kind string, d *schema.ResourceData, fields map[string]*schema.Schema, flatten func(cloud.Object)) diag.Diagnostics {
	object, err := cloud.Get(kind, d.Id())
	if err != nil {
		return diag.FromErr(err)
	}
	if object == nil {
		d.SetId("")
		return nil
	}
	flatten(object)
	for name := range fields {
		err = errors.Join(err, d.Set(name, object[name]))
	}
	return diag.FromErr(err)
}

// sound is a resource whose state is just what the cloud has.
func sound(kind string, fields map[string]*schema.Schema) *schema.Resource {
	return stored(kind, fields, func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		return fetch(kind, d, fields, func(cloud.Object) {})
	})
}

func name() *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true}
}

// blocks returns the elements of a nested block in an API response.
func blocks(value any) []cloud.Object {
	elements, _ := value.([]any)
	var objects []cloud.Object
	for _, element := range elements {
		if object, ok := element.(cloud.Object); ok {
			objects = append(objects, object)
		}
	}
	return objects
}
