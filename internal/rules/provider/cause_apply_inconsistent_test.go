package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ApplyInconsistent,
	fixture{
		reason: "a replacement that deletes first stores the same again", schema: schema{"a": "string forcenew"}, replaces: []string{"a"}, step: up,
		program: "a: DEFAULT", state: "a: C", applied: "a: C", says: "The diff will come back",
		want: "a apply-inconsistent none: match-state a", bare: "a apply-inconsistent none: match-state a",
	},
	fixture{
		reason: "an update stores what it planned", schema: schema{"a": "string"}, step: up,
		program: "a: DEFAULT", state: "a: C", applied: "a: DEFAULT",
	},
)
