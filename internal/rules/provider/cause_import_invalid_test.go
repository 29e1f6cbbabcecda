package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ImportInvalid,
	fixture{
		reason: "the cloud's value fails Check", schema: schema{"a": "string forcenew"}, step: importing,
		state: "a: x", program: "a: x", rejects: [2]string{"a", "invalid"},
		want: "a import-invalid error: set a !replaces", bare: "a import-invalid error: set a !replaces",
	},
	fixture{
		reason: "the program's own does", schema: schema{"a": "string"}, step: importing,
		state: "a: x", old: "a: x", program: "a: z", rejects: [2]string{"a", "invalid"},
	},
)
