package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.InputChanged,
	fixture{
		reason: "an imported resource can be kept", schema: schema{"a": "string forcenew"}, step: importOption, replaces: []string{"a"},
		old: "a: x", state: "a: x", program: "a: z",
		want: "a input-changed replace", bare: "a input-changed replace", says: "To keep the imported resource",
	},
	fixture{
		reason: "an edit gets no fix, even when it replaces", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		old: "a: x", state: "a: x", program: "a: z",
		want: "a input-changed replace", bare: "a input-changed replace",
	},
	fixture{
		reason: "a list is reordered", schema: schema{"a": "list"},
		old: "a: [p, q]", state: "a: [p, q]", program: "a: [q, p]",
		want: "a input-changed update", bare: "a input-changed update", says: "The order differs",
	},
	fixture{
		reason: "an added value that replaces may be one that an import missed", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		old: none, program: "a: x",
		want: "a input-changed replace", bare: "a input-changed replace", says: "If you imported the resource",
	},
	fixture{
		reason: "an output is used as a string", schema: schema{"a": "string forcenew"}, replaces: []string{"a"},
		old: "a: x", state: "a: x", program: "a: 'net/Calling __str__ on an Output[T] is not supported.'",
		want: "a input-changed/output-as-string replace", bare: "a input-changed/output-as-string replace", says: "Output.format",
	},
	fixture{
		reason: "a string only speaks of outputs", schema: schema{"a": "string"}, old: "a: x", state: "a: x", program: "a: 'an Output[T]'",
		want: "a input-changed update", bare: "a input-changed update",
	},
	fixture{
		reason: "nothing is edited", schema: schema{"a": "string"}, state: "a: x", program: "a: x",
	},
)
