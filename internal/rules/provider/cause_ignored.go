package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// Ignored is a difference that ignoreChanges hides.
const Ignored note.Cause = "ignored"

func init() {
	define(Ignored, unit{
		partsAt: lineage.InProgram,
	})
	valueStays.add(atEdit, ignoredDifference)
}

func ignoredDifference(d *diff, n *lineage.Node) *draft {
	// Not Agrees: the Plugin Framework bridge copies state into the configuration at an ignored path.
	leftToProvider := n.Checked.IsNull() && n.Computed
	if !n.Of().Ignored.HasAtOrBelow(nil) || evidence.Same(n.Checked, n.Prior, n.Schema) || leftToProvider || bothZero(n) {
		return nil
	}
	if _, covered := n.Of().Ignored.Covering(n.Path()); !covered {
		return nil
	}
	// Read is not told of ignoreChanges, so its note could not say this.
	if d.operation == note.OperationRefresh && hasDrifted(d, n) {
		f := found(Ignored, "This is in ignoreChanges, so `pulumi up` does not undo it.")
		f.completesRead = true
		return f.advising("To restore your value, remove the property from ignoreChanges for one update. Preview first, because that may replace the resource.")
	}
	return found(Ignored, "Your value differs from state, but the property is in ignoreChanges.").standingIf(true)
}

// TakenBack is what the engine's side shows of a resource that has ignoreChanges. The provider never sees these edits.
type TakenBack struct {
	// Program is the inputs as the program gave them, and Kept those that the engine then sent to Check.
	Program, Kept *evidence.Value
	Entries       *evidence.PathSet
	Schema        *evidence.Schema
	// Earlier returns what was recorded before the present inputs, as far as that is known. It is costly.
	Earlier func() []*evidence.Value
}

// IgnoredEdits finds the paths at which the engine put the recorded value in the place of the program's.
func IgnoredEdits(t TakenBack) (findings []*finding.Finding) {
	lineage.Differences(t.Program, t.Kept, t.Schema, func(n *lineage.Node) {
		wanted := n.Lead()
		if wanted.Kind() == evidence.Unknown || wanted.Kind() == evidence.Asset || !t.Entries.Touches(n.Path()) {
			return
		}
		f := found(Ignored, "Your value is not applied, because the property is in ignoreChanges.").
			on(n.Path(), note.EffectNone).
			advising("To apply it, remove the property from ignoreChanges for one update. Preview first, because that may replace the resource.")
		// What the program leaves unset is more likely a default or an imported value than an edit.
		f.Standing = wanted.IsNull() && n.Parent.Traits().Type != evidence.MapType
		// Pulumi does not record the program's value at an ignored path. One that it once recorded is taken for no edit,
		// which is wrong for an edit back to it.
		hasProgramsValue := func(inputs *evidence.Value) bool { return evidence.Equal(inputs.At(f.Path), wanted, n.Schema) }
		if !f.Standing && slices.ContainsFunc(t.Earlier(), hasProgramsValue) {
			f.saying("A refresh found a different value from yours, and ignoreChanges keeps it.").standingIf(true)
		}
		findings = append(findings, &f.Finding)
	})
	return findings
}

// IsIgnoredEdit reports whether a finding is one of [IgnoredEdits].
func IsIgnoredEdit(f *finding.Finding) bool {
	return f.Cause == Ignored && f.Evidence == note.EvidenceEngine
}

// AppliesIgnoredEdits is said of the replacement of a resource that has such edits.
var AppliesIgnoredEdits = finding.Say("The new resource also gets your program's values for the properties in ignoreChanges.")

// FoldIgnoredDrift moves what a refresh's Diff said of ignoreChanges to the drift that its Read found. It returns the
// findings that are left.
func FoldIgnoredDrift(findings []*finding.Finding) []*finding.Finding {
	completesRead := func(f *finding.Finding) bool {
		return f.Cause == Ignored && f.Operation == note.OperationRefresh && !f.Standing
	}
	// The verdicts of one resource differ only in their paths.
	verdicts, paths := map[string]*finding.Finding{}, map[string]*evidence.PathSet{}
	for _, f := range findings {
		if !completesRead(f) {
			continue
		}
		if verdicts[f.URN] == nil {
			verdicts[f.URN], paths[f.URN] = f, &evidence.PathSet{}
		}
		paths[f.URN].Add(f.Path.WithoutIndexes())
	}
	for _, f := range findings {
		if f.Cause == Drift && paths[f.URN].Overlaps(f.Path.WithoutIndexes()) {
			f.Add(verdicts[f.URN].Remarks...)
			f.Offers, f.Advice = nil, verdicts[f.URN].Advice
		}
	}
	return slices.DeleteFunc(findings, completesRead)
}
