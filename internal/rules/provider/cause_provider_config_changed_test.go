package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ProviderConfigChanged,
	fixture{
		reason: "an edit of a setting is not undone", step: configure, old: "region: east", program: "region: west", replaces: []string{"region"},
		want: "region provider-config-changed replace", bare: "region provider-config-changed replace",
	},
	fixture{
		reason: "a setting reaches a resource", schema: schema{"o": "string output"}, settings: [2]string{"team: x", "team: z"},
		state: "o: x", planned: "o: z",
		want: "o provider-config-changed update", says: "its team setting", bare: anything,
	},
	fixture{
		reason: "a setting gains an entry beside an edit, and no plan shows it", settings: [2]string{"tags: {team: x}", "tags: {team: x, stage: z}"},
		old: "a: p", program: "a: q", state: "a: p, o: {team: x, own: w}", planned: "a: q, o: UNKNOWN", only: unbridged,
		want: "a input-changed update; o provider-config-changed update", says: "its tags setting",
	},
	fixture{
		reason: "an output that does not hold that setting follows the edit", settings: [2]string{"tags: {team: x}", "tags: {team: x, stage: z}"},
		old: "a: p", program: "a: q", state: "a: p, o: x", planned: "a: q, o: UNKNOWN", only: unbridged,
		want: "a input-changed update; o computed-unknown update",
	},
)
