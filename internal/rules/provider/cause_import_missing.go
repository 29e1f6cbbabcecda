package provider

import (
	"regexp"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ImportMissing is a property, or a whole resource, that an import did not get from the cloud.
const ImportMissing note.Cause = "import-missing"

func init() {
	define(ImportMissing, unit{
		Definition: finding.Definition{
			Phrases: finding.Phrases{
				note.ActionMatchState:    "to keep it, set {values}",
				note.ActionSet:           "set {paths} in your program, and run `pulumi up` to send it to the cloud",
				note.ActionIgnoreChanges: "if the resource already has this value, add ignoreChanges{paths}",
			},
		},
		partsAt: lineage.InState,
		hook:    evidence.ReadHook,
	})
	importFails.add(atState, requiredUnread)
	importRejected.add(atEdit, rejectedAsMissing)
	valueChanges.add(atImport, setButUnread)
	callFails.add(atImport, failedForNoImporter)
	imported.add(atEdit, droppedAsDeprecated)
	addRevision(forImport, reviseForImport)
}

// missingPattern is how the bridge, SDKv2 and the Plugin Framework word a missing property.
var missingPattern = regexp.MustCompile(`(?i)missing (a )?required|required field is not set`)

// noneOfPattern is how they word that none of some alternatives is set.
var noneOfPattern = regexp.MustCompile("(?i)one of `[^`]*` must be specified|no attribute specified when|one of these attributes must be configured|" +
	`at least one attribute out of \[[^]]*\] must be specified`)

func requiredUnread(_ *importCheck, n *lineage.Node) *draft {
	if !n.Traits().Required || !n.Program.IsNull() || !n.Checked.IsNull() || !n.Stored.IsEmpty() {
		return nil
	}
	return missingOnImport().with(note.EffectError)
}

func rejectedAsMissing(imp *importCheck, n *lineage.Node) *draft {
	unset := n.Parent == nil || n.Program.IsEmpty()
	switch {
	case unset && noneOfPattern.MatchString(imp.rejection):
		f := found(ImportMissing, "The resource needs one of several properties, but the import read none of them. Pulumi's error lists them.")
		return f.with(note.EffectError).recurring(note.RecursNo).blaming(fillOnImport).
			advising("Set the right one in your program. Preview first, because that may replace the resource.")
	case n.Parent == nil || !unset || !missingPattern.MatchString(imp.rejection):
		return nil
	case n.Stored.IsEmpty():
		return missingOnImport().with(note.EffectError).inferredIf(imp.Schema == nil)
	case n.Stored.IsZero():
		f := found(ImportMissing, "This is required, but the import left it out because its value is zero, false or empty.")
		return f.with(note.EffectError).recurring(note.RecursNo).offering(note.ActionMatchState)
	default:
		return nil
	}
}

// setButUnread also holds in a later run than the import's. An import leaves null, where SDKv2's refresh of a value
// that was stored leaves an empty one. The Plugin Framework leaves null for both.
func setButUnread(d *diff, n *lineage.Node) *draft {
	switch {
	case !n.Traits().Required || !isUnread(n):
		return nil
	case d.operation == note.OperationImport:
		return missingOnImport().advising("Remove the import option, and run `pulumi import` instead. " + addToState)
	case followsImport(d.call, n):
		return missingOnImport()
	case n.IsTop() && n.Stored.IsNull():
		return missingOnImport().inferredIf(true).also("If you did not import the resource, a refresh emptied this value or a new provider version added it.")
	default:
		return nil
	}
}

// followsImport reports whether state is an import's: of this run, or by the stack's history of an earlier one.
func followsImport(c *call, n *lineage.Node) bool {
	return c.operation == note.OperationImport || n.RecordedBy() == lineage.Import
}

func isUnread(n *lineage.Node) bool {
	return n.Prior.IsEmpty() && n.Old.IsEmpty() && !n.Checked.IsEmpty() && !n.Defaulted() && n.Edited() && !n.ChangedByPlanAlone()
}

// reviseForImport explains what looks like an edit in a resource that has only been imported. State then holds just what
// Read returned, and the program was written after the resource.
func reviseForImport(d *diff, f *draft) {
	n := f.at
	if f.Cause != InputChanged || !f.Changes() || n == nil || n.Checked.ContainsUnknown() {
		return
	}
	isProperty := n.Step.IsKey() && (n.IsTop() || n.IsField())
	switch {
	case !followsImport(d.call, n):
		// Only the history tells an earlier import from an edit.
		if f.Replaces() && isProperty && isUnread(n) {
			f.also("If you imported the resource and it already has this value, do not apply this. See `pulumi-diff-explain cause import-missing`.")
		}
	case n.Step.IsKey() && isUnread(n) && (isProperty || f.Replaces()):
		f.become(unreadInput(f.Replaces()))
	case n.Checked.IsNull() && !n.Stored.IsEmpty():
		missing := found(ImportMissing, "The import read this value, but your program does not set it. `pulumi up` removes it or resets it to the default.")
		f.become(missing.refined("not-in-program").recurring(note.RecursNo).offering(note.ActionMatchState))
	case f.Replaces() && !n.Stored.IsEmpty():
		f.advising("To keep the imported resource, use the value that the import read. " + finding.WhereToFind(d.followsRead)).recurring(note.RecursUnknown)
	case !f.Replaces():
		f.Add(overwritesImport)
	}
}

var overwritesImport = finding.Say("`pulumi up` overwrites the value that was imported.").WithCode(finding.Imported)

// unreadInput is an inference, as the cloud may really have no value.
func unreadInput(replaces bool) *draft {
	f := found(ImportMissing, "Your program sets this, but the import could not read it.").inferredIf(true).blaming(fillOnImport)
	if replaces {
		return f.offering(note.ActionIgnoreChanges)
	}
	return f.also("`pulumi up` overwrites the value in the cloud with yours.").advising("Before you apply this, check that your value is the one in use.")
}

const addToState = "If the resource already has this value, add it to the resource's inputs and outputs with `pulumi stack export` and `pulumi stack import`."

const fillOnImport = "Set it in the importer or in Read, or document that it cannot be imported."

// droppedAsDeprecated is for a mapping, which has neither defaults nor conflicts. An import leaves out a value that is the
// default, and Check then puts it back, unless the property is deprecated.
func droppedAsDeprecated(_ *importCheck, n *lineage.Node) *draft {
	if !n.Traits().Deprecated || n.Traits().Live() {
		return nil
	}
	f := found(ImportMissing, "The import left out this deprecated property. Either it has its default value, or it conflicts with its successor.")
	return f.refined("deprecated").with(note.EffectNone).recurring(note.RecursNo).inferredIf(true).
		advising("Leave it out of your program. If the next preview changes it, set its successor.")
}

// noImporterPattern is how SDKv2 and the Plugin Framework word a type that cannot be imported.
var noImporterPattern = regexp.MustCompile(`(?i)does(n't| not) support import|import not implemented`)

func failedForNoImporter(c *call, _ *lineage.Node) *draft {
	if c.operation != note.OperationImport || c.RPC != "Read" || !noImporterPattern.MatchString(c.Err.Error()) {
		return nil
	}
	return notImportable()
}

func notImportable() *draft {
	return found(ImportMissing, "The provider cannot import this type of resource.").refined("no-importer").on(nil, note.EffectError).
		advising("Leave the object unmanaged, or check in the resource's documentation whether a create can take it over.").blaming("Add an importer.")
}

func nothingImported(c *call) *draft {
	if c.Schema.Is().LacksImporter {
		return notImportable()
	}
	reasons := "Probably nothing has that ID."
	switch origin := c.Schema.Is().Origin; {
	case origin == evidence.SDKv2:
		reasons = "Either nothing has that ID, or the provider's importer failed and the bridge dropped the error."
	case origin == evidence.Mapping && c.Schema != nil:
		reasons = "The ID may be wrong, the type may not support import, or the importer may have failed without an error."
	}
	f := found(ImportMissing, "The provider returned nothing for this ID. %s", reasons)
	return f.on(nil, note.EffectError).inferredIf(true).
		advising("Check the ID's format in the resource's documentation, and the provider's region and account.")
}

func missingOnImport() *draft {
	// The remark is for a resource that is being replaced, where setting the value is no fix.
	return found(ImportMissing, "This is required, but the import could not read it.").recurring(note.RecursNo).
		offering(note.ActionSet).advising(addToState).blaming(fillOnImport)
}
