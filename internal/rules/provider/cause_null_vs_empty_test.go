package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.NullVsEmpty,
	fixture{
		reason: "an empty list is stored as null", schema: schema{"l": "list"}, program: "l: []",
		want: "l null-vs-empty update: remove l, ignore-changes l", bare: "l null-vs-empty update: remove l",
	},
	fixture{
		reason: "null is stored as an empty list", schema: schema{"l": "list"}, state: "l: []", only: framework,
		want: "l null-vs-empty update: match-state l, ignore-changes l",
	},
)
