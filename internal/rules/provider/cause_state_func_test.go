package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.StateFunc,
	fixture{
		reason: "the program holds the function's result", schema: schema{"a": "string statefunc"},
		old: "a: x", program: "a: hash", state: "a: hash", planned: "a: hash2", only: sdkv2,
		want: "a state-func update: set a, ignore-changes a",
	},
	fixture{
		reason: "an edit gives the same result", schema: schema{"a": "string statefunc"},
		old: "a: x", program: "a: z", state: "a: hash", planned: "a: hash", only: sdkv2,
		want: "a state-func none",
	},
)
