package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ImportInvalid,
	fixture{
		reason: "a program has it too, so Pulumi fails", schema: schema{"a": "string", "b": "string"}, step: importing, only: sdkv2,
		old: "a: x", state: "a: x", program: "a: x, b: y", rejects: [2]string{"a", "expected one of"},
		want: "a import-invalid error: set a",
	},
	fixture{
		reason: "the cloud's value fails Check", schema: schema{"a": "string forcenew"}, step: importing,
		state: "a: x", program: "a: x", rejects: [2]string{"a", "invalid"},
		want: "a import-invalid none: set a !replaces", bare: "a import-invalid none: set a !replaces",
	},
	fixture{
		reason: "the program's own does", schema: schema{"a": "string"}, step: importing,
		state: "a: x", old: "a: x", program: "a: z", rejects: [2]string{"a", "invalid"},
	},
)
