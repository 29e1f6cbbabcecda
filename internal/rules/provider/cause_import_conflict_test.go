package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ImportConflict,
	fixture{
		reason: "the bridge drops one side", schema: schema{"a": "string excludes=b", "b": "string excludes=a"}, step: importing, only: sdkv2,
		state: "a: x, b: x", program: "a: x",
		want: "b import-conflict none: ignore-changes b; a import-conflict none: ignore-changes b",
	},
	fixture{
		reason: "both sides fail Check", schema: schema{"a": "string excludes=b", "b": "string excludes=a"}, step: importing, only: sdkv2,
		state: "a: x, b: x", program: "a: x, b: x", rejects: [2]string{"a", "conflicts with b"},
		want: "a import-conflict none: remove b; b import-conflict none: remove b",
	},
)
