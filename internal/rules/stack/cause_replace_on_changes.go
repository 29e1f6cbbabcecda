package stack

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ReplaceOnChanges is an update that the replaceOnChanges option makes a replacement.
const ReplaceOnChanges note.Cause = "replace-on-changes"

func init() {
	finding.Define(ReplaceOnChanges, finding.Definition{Traits: finding.Follows | finding.WrapsDetail})
	addRule(applyOptions, applyReplaceOnChanges)
}

// applyReplaceOnChanges makes a replacement of each update that the option covers.
func applyReplaceOnChanges(s *Stack) {
	for d, findings := range s.byDeclaration(s.Findings, s.Trials) {
		entries := evidence.ParsePatterns(d.Request.GetReplaceOnChanges())
		if !entries.HasAtOrBelow(nil) {
			continue
		}
		isForced := forcedBy(entries, d.Diff.Answer())
		for _, f := range findings {
			updates := f.RPC == "Diff" && f.Operation == note.OperationUpdate && f.Effect == note.EffectUpdate
			// Another version's answer is not kept, so its paths stand for it.
			isForcedInTrial := f.Against != "" && covers(entries, f.Path)
			if !updates || len(f.Path) == 0 {
				continue
			}
			if isForced(f.Path) || isForcedInTrial {
				makeReplacement(f)
			}
		}
	}
}

func covers(entries *evidence.PathSet, path evidence.Path) bool {
	_, isCovered := entries.Covering(path)
	return isCovered
}

// forcedBy returns the test for a path that replaceOnChanges makes a replacement. The engine holds the entries
// against the paths of the provider's answer, so tags.env does nothing where the answer says only tags. Without an
// answer it compares the inputs itself, down to each value.
func forcedBy(entries *evidence.PathSet, answer *lineage.Answer) func(evidence.Path) bool {
	if answer == nil {
		return func(path evidence.Path) bool { return covers(entries, path) }
	}
	forcing := &evidence.PathSet{}
	for _, path := range answer.Paths {
		if covers(entries, path) {
			forcing.Add(path)
		}
	}
	return forcing.Overlaps
}

// makeReplacement keeps what was said and offered for the change itself, whose cause moves to the detail.
func makeReplacement(f *finding.Finding) {
	const takeItOut = "To update it in place, remove the property from replaceOnChanges."
	f.Add(finding.Say("The provider could update it in place, but it is in replaceOnChanges."))
	if hasFixes := len(f.Advised()) > 0; hasFixes {
		// The fixes take the place of the advice.
		f.Add(finding.Say(takeItOut))
	}
	f.Advice = takeItOut
	f.Cause, f.Detail = ReplaceOnChanges, string(f.Cause)
	f.Effect, f.Evidence = note.EffectReplace, note.EvidenceEngine
}
