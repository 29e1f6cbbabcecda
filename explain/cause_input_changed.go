package explain

import (
	"cmp"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// InputChanged is an input that differs from the recorded one.
const InputChanged Cause = "input-changed"

var inputChanged = unit{
	cause:   InputChanged,
	traits:  isEdit,
	partsAt: lineage.InProgram,
	revise:  replacesImport,
	probe:   droppedBesideEdit,
	whenCut: "An entry inside this, whose key may be secret, is added, changed or removed.",
	rules: []rule{
		{on: valueChanges, at: atEdit, find: editedInput},
		{on: orderChanges, at: atEdit, find: editedOrder},
	},
}

// isEdited reports whether an edit accounts for a change. Where the old inputs may be the cloud's, it
// takes them for an edit unless they show otherwise: hardly anyone edits only a value's spelling.
func (s *subject) isEdited(n *lineage.Node) bool {
	if !n.Edited() || n.ChangedByPlanAlone() || n.NulledByRefresh() {
		return false
	}
	fromCloud := n.MayBeRefresh() || n.RecordedBy() == lineage.Import
	if !fromCloud || n.Checked.IsNull() {
		return true
	}
	bothEmpty := n.Checked.IsEmpty() && n.Old != nil && n.Old.IsEmpty() && !n.IsBlock() && n.MayBeRefresh()
	return !bothEmpty && !evidence.IsCosmetic(s.documents.Respelling(n.Wanted(), n.Prior))
}

// recorderOf names what wrote the old inputs.
func recorderOf(n *lineage.Node) string {
	return [...]string{
		lineage.UpOrRefresh: "the last up or refresh recorded", lineage.Up: "the last up recorded", lineage.Import: "the import read",
	}[n.RecordedBy()]
}

// unlessRefreshed completes what looks like an edit.
func unlessRefreshed(n *lineage.Node, f *finding) *finding {
	if n.MayBeRefresh() {
		return f.also(string(evidence.MayBeNoEdit))
	}
	return f.recurring(RecursNo)
}

func editedInput(s *subject, n *lineage.Node) *finding {
	if !s.isEdited(n) {
		return nil
	}
	if f := cmp.Or(outputAsString(n), s.changedFile(n), s.changedProviderCode(n)); f != nil {
		return f
	}
	f := found(InputChanged, s.whatWasEdited(n))
	unlessRefreshed(n, f.withDocuments(s.compareDocuments(f, n.Checked, n.Old)))
	if n.Rewritten() {
		f.also("The provider also rewrites this input, so the difference may be its own.").inferredIf(true).recurring(RecursUnknown).ambiguous = true
	}
	if evidence.Conversion(n.Program, n.Config) == evidence.Truncated {
		f.also("Its fraction is cut off, as the provider takes an integer.")
	}
	if n.HasStateFunc() {
		f.also(stateHoldsResult)
	}
	return f
}

func outputAsString(n *lineage.Node) *finding {
	if !n.Checked.HoldsOutputText() {
		return nil
	}
	f := found(InputChanged, "Your program uses an output as a plain string here, so the value holds the SDK's complaint about that, and not the output's value.")
	return f.refined("output-as-string").recurring(RecursNo).remarking("Do not apply this. Build the string with `pulumi.interpolate` in TypeScript, " +
		"`Output.format` in Python or `Output.Format` in .NET, or inside the output's `apply`.")
}

// changedFile goes by Check's request, as a Diff gets only the hashes.
func (s *subject) changedFile(n *lineage.Node) *finding {
	if n.Old.Kind() != evidence.Asset || n.Program.Kind() != evidence.Asset {
		return nil
	}
	now := n.Program.File()
	before := s.oldFiles.At(n.Path()).File()
	message := "This is a file, and the hash of its content changed"
	if now.IsArchive {
		message = "This is an archive of files, and the hash of its content changed"
	}
	switch {
	case now.Place == 0 || before.Place == 0:
		message += "."
	case now.Place != before.Place:
		message += ", as did its path."
	case now.IsArchive:
		message += " while its path did not. A zip or tar file that is made again gets a new hash from its files' times alone."
	default:
		message += " while its path did not."
	}
	f := found(InputChanged, message).refined(evidence.FileDetail)
	if mayBeRepacked := now.IsArchive && now.Place != 0; mayBeRepacked {
		return f.remarking("If no file in it changed, give Pulumi the folder in place of a packed file, or pack it with fixed times.")
	}
	return f.recurring(RecursNo)
}

func (s *subject) whatWasEdited(n *lineage.Node) string {
	recorder := recorderOf(n)
	filledIn := n.Old.IsNull() && n.Step.IsKey() && !n.Prior.IsEmpty()
	switch {
	case n.Old.IsDefault() || filledIn && n.HadDefault():
		return "Your program now sets this, which had its default."
	case filledIn && n.Computed:
		return "Your program now sets this, which had its default or a value of the provider's choice."
	case n.Leftover:
		return "Your program does not have this element, which " + recorder + "." + whoseIndex(n)
	case n.Old.IsNull() && !n.Step.IsKey():
		return "Your program has this element, which is not among those that " + recorder + "."
	case n.Old.IsNull():
		return "Your program sets this, and " + recorder + " no value for it."
	case !n.Checked.IsNull():
		return "Your program's value differs from what " + recorder + "."
	}
	message := "Your program does not set this, and " + recorder + " a value for it."
	if today := s.todaysDefault(n.Traits()); today.Source != "" {
		message += " It goes back to " + today.describe(n.Traits()) + "."
	}
	return message
}

func editedOrder(_ *subject, n *lineage.Node) *finding {
	if !n.OrderEdited {
		return nil
	}
	return unlessRefreshed(n, found(InputChanged, "Your program lists these in another order than "+recorderOf(n)+"."))
}

// replacesImport warns of a difference that the user may never have meant, as the program was written after the resource.
func replacesImport(_ *subject, f *finding) {
	if f.cause == InputChanged && replaces(f) && f.at != nil && f.at.RecordedBy() == lineage.Import && !f.at.Stored.IsEmpty() {
		f.remarking("To keep the imported resource, write this " + asInState + ".").recurring(RecursUnknown)
	}
}
