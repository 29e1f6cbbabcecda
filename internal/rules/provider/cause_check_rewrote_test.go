package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.CheckRewrote,
	fixture{
		reason: "Check starts to rewrite a value", schema: schema{"a": "string"},
		program: "a: Web", checked: "a: web", old: "a: Web", state: "a: Web",
		want: "a check-rewrote update: apply, ignore-changes a", bare: "a check-rewrote update: apply",
	},
	fixture{
		reason: "a rewrite that replaces is not to be applied", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		program: "a: Web", checked: "a: web", old: "a: Web", state: "a: Web",
		want: "a check-rewrote replace: ignore-changes a", bare: "a check-rewrote replace",
	},
)
