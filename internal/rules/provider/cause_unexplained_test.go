package provider_test

import "github.com/diffexplain/diffexplain/explain"

var _ = shown(explain.Unexplained,
	fixture{
		reason: "the provider names a path at which nothing differs", program: "a: x", state: "a: x", planned: "a: z", only: unbridged,
		want: "a unexplained update", says: "No rule explains this change",
	},
)
