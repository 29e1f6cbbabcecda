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
				note.ActionSet: "set {paths} in your program and run `pulumi up`{risk}. If it must not touch the cloud, only editing state avoids that: " +
					"add the value to the resource's inputs and outputs, with `pulumi stack export` and `pulumi stack import`",
				note.ActionIgnoreChanges: "if the resource has this value already, keep it with ignoreChanges{paths}",
			},
		},
		partsAt: lineage.InState,
		hook:    evidence.ReadHook,
	})
	importFails.add(atState, requiredUnread)
	importRejected.add(atEdit, rejectedAsMissing)
	valueChanges.add(atImport, setButUnread)
	addRevision(forImport, replacedForUnread)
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
		f := found(ImportMissing, "One of several properties is required, and the cloud returned none of them. Pulumi's error lists them.")
		return f.with(note.EffectError).recurring(note.RecursNo).blaming(fillOnImport).
			advising("Set the one that applies in your program, and preview before `pulumi up`: writing it may replace the resource.")
	case n.Parent == nil || !unset || !missingPattern.MatchString(imp.rejection):
		return nil
	case n.Stored.IsEmpty():
		return missingOnImport().with(note.EffectError).inferredIf(imp.Schema == nil)
	case n.Stored.IsZero():
		f := found(ImportMissing, "This is required, and the import left it out of the inputs because the cloud has the type's zero value.")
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
	case followsImport(d.call, n):
		return missingOnImport()
	case n.IsTop() && n.Stored.IsNull():
		return missingOnImport().inferredIf(true).also("If the resource was not imported, a refresh emptied it or a new provider version added it.")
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

// replacedForUnread renames an edit that replaces a resource only because its import has no value to compare with.
// The cloud may really have none, so that is an inference. In a later run only the history tells it from an edit.
func replacedForUnread(d *diff, f *draft) {
	if !f.Is(finding.IsEdit) || !f.Replaces() || f.at == nil || f.at.Checked.ContainsUnknown() || !f.at.Step.IsKey() || !isUnread(f.at) {
		return
	}
	if !followsImport(d.call, f.at) {
		if f.at.IsTop() || f.at.IsField() {
			f.also("If the resource was imported and already has this value, do not apply this. `pulumi-diff-explain cause import-missing` says how to keep it.")
		}
		return
	}
	missing := found(ImportMissing, "Your program sets this, but the cloud did not return it, so the import has no value for it.")
	f.become(missing.inferredIf(true).offering(note.ActionIgnoreChanges).blaming(fillOnImport))
}

const addToState = "If the resource has this value already, keep it by adding the value to its inputs and outputs in state, with `pulumi stack export` and `pulumi stack import`."

const fillOnImport = "Have the importer or Read fill it in, or document that it cannot be imported."

func nothingImported(c *call) *draft {
	const noSuchID = "It seems that nothing has that ID."
	f := found(ImportMissing, "The provider returned nothing for this ID. %s",
		c.terms("Either nothing has that ID, or the provider's importer failed, whose error the bridge discards.", noSuchID, noSuchID))
	return f.on(nil, note.EffectError).inferredIf(true).
		advising("Check the ID against the import format in the resource's documentation, and the provider's region and account.")
}

func missingOnImport() *draft {
	// The remark is for a resource that is being replaced, where setting the value is no fix.
	return found(ImportMissing, "This is required, but the cloud did not return it, so the import has no value for it.").recurring(note.RecursNo).
		offering(note.ActionSet).advising(addToState).blaming(fillOnImport)
}
