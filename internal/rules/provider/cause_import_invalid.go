package provider

import (
	"strings"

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
				note.ActionSet: "set {paths} to a valid value, and run `pulumi up` to change it in the cloud",
			},
		},
		partsAt: lineage.InCheck,
		hook:    evidence.SchemaHook,
	})
	imported.add(atValidation, droppedAsInvalid)
	importRejected.add(atValidation, rejectedValue)
	callFails.add(atValidation, failedForID)
}

// droppedAsInvalid knows that the SDKv2 bridge cleans only top-level Computed properties out of an import.
func droppedAsInvalid(_ *importCheck, n *lineage.Node) *draft {
	if !n.Traits().Computed || !n.IsTop() {
		return nil
	}
	f := found(ImportInvalid, "The import left this out of the inputs, because the provider's validation rejects the value in the cloud.")
	return f.with(note.EffectNone).inferredIf(true).leftOut(n).blaming("Make the validator accept what the API returns.")
}

func rejectedValue(imp *importCheck, n *lineage.Node) *draft {
	if !fromCloud(n) {
		return nil
	}
	f := found(ImportInvalid, "This value came from the cloud, but the provider's own validation rejects it.").
		blaming("Make the validator accept what the API returns.")
	if n.Schema != nil && n.Schema == imp.terraformID() {
		f.saying(idIsNoInput)
		f.ProviderFix = ""
	}
	// The provider keeps what it can fill in, so leaving that out changes nothing.
	f.with(note.EffectError).recurring(note.RecursNo)
	if n.Traits().Computed {
		return f.leftOut(n)
	}
	return f.offering(note.ActionSet)
}

const idIsNoInput = "This is the resource's ID. The import adds it to the inputs, but the provider does not accept it there."

// failedForID is for a provider on Terraform's first SDK. Its validation names no property, so the bridge passes it on
// as an error, and that stops `pulumi import`.
func failedForID(c *call, n *lineage.Node) *draft {
	name := c.terraformID().Is().Name
	isImportsCheck := c.operation == note.OperationImport && c.RPC == "Check"
	if !isImportsCheck || n.Checked.Field(name).IsNull() || !strings.Contains(strings.ToLower(c.Err.Error()), "unknown key: id") {
		return nil
	}
	return found(ImportInvalid, idIsNoInput).on(evidence.Path{evidence.Key(name)}, note.EffectError).recurring(note.RecursNo).
		advising("Declare the resource in your program without this property, and give the ID in its import option.")
}
