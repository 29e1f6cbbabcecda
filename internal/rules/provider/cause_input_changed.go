package provider

import (
	"cmp"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// InputChanged is an input that differs from the recorded one.
const InputChanged note.Cause = "input-changed"

func init() {
	define(InputChanged, unit{
		Definition: finding.Definition{
			Traits:  finding.IsEdit,
			WhenCut: "An entry is added, changed or removed. Its key may be secret.",
		},
		partsAt: lineage.InProgram,
		probe:   droppedBesideEdit,
	})
	valueChanges.add(atEdit, editedInput)
	orderChanges.add(atEdit, editedOrder)
}

// isEdited reports whether an edit accounts for a change. Where the old inputs may be the cloud's, it
// takes them for an edit unless they show otherwise: hardly anyone edits only a value's spelling.
func isEdited(c *call, n *lineage.Node) bool {
	if !n.Edited() || n.ChangedByPlanAlone() || n.NulledByRefresh() {
		return false
	}
	fromCloud := n.MayBeRefresh() || n.RecordedBy() == lineage.Import
	if !fromCloud || n.Checked.IsNull() {
		return true
	}
	bothEmpty := n.Checked.IsEmpty() && n.Old != nil && n.Old.IsEmpty() && !n.IsBlock() && n.MayBeRefresh()
	return !bothEmpty && !evidence.IsCosmetic(c.documents.Respelling(n.Wanted(), n.Prior))
}

// recorderOf names what wrote the old inputs.
func recorderOf(n *lineage.Node) string {
	return [...]string{
		lineage.UpOrRefresh: "the last update or refresh recorded", lineage.Up: "the last update recorded", lineage.Import: "the import read",
	}[n.RecordedBy()]
}

// unlessRefreshed completes what looks like an edit.
func unlessRefreshed(n *lineage.Node, f *draft) *draft {
	if n.MayBeRefresh() {
		return f.adding(finding.Say("If you did not edit it, a refresh changed the recorded value.").WithCode(finding.MayBeNoEdit).AsOptional())
	}
	return f.recurring(note.RecursNo)
}

func editedInput(d *diff, n *lineage.Node) *draft {
	if !isEdited(d.call, n) {
		return nil
	}
	if f := cmp.Or(outputAsString(n), changedFile(d, n), changedProviderCode(d.call, n)); f != nil {
		return f
	}
	f := whatWasEdited(d.call, n)
	unlessRefreshed(n, f.withDocuments(compareDocuments(d.call, f, n.Checked, n.Old)))
	if n.Rewritten() {
		f.also("The provider also rewrites this input, so the change may come from the provider.").inferredIf(true).recurring(note.RecursUnknown)
		f.ambiguous = true
	}
	if evidence.Conversion(n.Program, n.Config) == evidence.Truncated {
		f.alsoOptional("The provider takes a whole number, so the fraction is cut off.")
	}
	if n.HasStateFunc() {
		f.alsoOptional(stateHoldsResult)
	}
	return f
}

func outputAsString(n *lineage.Node) *draft {
	if !n.Checked.HoldsOutputText() {
		return nil
	}
	f := found(InputChanged, "Your program uses an output as a plain string, so this holds the SDK's error message instead of the value.")
	return f.refined("output-as-string").recurring(note.RecursNo).advising("Do not apply this. Build the string with `pulumi.interpolate` in TypeScript, " +
		"`Output.format` in Python or `Output.Format` in .NET, or inside the output's `apply`.")
}

// changedFile goes by Check's request, as a Diff gets only the hashes.
func changedFile(d *diff, n *lineage.Node) *draft {
	if n.Old.Kind() != evidence.Asset || n.Program.Kind() != evidence.Asset {
		return nil
	}
	now := n.Program.File()
	before := d.oldFiles.At(n.Path()).File()
	what := "a file"
	if now.IsArchive {
		what = "an archive of files"
	}
	var f *draft
	switch {
	case now.Place == 0 || before.Place == 0:
		f = found(InputChanged, "This is %s, and its content changed.", what)
	case now.Place != before.Place:
		f = found(InputChanged, "This is %s, and its content and path changed.", what)
	default:
		f = found(InputChanged, "This is %s, and its content changed while its path did not.", what)
		if now.IsArchive {
			f.also("Rebuilding a zip or tar file changes it, because it stores the files' times.")
		}
	}
	f.refined(evidence.FileDetail)
	if mayBeRepacked := now.IsArchive && now.Place != 0; mayBeRepacked {
		return f.advising("If no file in it changed, give Pulumi the folder instead, or build the archive with fixed times.")
	}
	return f.recurring(note.RecursNo)
}

// edit is the first remark of a plain edit. An output that says "your edit" needs no more.
func edit(format string, arguments ...any) finding.Remark {
	return finding.Say(format, arguments...).WithCode(finding.Edit).AsOptional()
}

func whatWasEdited(c *call, n *lineage.Node) *draft {
	recorder := recorderOf(n)
	wasFilledIn := n.Old.IsNull() && n.Step.IsKey() && !n.Prior.IsEmpty()
	switch {
	case n.Old.IsDefault(), wasFilledIn && n.HadDefault():
		return foundWith(InputChanged, edit("Your program now sets this. It had its default before."))
	case wasFilledIn && n.Computed:
		return foundWith(InputChanged, edit("Your program now sets this. Before, the provider chose the value."))
	case n.Leftover:
		return foundWith(InputChanged, edit("Your program no longer has this element, which %s.", recorder)).withIndex(n)
	case n.Old.IsNull() && !n.Step.IsKey():
		return foundWith(InputChanged, edit("This element is not among those that %s.", recorder))
	case n.Old.IsNull():
		return foundWith(InputChanged, edit("Your program sets this, and %s no value for it.", recorder))
	case !n.Checked.IsNull():
		return foundWith(InputChanged, edit("Your value differs from what %s.", recorder))
	}
	f := foundWith(InputChanged, edit("Your program does not set this, but %s a value for it.", recorder))
	if today := todaysDefault(c, n.Traits()); today.Source != "" {
		f.alsoOptional("It goes back to %s.", today.describe(n.Traits()))
	}
	return f
}

func editedOrder(_ *diff, n *lineage.Node) *draft {
	if !n.OrderEdited {
		return nil
	}
	return unlessRefreshed(n, foundWith(InputChanged, edit("The order differs from what %s.", recorderOf(n))))
}

// MarkUnedited corrects what looked like an edit, once git has shown that the program is as it was deployed.
func MarkUnedited(f *finding.Finding) {
	f.Add(finding.Say("Neither your program (according to git) nor its configuration has changed since the last update. " +
		"The value may come from the clock, an environment variable or a file that git ignores."))
	f.Recurs = note.RecursUnknown
	f.Advice = "Find its source before you apply it. `pulumi-diff-explain run --twice` shows whether it changes on every run."
}

// IsPlainEdit reports whether a finding says only that the program was edited.
func IsPlainEdit(f *finding.Finding) bool {
	isEdit := f.Cause == InputChanged && f.Detail == "" && f.Root == nil && f.Against == ""
	return isEdit && f.Certainty != note.Inferred && f.Advice == ""
}

// NeedsNoExperiment reports whether a finding is an edit, made in place, of which the provider could say no more. It
// could of a document, as it may drop one of the keys.
func NeedsNoExperiment(f *finding.Finding) bool {
	isEdit := IsPlainEdit(f) && !f.Has(finding.ValuesWouldTell)
	return f.Effect == note.EffectUpdate && (isEdit || f.Cause == InputUnknown)
}

// ChangedArgument is an edit to a component. Pulumi compares those itself.
func ChangedArgument(effect note.Effect) *finding.Finding {
	return finding.New(InputChanged, effect,
		edit("This argument differs from what the last update recorded."), finding.Say("Pulumi only records the new value.").AsOptional())
}

// ChangedHiddenArgument is for a component that updates although only its secrets and files can differ. Those are the candidates.
func ChangedHiddenArgument(candidates []evidence.Path) *finding.Finding {
	f := finding.New(InputChanged, note.EffectUpdate)
	f.Certainty = note.Inferred
	if len(candidates) == 1 {
		f.Path = candidates[0]
		f.Add(finding.Say("This secret or file must have changed, because no other argument did."))
	} else {
		f.Add(finding.Say("One of its secrets or files must have changed, because no other argument did."))
	}
	return f
}
