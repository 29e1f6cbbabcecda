package explain

import (
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// ImportInvalid is an imported value that fails the provider's own validation.
const ImportInvalid Cause = "import-invalid"

var importInvalid = unit{
	cause: ImportInvalid,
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
	return f.with(EffectNone).inferredIf(true).withFix(leaveOut(n), "Make the validator accept what the API returns.")
}

func rejectedValue(_ *subject, n *lineage.Node) *finding {
	if !fromCloud(n) {
		return nil
	}
	f := found(ImportInvalid, "This value came from the cloud, not from your program, and it fails the provider's own validation.")
	return f.with(EffectError).recurring(RecursNo).withFix(
		"Set it in your program to a value that the provider accepts; `pulumi up` then changes it in the cloud. "+
			"ignoreChanges does not help, since it brings the invalid value back.",
		"Make the validator accept what the API returns.")
}
