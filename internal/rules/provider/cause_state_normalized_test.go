package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.StateNormalized,
	fixture{
		reason: "state has another case, and the command named shows state", schema: schema{"a": "string"},
		program: "a: abc", state: "a: ABC",
		want: "a state-normalized/case update: match-state a, ignore-changes a", bare: "a state-normalized/case update: match-state a", says: "`pulumi stack export`",
	},
	fixture{
		reason: "like notes share their fixes", schema: schema{"a": "string", "b": "string"},
		program: "a: p, b: q", state: "a: P, b: Q", says: `ignoreChanges: ["a", "b"]`, bare: anything,
		want: "a state-normalized/case update: match-state a b, ignore-changes a b; b state-normalized/case update: match-state a b, ignore-changes a b",
	},
	fixture{
		reason: "matching a whole set would undo the edit beside it", schema: schema{"s": "set"},
		old: "s: [p]", state: "s: [P]", program: "s: [p, q]",
		want: "s[0] state-normalized/case update; s[1] input-changed update", bare: anything,
	},
)
