package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.StateDiffers,
	fixture{
		reason: "applying it would replace the resource", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		program: "a: DEFAULT", state: "a: C",
		want: "a state-differs replace: match-state a !adopts-drift, ignore-changes a", bare: "a state-differs replace: match-state a !adopts-drift",
	},
	fixture{
		reason: "in place it may be applied", schema: schema{"a": "string"}, program: "a: DEFAULT", state: "a: C",
		want: "a state-differs update: match-state a !adopts-drift, apply, ignore-changes a", bare: "a state-differs update: match-state a !adopts-drift, apply",
	},
	fixture{
		reason: "not while another path replaces", schema: schema{"a": "string forcenew", "b": "string"}, replaces: []string{"a"},
		old: "a: x, b: p", program: "a: z, b: p", state: "a: x, b: q",
		want: "a input-changed replace; b state-differs update: match-state b !adopts-drift, ignore-changes b", bare: anything,
	},
	fixture{
		reason: "state holds a StateFunc's result, which is no input", schema: schema{"a": "string statefunc"},
		program: "a: x", state: "a: hash1", planned: "a: hash2", only: sdkv2,
		want: "a state-differs update: apply, ignore-changes a",
	},
)
