package explain

import (
	"regexp"

	"github.com/diffexplain/diffexplain/internal/lineage"
)

// ImportMissing is a property, or a whole resource, that an import did not get from the cloud.
const ImportMissing Cause = "import-missing"

var importMissing = unit{
	cause: ImportMissing,
	rules: []rule{
		{on: importFails, at: atState, find: requiredUnread},
		{on: importRejected, at: atEdit, find: rejectedAsMissing},
		{on: valueChanges, at: atConversion, find: setButUnread},
	},
}

// missingPattern is how the bridge, SDKv2 and the Plugin Framework word a missing property.
var missingPattern = regexp.MustCompile(`(?i)missing (a )?required|required field is not set`)

func requiredUnread(_ *subject, n *lineage.Node) *finding {
	if !n.Traits().Required || !n.Program.IsNull() || !n.Checked.IsNull() || !n.Stored.IsEmpty() {
		return nil
	}
	return missingOnImport().with(EffectError)
}

func rejectedAsMissing(s *subject, n *lineage.Node) *finding {
	if !missingPattern.MatchString(s.rejection) || !n.Stored.IsEmpty() || !n.Program.IsEmpty() {
		return nil
	}
	return missingOnImport().with(EffectError).inferredIf(s.schema == nil)
}

func setButUnread(s *subject, n *lineage.Node) *finding {
	if s.operation != OperationImport || !n.Traits().Required || !n.Prior.IsEmpty() || !isEdited(n) {
		return nil
	}
	return missingOnImport()
}

func nothingImported() *finding {
	f := found(ImportMissing, "The provider returned nothing for this ID. Either nothing has that ID, "+
		"or the provider's importer failed, whose error the bridge discards.")
	return f.on(nil, EffectError).inferredIf(true).
		withFix("Check the ID against the import format in the resource's documentation, and the provider's region and account.", "")
}

func missingOnImport() *finding {
	return found(ImportMissing, "This is required, but the cloud did not return it, so the import has no value for it.").recurring(RecursNo).
		withFix("Set it in your program and run `pulumi up`, which sends it to the cloud and records it.",
			"Have the importer or Read fill it in, or document that it must be set after an import.")
}
