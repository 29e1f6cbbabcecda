package explain_test

import "github.com/diffexplain/diffexplain/explain"

var _ = shown(explain.DiffSuppressed,
	fixture{
		reason: "an edit is lost", schema: schema{"a": "string suppressor"},
		old: "a: x", state: "a: x", program: "a: z", planned: "a: x",
		want: "a diff-suppressed none: replace !replaces", bare: "a diff-suppressed none: replace !replaces",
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
