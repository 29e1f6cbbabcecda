package stack

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
)

// NotTargeted is an edit that --target or --exclude leaves out.
const NotTargeted note.Cause = "not-targeted"

func init() {
	finding.Define(NotTargeted, finding.Definition{
		Phrases: finding.Phrases{note.ActionApply: "to apply it, run `{command}`"},
	})
	addRule(addUnasked, explainUntargeted)
}

// explainUntargeted goes by elimination, as no log has the flags: an update asks about every resource that it targets.
func explainUntargeted(s *Stack) {
	for _, o := range s.Operations() {
		if !o.IsUpdate() {
			continue
		}
		unknownSettings := o.UnknownSettings()
		for _, d := range o.Declarations() {
			if isUnasked(d) && !isChangedComponent(d) && !lacksSetting(d, unknownSettings) {
				explainLeftOut(s, d)
			}
		}
		for _, urn := range o.MayDelete {
			f := s.add(urn, finding.New(NotTargeted, note.EffectNone,
				finding.Say("Your program no longer declares this. Pulumi deletes it unless --target or --exclude leaves it out.")))
			f.Certainty, f.Recurs = note.Inferred, note.RecursUnknown
		}
	}
}

func explainLeftOut(s *Stack, d *record.Declaration) {
	switch {
	case !d.HasNoProvider() && d.ID == "" && d.Op != apitype.OpCreate:
		s.addAt(d, nil, leftOut(d, "This new resource is not created"))
	case d.Op == apitype.OpSame && d.Recorded != "":
		edits, _ := d.Edits(s.schemaOf(d.URN))
		edits = slices.DeleteFunc(edits, func(edit *lineage.Node) bool { return !d.HasNoProvider() && mayBeChecksDoing(edit) })
		// The fix applies all of the resource's edits.
		isRisky := slices.ContainsFunc(edits, func(edit *lineage.Node) bool { return mayReplace(s, d, edit.Path()) })
		for _, edit := range edits {
			f := leftOut(d, "Your new value is not applied")
			if isRisky {
				f.RiskReplacing()
			}
			s.addAt(d, edit.Path(), f)
		}
	}
}

// mayReplace goes by the schema, as no provider was asked. Without one, any edit may.
func mayReplace(s *Stack, d *record.Declaration, path evidence.Path) bool {
	if evidence.ParsePatterns(d.Request.GetReplaceOnChanges()).Touches(path) {
		return true
	}
	edited := lineage.Resource{Schema: s.schemaOf(d.URN), Root: lineage.Stages{Checked: d.Program.Value(), Stored: d.OldOutputs.Value()}}
	return !d.HasNoProvider() && (edited.Schema.Is().CustomizesDiff || edited.At(path).MayReplace())
}

func leftOut(d *record.Declaration, what string) *finding.Finding {
	f := finding.New(NotTargeted, note.EffectNone, finding.Say("%s, because --target or --exclude leaves the resource out.", what))
	f.Offers = []finding.Offer{{Action: note.ActionApply, Command: []string{"--target", d.URN}}}
	f.Circumstances.Asked = true
	f.Recurs = note.RecursUnknown
	return f
}

// mayBeChecksDoing reports whether Check, which made the recorded inputs, might have made that difference. It adds
// defaults and names, which only the SDKv2 bridge lists, and converts values.
func mayBeChecksDoing(n *lineage.Node) bool {
	if !n.Lead().IsNull() {
		return n.Aspect == lineage.Content && evidence.Survives(n.Lead(), n.Base(), n.Schema)
	}
	isProperty := n.IsTop() || n.IsField()
	mayBeDefault := isProperty && n.Step.IsKey() && !n.Parent.Base().ListsDefaults()
	return n.Base().IsEmpty() || n.Base().IsDefault() || mayBeDefault
}
