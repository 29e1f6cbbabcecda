package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.Drift,
	fixture{
		reason: "up can put it back in place", schema: schema{"a": "string"}, step: refresh, only: sdkv2,
		program: "a: x", state: "a: x", read: "a: z",
		want: "a drift update: apply, match-state a !adopts-drift",
	},
	fixture{
		reason: "putting it back may replace", schema: schema{"a": "string forcenew"}, step: refresh,
		program: "a: x", state: "a: x", read: "a: z",
		want: "a drift update: match-state a !adopts-drift, apply !replaces", bare: "a drift update: match-state a !adopts-drift, apply !replaces",
	},
	fixture{
		reason: "no fix leads with the replacement", schema: schema{"a": "string forcenew"}, step: refresh, only: sdkv2,
		program: "a: x", state: "a: x", read: "a: ''",
		want: "a drift update: remove a !adopts-drift, apply !replaces",
	},
	fixture{
		reason: "a Read cannot know what up does to what the provider fills in", schema: schema{"a": "string computed"}, step: refresh, only: sdkv2,
		state: "a: x", read: "a: z", planned: "a: z",
		want: "a drift update: set a", says: "Your program does not set it. To manage it",
	},
	fixture{
		reason: "the update after the refresh blames nobody", schema: schema{"s": "set"}, step: refreshAndPreview,
		program: "s: [p]", state: "s: [p]", read: "s: []", says: "outside Pulumi.",
		want: "s drift update: apply, remove s !adopts-drift, ignore-changes s", bare: "s drift update: apply, remove s !adopts-drift",
	},
)
