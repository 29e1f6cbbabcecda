package provider_test

import "github.com/diffexplain/diffexplain/explain"

var _ = shown(explain.InputUnknown,
	fixture{
		reason: "an unknown input", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		old: "a: x", state: "a: x", program: "a: UNKNOWN",
		want: "a input-unknown replace", bare: "a input-unknown replace",
	},
)
