package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.Ignored,
	fixture{
		reason: "a hidden difference is a standing note", schema: schema{"a": "string"}, ignore: []string{"a"}, standing: true,
		program: "a: x", state: "a: z", planned: "a: z",
		want: "a ignored none", bare: "a ignored none",
	},
	fixture{
		reason: "drift under ignoreChanges stays", schema: schema{"a": "string"}, ignore: []string{"a"}, step: refresh,
		program: "a: x", state: "a: x", read: "a: z", planned: "a: z",
		want: "a ignored none", bare: "a ignored none", says: "`pulumi up` does not undo",
	},
)
