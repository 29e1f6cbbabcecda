package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

// What the engine's steps show of this cause is tested on whole records, in package stack.
var _ = shown(provider.OptionChanged,
	fixture{
		reason: "a resource comes from an instance in another region", step: move, old: "region: a", program: "region: b", replaces: []string{"region"},
		want: "region option-changed/provider replace", bare: "region option-changed/provider replace",
	},
	fixture{
		reason: "the provider's own setting changes", step: configure, old: "region: a", program: "region: b", replaces: []string{"region"},
		want: "region provider-config-changed replace", bare: "region provider-config-changed replace",
	},
)
