package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.StateOmitted,
	fixture{
		reason: "a value that was meant is not to be removed", schema: schema{"stringData": "string", "data": "string output"},
		program: "stringData: x", state: "data: eA==", planned: "stringData: x, data: eA==",
		want: "stringData state-omitted update: ignore-changes stringData, remove stringData !discards-value", bare: "stringData state-omitted update",
	},
	fixture{
		reason: "a block of zeros says nothing", schema: schema{"b": "block"}, program: "b: {x: 0}",
		want: "b state-omitted update: remove b, ignore-changes b", bare: "b state-omitted update: remove b",
	},
	fixture{
		reason: "its default would put it back", schema: schema{"b": "block default=block"}, program: "b: {x: 0}", only: sdkv2,
		want: "b state-omitted update: ignore-changes b", says: "Remove the default from the block",
	},
)
