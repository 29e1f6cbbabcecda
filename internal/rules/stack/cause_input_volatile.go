package stack

import (
	"maps"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// InputVolatile is an input to which two runs of the program gave two values.
const InputVolatile note.Cause = "input-volatile"

func init() {
	finding.Define(InputVolatile, finding.Definition{Phrases: finding.Phrases{
		note.ActionMatchState: "use a fixed value: set {values}",
	}})
	addRule(findVolatile, explainVolatile)
	addRule(reclassify, suggestTwice)
}

// otherInputs returns what another run of the same program gave the resource, or "". Only inside one Pulumi command
// is it sure to be the same program.
func otherInputs(s *Stack, d *record.Declaration) (inputs record.Bag, isSure bool) {
	if again := inSecondPreview(s, d); again != "" {
		return again, true
	}
	preview := s.Before(d.Operation)
	if preview == nil || preview.Update() != d.Operation || !maps.Equal(preview.Program.GetConfig(), d.Operation.Program.GetConfig()) {
		return "", false
	}
	earlier := preview.Declaration(d.URN)
	if earlier == nil {
		return "", false
	}
	// A script most likely edited a resource that its preview had left alone.
	if earlier.IsUnchanged() && !s.IsOneCommand {
		return "", false
	}
	return earlier.Unchecked(), s.IsOneCommand
}

func inSecondPreview(s *Stack, d *record.Declaration) record.Bag {
	if s.SecondPreview == nil || d != s.LastDeclaration(d.URN) {
		return ""
	}
	return s.SecondPreview.LastDeclaration(d.URN).Unchecked()
}

// volatility is where two runs gave a resource different known values.
type volatility struct {
	now, other, old, state *evidence.Value
	// isSure is set when both runs are known to be of the same program.
	isSure bool
	// inLists has the paths without their indexes.
	paths, inLists, reordered evidence.PathSet
}

// volatilityOf returns nil if there are not two runs to compare.
func volatilityOf(s *Stack, d *record.Declaration) *volatility {
	other, isSure := otherInputs(s, d)
	v := &volatility{other: other.Value(), isSure: isSure}
	if v.other == nil {
		return nil
	}
	v.now, v.old, v.state = d.Unchecked().Value(), d.Recorded.Value(), d.OldOutputs.Value()
	dependencies := dependenciesOf(d)
	lineage.Differences(v.now, v.other, s.schemaOf(d.URN), func(n *lineage.Node) {
		// In a preview an output that is not known yet may also be missing.
		isMissing := n.Lead().IsNull() || n.Base().IsNull()
		mayBeUnknown := isMissing && len(dependencies[n.Path().Top()]) > 0
		switch {
		case mayBeUnknown || n.Lead().ContainsUnknown() || n.Base().ContainsUnknown():
		case n.Aspect == lineage.Order:
			v.reordered.Add(n.Path())
		default:
			v.paths.Add(n.Path())
			v.inLists.Add(n.Path().WithoutIndexes())
		}
	})
	return v
}

func (v *volatility) hasAny() bool { return v.paths.HasAtOrBelow(nil) || v.reordered.HasAtOrBelow(nil) }

func (v *volatility) explains(f *finding.Finding) bool {
	if !changesByItself(f) || len(f.Path) == 0 {
		return false
	}
	isElement := !f.Path[len(f.Path)-1].IsKey()
	isInVolatileList := isElement && v.inLists.Overlaps(f.Path.WithoutIndexes())
	if !v.paths.Overlaps(f.Path) && !v.reordered.Has(f.Path) && !isInVolatileList {
		return false
	}
	if wasAsRecorded := evidence.Equal(v.other.At(f.Path), v.old.At(f.Path), nil); wasAsRecorded {
		// A script may edit the program between two runs, and a value that was as recorded says nothing of a default.
		return v.isSure && f.Cause == provider.InputChanged
	}
	return true
}

// explainVolatile reclassifies the changes that the program would make again.
func explainVolatile(s *Stack) {
	byDeclaration := s.byDeclaration(s.Findings)
	varies := map[*record.Declaration]bool{}
	for _, d := range s.declarations() {
		if len(byDeclaration[d]) == 0 {
			continue
		}
		v := volatilityOf(s, d)
		if v == nil {
			continue
		}
		varies[d] = v.hasAny()
		recurs := map[string]note.Recurs{}
		for _, f := range byDeclaration[d] {
			// An update may change an output that its preview knew. Two previews differ in one only if its own resource does.
			from, hasOrigin := s.origins[f]
			mayHaveChanged := inSecondPreview(s, d) == "" || varies[from.Declaration]
			isOutputsDoing := hasOrigin && mayHaveChanged
			if v.explains(f) && !isOutputsDoing {
				delete(s.origins, f)
				reclassifyAsVolatile(s, f, v)
				recurs[f.Path.String()] = f.Recurs
			}
		}
		for _, f := range byDeclaration[d] {
			if f.Root != nil && f.Root.URN == "" && recurs[f.Root.Path.String()] != "" {
				f.MustRepeat(recurs[f.Root.Path.String()])
			}
		}
	}
}

func reclassifyAsVolatile(s *Stack, f *finding.Finding, v *volatility) {
	remarks := []finding.Remark{v.describe(f.Path, s.allowance.ForCall())}
	if notInPlace, has := f.Remark(finding.NotInPlace); has {
		remarks = append(remarks, notInPlace)
	}
	isBridged := f.Evidence == note.EvidenceSchema || f.Evidence == note.EvidencePlan
	f.Reclassify(InputVolatile, remarks...)
	f.Evidence = note.EvidenceEngine
	// Nobody asked for the change, so a fix may undo it.
	f.Circumstances = finding.Circumstances{}
	f.Offers = v.offers(f.Path, isBridged)
	f.Advice = "Give it a value that stays the same from run to run."
	if v.isSure {
		f.MustRepeat(note.RecursYes)
		f.Certainty = note.Observed
	} else {
		f.MustRepeat(note.RecursLikely)
		f.Certainty = note.Inferred
	}
}

func (v *volatility) describe(path evidence.Path, documents evidence.Documents) finding.Remark {
	now := v.now.At(path)
	respelling := documents.Respelling(now, v.other.At(path))
	switch {
	case now.Kind() == evidence.Asset:
		return finding.Say("This file was different in two runs of your program. A rebuilt zip or tar file changes because it stores the files' times.")
	case respelling == evidence.JSON || respelling == evidence.YAML || respelling == evidence.Order || v.reordered.Has(path):
		return finding.Say("Two runs of your program gave this value in different orders. Sort its keys or items.")
	default:
		return finding.Say("Two runs of your program gave different values. It may hold a timestamp or a random value.")
	}
}

// offers are for the narrowest path that is there in every run. Only the bridge is known to heed ignoreChanges.
func (v *volatility) offers(path evidence.Path, isBridged bool) (offers []finding.Offer) {
	now := v.now.At(path)
	comesAndGoes := now.IsNull() || v.other.At(path).IsNull()
	if list, inList := path.OutermostList(); inList {
		path = list
	} else if comesAndGoes {
		path = path[:max(1, len(path)-1)]
	}
	stored := v.state.At(path)
	if !stored.IsNull() && now.Kind() != evidence.Asset && evidence.Survives(v.old.At(path), stored, nil) {
		offers = append(offers, finding.Offer{Action: note.ActionMatchState, Path: path})
	}
	if isBridged {
		offers = append(offers, finding.Offer{Action: note.ActionIgnoreChanges, Path: path, CoversMore: evidence.SetsMoreThan(v.now, path, &v.paths)})
	}
	return offers
}

// suggestTwice is for a replacement that one run cannot tell from a value that never settles.
func suggestTwice(s *Stack) {
	for d, findings := range s.byDeclaration(s.Findings) {
		forcing := slices.DeleteFunc(findings, func(f *finding.Finding) bool { return !changesByItself(f) || !f.Replaces() })
		if other, _ := otherInputs(s, d); other != "" || len(forcing) != 1 {
			continue
		}
		if _, hasOrigin := s.origins[forcing[0]]; provider.IsPlainEdit(forcing[0]) && !hasOrigin {
			forcing[0].Add(finding.Remark{
				Code: finding.TryTwice, Optional: true,
				Format: "If you did not make these edits, `pulumi-diff-explain run --twice` finds values that change on every run.",
			})
		}
	}
}
