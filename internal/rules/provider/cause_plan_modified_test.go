package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.PlanModified,
	fixture{
		reason: "the plan changes an output", schema: schema{"o": "string output"}, state: "o: x", planned: "o: z",
		want: "o plan-modified update", bare: anything,
	},
	fixture{
		reason: "the plan overrides an input", schema: schema{"a": "string"}, program: "a: x", state: "a: x", planned: "a: z",
		want: "a plan-modified update: ignore-changes a", bare: "a unexplained update",
	},
)
