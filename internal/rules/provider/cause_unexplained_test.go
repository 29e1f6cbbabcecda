package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.Unexplained,
	fixture{
		reason: "the provider names a path at which nothing differs", program: "a: x", state: "a: x", planned: "a: z", only: unbridged,
		want: "a unexplained update", says: "although your program and state agree",
	},
)
