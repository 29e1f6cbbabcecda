package stack

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// Transformed is an input that a resource transform set, and not the resource's own arguments.
const Transformed note.Cause = "transformed"

func init() {
	finding.Define(Transformed, finding.Definition{Traits: finding.IsEdit})
	addRule(findPolicies, explainRemediations)
	addRule(findTransforms, explainTransforms)
	addRule(creditTransforms, creditOptions)
}

// transformation is what transforms did to one resource's inputs.
type transformation struct {
	// set holds the paths whose value is a transform's own doing, and reworked those at which it passes an edit on.
	set, reworked evidence.PathSet
	// overwritten holds the paths at which the arguments have a value that is lost.
	overwritten []evidence.Path
}

// transformationOf tells the two kinds of change apart by whether the result still shows the argument's text. So a
// transform that hashes an argument seems to overwrite it.
func transformationOf(s *Stack, d *record.Declaration) (t transformation) {
	given, result := d.Transform.Arguments.OrEmpty().Value(), d.Program.Value()
	if given == nil || result == nil {
		return t
	}
	var recorded *evidence.Value
	if d.Diff != nil {
		recorded = d.Diff.OldInputs().Value()
	}
	lineage.Differences(result, given, nil, func(n *lineage.Node) {
		areFiles := n.Lead().Kind() == evidence.Asset && n.Base().Kind() == evidence.Asset
		if n.Aspect != lineage.Content || areFiles {
			return
		}
		argument := n.Base().Scalars()
		staysUnknown := n.Base().ContainsUnknown() && n.Lead().ContainsUnknown()
		keepsArgument := staysUnknown || s.search.Mentions(n.Lead().Scalars(), argument)
		if keepsArgument && !s.search.Mentions(recorded.At(n.Path()).Scalars(), argument) {
			t.reworked.Add(n.Path())
			return
		}
		t.set.Add(n.Path())
		if !keepsArgument && !n.Base().IsEmpty() && d.Diff != nil {
			t.overwritten = append(t.overwritten, n.Path())
		}
	})
	return t
}

func explainTransforms(s *Stack) {
	byDeclaration := s.byDeclaration(s.Findings)
	for _, d := range s.declarations() {
		if d.Transform != nil {
			explainTransformed(s, d, byDeclaration[d])
		}
	}
}

// explainTransformed reclassifies the edits that are a transform's, and tells of the arguments that it overwrites.
func explainTransformed(s *Stack, d *record.Declaration, findings []*finding.Finding) {
	t := transformationOf(s, d)
	told, overwritten := &evidence.PathSet{}, evidence.NewPathSet(t.overwritten...)
	for _, f := range findings {
		_, hasOrigin := s.origins[f]
		if !changesByItself(f) || len(f.Path) == 0 || hasOrigin {
			continue
		}
		_, isSet := t.set.Above(f.Path)
		isPlainChange := f.Cause == provider.InputChanged && f.Detail == ""
		isEdit := isPlainChange || f.Cause == provider.InputUnknown
		switch {
		case isSet && isEdit:
			f.Reclassify(Transformed, finding.Say("A resource transform sets this, and its value has changed."))
			f.Evidence = note.EvidenceEngine
			told.Add(f.Path)
			if overwritten.Overlaps(f.Path) {
				f.Add(finding.Say("It overwrites the resource's own argument."))
			}
		case t.set.Overlaps(f.Path) || t.reworked.Overlaps(f.Path):
			f.Add(finding.Say("A resource transform also changes this value."))
		}
	}
	if isSuperseded := d.Operation.Update() != nil; isSuperseded {
		return
	}
	for _, path := range t.overwritten {
		if told.Overlaps(path) {
			continue
		}
		f := finding.New(Transformed, note.EffectNone,
			finding.Say("A resource transform overwrites this argument, so editing it has no effect."))
		f.Advice = "Change the value in the transform, or make the transform skip this resource."
		f.Recurs = note.RecursUnknown
		s.addAt(d, path, f)
	}
}

// explainRemediations reclassifies the changes at paths that a policy has rewritten, after Check. The provider takes those
// values for the program's.
func explainRemediations(s *Stack) {
	for d, findings := range s.byDeclaration(s.Findings) {
		for _, remediation := range d.Remediations {
			rewritten := &evidence.PathSet{}
			lineage.Differences(remediation.After.Value(), remediation.Before.Value(), nil, func(n *lineage.Node) { rewritten.Add(n.Path()) })
			for _, f := range findings {
				if changesByItself(f) && f.RPC == "Diff" && len(f.Path) > 0 && rewritten.Overlaps(f.Path) {
					delete(s.origins, f)
					blamePolicy(f, remediation)
				}
			}
		}
	}
}

func blamePolicy(f *finding.Finding, remediation record.Remediation) {
	setByPolicy := finding.Say("The policy %s in the pack %s sets this, and overrides your program.", remediation.Policy, remediation.Pack)
	if f.Is(finding.IsEdit) {
		f.Reclassify(Transformed, setByPolicy)
		f.Detail, f.Evidence = "policy", note.EvidenceEngine
	} else {
		f.Add(setByPolicy)
	}
	// An edit of the program would be overwritten too.
	f.Offers, f.Advice = nil, "To change it, change the policy or its configuration."
}

// creditOptions says, on a finding that is about a resource option, that a transform has changed that option.
func creditOptions(s *Stack) {
	for _, f := range s.Findings {
		option := optionBehind(f)
		if option == "" {
			continue
		}
		if t := s.declarationOf(f).Transform; t != nil && slices.Contains(t.ChangedOptions, option) {
			f.Add(finding.Say("This resource's %s option comes from a resource transform.", option))
		}
	}
}

func optionBehind(f *finding.Finding) string {
	switch f.Cause {
	case provider.Ignored, provider.IgnoreUnmatched:
		return "ignoreChanges"
	case ReplaceOnChanges:
		return "replaceOnChanges"
	case provider.OptionChanged:
		return f.Detail
	default:
		return ""
	}
}
