package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.IgnoreUnmatched,
	fixture{
		reason: "the entry has another spelling", schema: schema{"userData": "string"}, ignore: []string{"user_data"},
		program: "userData: x", state: "userData: X",
		want: "userData ignore-unmatched update: match-state userData, ignore-changes userData", bare: "userData ignore-unmatched update: match-state userData",
	},
	fixture{
		reason: "an ignored new element is written empty", schema: schema{"l": "list"}, ignore: []string{"l[1]"}, only: sdkv2,
		old: "l: [p]", state: "l: [p]", program: "l: [p, z]", planned: "l: [p, '']",
		want: "l[1] ignore-unmatched update", says: "writes an empty value in its place",
	},
)
