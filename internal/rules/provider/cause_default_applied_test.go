package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.DefaultApplied,
	fixture{
		reason: "state predates a property, and only the new version can read it", schema: schema{"a": "string forcenew default=x"},
		old: none, checked: "a: x, __defaults: [a]", replaces: []string{"a"}, only: sdkv2,
		want: "a default-applied/schema replace: run, ignore-changes a", says: "`pulumi refresh --run-program --stack dev`",
	},
	fixture{
		reason: "Terraform applies the default itself", schema: schema{"a": "string computed default=x"},
		state: "a: z", planned: "a: x",
		want: "a default-applied/schema update: match-state a, ignore-changes a", bare: anything,
	},
	fixture{
		reason: "the bridge fills in a block that the provider does not store", schema: schema{"b": "block default=block"},
		checked: "b: {x: 0}, __defaults: [b]", only: sdkv2,
		want: "b default-applied/schema update: ignore-changes b", says: "although Terraform does not",
	},
)
