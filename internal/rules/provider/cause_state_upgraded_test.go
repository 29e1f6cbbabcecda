package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.StateUpgraded,
	fixture{
		reason: "a migration changes the unit", schema: schema{"n": "int"},
		program: "n: 2", state: "n: 2", migrated: "n: 2048",
		want: "n state-upgraded update: set n, ignore-changes n", bare: anything,
	},
	fixture{
		reason: "a refresh migrates it", schema: schema{"n": "int"}, step: refresh,
		program: "n: 2", state: "n: 2", migrated: "id: x, n: 2048", read: "n: 2048",
		want: "n state-upgraded update", bare: anything,
	},
)
