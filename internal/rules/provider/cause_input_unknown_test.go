package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.InputUnknown,
	fixture{
		reason: "an unknown input", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		old: "a: x", state: "a: x", program: "a: UNKNOWN",
		want: "a input-unknown replace", bare: "a input-unknown replace",
	},
)
