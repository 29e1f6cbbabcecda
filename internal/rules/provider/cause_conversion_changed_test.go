package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ConversionChanged,
	fixture{
		reason: "a boolean becomes a string that state spells otherwise", schema: schema{"m": "map"},
		program: "m: {k: true}", state: "m: {k: '1'}",
		want: "m.k conversion-changed/coerced update: match-state m.k, ignore-changes m.k", bare: "m.k conversion-changed/coerced update: match-state m.k",
	},
	fixture{
		reason: "a duplicate says nothing, so it can go", schema: schema{"s": "set"},
		old: "s: [p]", state: "s: [p]", program: "s: [p, p]", planned: "s: [p]",
		want: "s[1] conversion-changed/deduplicated none: remove s[1]", bare: anything,
	},
	fixture{
		reason: "a misspelt property was meant, so it is not to be removed", schema: schema{"a": "string"},
		old: none, program: "b: x", planned: none,
		want: "b conversion-changed/dropped none", says: "Check the property's name", bare: anything,
	},
)
