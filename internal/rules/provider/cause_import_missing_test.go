package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ImportMissing,
	fixture{
		reason: "an optional value that replaces can be ignored", schema: schema{"a": "string forcenew"}, replaces: []string{"a"}, step: importOption,
		old: none, program: "a: x",
		want: "a import-missing replace: ignore-changes a", bare: "a import-missing replace",
	},
	fixture{
		reason: "a required one cannot", schema: schema{"a": "string required forcenew"}, replaces: []string{"a"}, step: importOption,
		old: none, program: "a: x", says: "adding the value to its inputs and outputs in state",
		want: "a import-missing replace", bare: anything,
	},
	fixture{
		reason: "it is still missing in a later run", schema: schema{"a": "string required forcenew"}, replaces: []string{"a"},
		old: none, program: "a: x",
		want: "a import-missing replace", bare: anything,
	},
	fixture{
		reason: "the program lacks it too", schema: schema{"a": "string required forcenew"}, step: importing,
		state: "id: x", rejects: [2]string{"a", "Missing required property"},
		want: "a import-missing error: set a !replaces", bare: "a import-missing error: set a !replaces",
	},
	fixture{
		reason: "an optional one in a later run may be an edit", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		old: none, program: "a: x", says: "import-missing",
		want: "a input-changed replace", bare: "a input-changed replace",
	},
	fixture{
		reason: "one that changes in place may simply be new", schema: schema{"a": "string"}, step: importOption,
		old: none, program: "a: x",
		want: "a input-changed update", bare: "a input-changed update",
	},
)
