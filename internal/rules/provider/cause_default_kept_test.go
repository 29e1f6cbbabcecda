package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.DefaultKept,
	fixture{
		reason: "the default has changed", schema: schema{"a": "string default=new"},
		checked: "a: old, __defaults: [a]", state: "a: old", only: sdkv2,
		want: "a default-kept/schema none: match-state a, set a",
	},
	fixture{
		reason: "the plan fails with the old default in it", schema: schema{"a": "string forcenew default=new"},
		checked: "a: old, __defaults: [a]", state: "a: old", fails: "gone", only: sdkv2,
		want: "a default-kept/schema error: set a !replaces",
	},
	fixture{
		reason: "the default is as it was", schema: schema{"a": "string default=old"},
		checked: "a: old, __defaults: [a]", state: "a: old", only: sdkv2,
	},
)
