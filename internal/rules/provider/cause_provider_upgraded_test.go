package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var upgrade = [2]string{"version: 1.0.0", "version: 2.0.0"}

var _ = shown(provider.ProviderUpgraded,
	fixture{
		reason: "the new version plans an output that state lacks", schema: schema{"a": "string", "o": "string output"}, settings: upgrade,
		program: "a: x", state: "a: x", planned: "a: x, o: UNKNOWN",
		want: "o provider-upgraded update: run", says: "from version 1.0.0 to version 2.0.0", bare: anything,
	},
	fixture{
		reason: "a more specific cause keeps its name, and gains the versions", schema: schema{"a": "string default=x"}, settings: upgrade,
		program: none, state: none, planned: "a: x", only: sdkv2,
		want: "a default-applied/schema update: run, ignore-changes a", says: "from version 1.0.0 to version 2.0.0",
	},
	fixture{
		reason: "an edit beside an upgrade is an edit", schema: schema{"a": "string"}, settings: upgrade,
		old: "a: x", program: "a: z", state: "a: x",
		want: "a input-changed update", bare: "a input-changed update",
	},
)
