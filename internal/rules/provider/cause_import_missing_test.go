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
		old: none, program: "a: x", says: "add it to the resource's inputs and outputs",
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
		want: "a import-missing none: set a !replaces", bare: "a import-missing none: set a !replaces",
	},
	fixture{
		reason: "an optional one in a later run may be an edit", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		old: none, program: "a: x", says: "import-missing",
		want: "a input-changed replace", bare: "a input-changed replace",
	},
	fixture{
		reason: "one that changes in place is overwritten", schema: schema{"a": "string"}, step: importOption,
		old: none, program: "a: x", says: "overwrites the value in the cloud",
		want: "a import-missing update", bare: "a import-missing update",
	},
	fixture{
		reason: "a new entry of a map that was read is not", schema: schema{"m": "map"}, step: importOption,
		old: "m: {a: x}", state: "m: {a: x}", program: "m: {a: x, b: y}", says: "overwrites the value that was imported",
		want: "m.b input-changed update", bare: anything,
	},
	fixture{
		reason: "the program lacks what was read", schema: schema{"a": "string"}, step: importOption,
		old: "a: x", state: "a: x", program: none, says: "removes it",
		want: "a import-missing/not-in-program update: match-state a", bare: "a import-missing/not-in-program update: match-state a",
	},
)
