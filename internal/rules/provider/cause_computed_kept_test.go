package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ComputedKept,
	fixture{
		reason: "a removed value stays", schema: schema{"a": "string computed"}, old: "a: x", state: "a: x", planned: "a: x", only: sdkv2,
		want: "a computed-kept none: set a",
	},
	fixture{
		reason: "one that is not Computed goes", schema: schema{"a": "string"}, old: "a: x", state: "a: x",
		want: "a input-changed update", bare: "a input-changed update",
	},
)
