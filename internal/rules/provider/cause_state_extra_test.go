package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.StateExtra,
	fixture{
		reason: "the cloud adds a key", schema: schema{"m": "map"},
		program: "m: {k: v}", state: "m: {k: v, added: v}", only: sdkv2,
		want: "m.added state-extra update: match-state m.added !adopts-drift, apply !deletes",
	},
	fixture{
		reason: "the program has nothing else in the map", schema: schema{"m": "map"},
		program: "m: {}", state: "m: {added: v}", only: sdkv2,
		want: "m.added state-extra update: match-state m.added !adopts-drift, apply !deletes, ignore-changes m", says: "change made outside Pulumi stays",
	},
	fixture{
		reason: "an element of a set has no index to name", schema: schema{"s": "set"},
		program: "s: [p]", state: "s: [p, q]",
		want: "s[1] state-extra update: match-state s !adopts-drift, apply !deletes", bare: "s[1] state-extra update: match-state s !adopts-drift, apply !deletes",
	},
)
