package example

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// network and subnet are sound. With a VM they make a chain along which a replacement travels.
func network() *schema.Resource {
	return sound("network", map[string]*schema.Schema{
		"cidr":        {Type: schema.TypeString, Required: true, ForceNew: true},
		"description": {Type: schema.TypeString, Optional: true},
	})
}

func subnet() *schema.Resource {
	return sound("subnet", map[string]*schema.Schema{
		"parent":      {Type: schema.TypeString, Required: true, ForceNew: true},
		"description": {Type: schema.TypeString, Optional: true},
	})
}
