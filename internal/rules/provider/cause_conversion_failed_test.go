package provider_test

import "github.com/diffexplain/diffexplain/internal/rules/provider"

var _ = shown(provider.ConversionFailed,
	fixture{
		reason: "an input of another type", schema: schema{"a": "string"},
		program: "a: {k: v}", fails: "objectEncoder failed: Expected a string",
		want: "a conversion-failed error: set a", bare: "conversion-failed error",
	},
	fixture{
		reason: "another error", schema: schema{"a": "string"}, program: "a: x", fails: "quota exceeded",
		want: "unexplained/failed error", bare: "unexplained/failed error",
	},
)
