package explain

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// ImportInvalid is an imported value that fails the provider's own validation.
const ImportInvalid Cause = "import-invalid"

var importInvalid = unit{
	cause:   ImportInvalid,
	partsAt: lineage.InCheck,
	hook:    evidence.SchemaHook,
	phrases: phrases{
		ActionSet: "set {paths} to a value that the provider accepts, and run `pulumi up` to change it in the cloud",
	},
	rules: []rule{
		{on: imported, at: atState, find: droppedAsInvalid},
		{on: importRejected, at: atState, find: rejectedValue},
	},
}

// droppedAsInvalid knows that the SDKv2 bridge cleans only top-level Computed properties out of an import.
func droppedAsInvalid(_ *subject, n *lineage.Node) *finding {
	if !n.Traits().Computed || !n.IsTop() {
		return nil
	}
	f := found(ImportInvalid, "The cloud returned a value that seems to fail the provider's own validation, so the import dropped it from the inputs.")
	return f.with(EffectNone).inferredIf(true).leftOut(n).blaming("Make the validator accept what the API returns.")
}

func rejectedValue(s *subject, n *lineage.Node) *finding {
	if !fromCloud(n) {
		return nil
	}
	f := found(ImportInvalid, "This value came from the cloud, not from your program, and it fails the provider's own validation.").
		blaming("Make the validator accept what the API returns.")
	if n.Schema != nil && n.Schema == s.terraformID() {
		f.message = "This is the resource's ID. The import puts it among the inputs, where the provider does not take it."
		f.providerFix = ""
	}
	// The provider keeps what it can fill in, so leaving that out changes nothing.
	f.with(EffectError).recurring(RecursNo)
	if n.Traits().Computed {
		return f.leftOut(n)
	}
	return f.offering(ActionSet)
}
