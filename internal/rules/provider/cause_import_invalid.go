package provider

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ImportInvalid is an imported value that fails the provider's own validation.
const ImportInvalid note.Cause = "import-invalid"

func init() {
	define(ImportInvalid, unit{
		Definition: finding.Definition{
			Phrases: finding.Phrases{
				note.ActionSet: "set {paths} to a value that the provider accepts, and run `pulumi up` to change it in the cloud",
			},
		},
		partsAt: lineage.InCheck,
		hook:    evidence.SchemaHook,
	})
	imported.add(atValidation, droppedAsInvalid)
	importRejected.add(atValidation, rejectedValue)
}

// droppedAsInvalid knows that the SDKv2 bridge cleans only top-level Computed properties out of an import.
func droppedAsInvalid(_ *importCheck, n *lineage.Node) *draft {
	if !n.Traits().Computed || !n.IsTop() {
		return nil
	}
	f := found(ImportInvalid, "The cloud returned a value that seems to fail the provider's own validation, so the import dropped it from the inputs.")
	return f.with(note.EffectNone).inferredIf(true).leftOut(n).blaming("Make the validator accept what the API returns.")
}

func rejectedValue(imp *importCheck, n *lineage.Node) *draft {
	if !fromCloud(n) {
		return nil
	}
	f := found(ImportInvalid, "This value came from the cloud, not from your program, and it fails the provider's own validation.").
		blaming("Make the validator accept what the API returns.")
	if n.Schema != nil && n.Schema == imp.terraformID() {
		f.saying("This is the resource's ID. The import puts it among the inputs, where the provider does not take it.")
		f.ProviderFix = ""
	}
	// The provider keeps what it can fill in, so leaving that out changes nothing.
	f.with(note.EffectError).recurring(note.RecursNo)
	if n.Traits().Computed {
		return f.leftOut(n)
	}
	return f.offering(note.ActionSet)
}
