package gofunc

import "testing"

func TestAFunctionOfTheTerraformProviderNamesItsModule(t *testing.T) {
	for function, want := range map[string]string{
		"example.com/org/terraform-provider-db/db.read":                    "example.com/org/terraform-provider-db",
		"example.com/org/terraform-provider-big-db/v5/internal.(*vm).Read": "example.com/org/terraform-provider-big-db/v5",
		"example.com/org/terraform-provider-db/vm.read.func1":              "example.com/org/terraform-provider-db",
		"example.com/org/pulumi-db/provider.Provider.func1":                "",
	} {
		if got := upstream.FindString(function); got != want {
			t.Errorf("%s: %q", function, got)
		}
	}
}
