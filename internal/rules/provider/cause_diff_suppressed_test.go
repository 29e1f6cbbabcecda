package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.DiffSuppressed,
	fixture{
		reason: "an edit is lost", schema: schema{"a": "string suppressor"},
		old: "a: x", state: "a: x", program: "a: z", planned: "a: x",
		want: "a diff-suppressed none", bare: "a diff-suppressed none",
	},
	fixture{
		reason: "a write-only value is edited beside another, and its revision is not", schema: schema{"a_wo": "string writeonly", "a_wo_revision": "int", "b": "string"},
		old: "a_wo: x, a_wo_revision: 1, b: p", state: "a_wo_revision: 1, b: p", program: "a_wo: z, a_wo_revision: 1, b: q", planned: "a_wo_revision: 1, b: q",
		want: "b input-changed update; a_wo diff-suppressed none: set a_wo_revision", says: "Change a_wo_revision", bare: anything,
		only: sdkv2,
	},
	fixture{
		reason: "a refresh left state's spelling in the old inputs", schema: schema{"a": "string"},
		old: "a: TCP", state: "a: TCP", program: "a: tcp", planned: "a: TCP",
	},
	fixture{
		reason: "or state's order of a document's list", schema: schema{"a": "string"},
		old: `a: '{"k":[1,2]}'`, state: `a: '{"k":[1,2]}'`, program: `a: '{"k":[2,1]}'`, planned: `a: '{"k":[1,2]}'`,
	},
	fixture{
		reason: "or state's order of a list", schema: schema{"l": "list"},
		old: "l: [p, q]", state: "l: [p, q]", program: "l: [q, p]", planned: "l: [p, q]",
	},
	fixture{
		reason: "a spelling that is neither state's nor the old one needs no fix", schema: schema{"a": "string"},
		old: "a: Tcp", state: "a: TCP", program: "a: tcp", planned: "a: TCP",
		want: "a diff-suppressed none", bare: "a diff-suppressed none",
	},
)
