package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ComputedUnknown,
	fixture{
		reason: "a new output replaces", schema: schema{"o": "string computed forcenew"}, planned: "o: UNKNOWN", replaces: []string{"o"},
		want: "o computed-unknown replace: run", says: "`pulumi refresh --run-program --stack dev`", bare: anything,
	},
	fixture{
		reason: "a harmless edit replaces through an output that can be set", schema: schema{"a": "string", "o": "string computed"},
		old: "a: x", program: "a: z", state: "a: x, o: p", planned: "a: z, o: UNKNOWN", replaces: []string{"o"},
		want: "a input-changed update; o computed-unknown replace: match-state o", bare: anything,
	},
	fixture{
		reason: "a knock-on needs no fix of its own", schema: schema{"a": "string", "o": "string output"},
		old: "a: x", program: "a: z", state: "a: x, o: p", planned: "a: z, o: UNKNOWN",
		want: "a input-changed update; o computed-unknown update", bare: "a input-changed update; o computed-unknown update",
	},
)
