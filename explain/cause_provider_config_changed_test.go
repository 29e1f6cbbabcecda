package explain_test

import "github.com/diffexplain/diffexplain/explain"

var _ = shown(explain.ProviderConfigChanged,
	fixture{
		reason: "an edit of a setting is not undone", step: configure, old: "region: east", program: "region: west", replaces: []string{"region"},
		want: "region provider-config-changed replace", bare: "region provider-config-changed replace",
	},
	fixture{
		reason: "a setting reaches a resource", schema: schema{"o": "string output"}, settings: [2]string{"team: x", "team: z"},
		state: "o: x", planned: "o: z",
		want: "o provider-config-changed update", says: "its setting team", bare: anything,
	},
)
