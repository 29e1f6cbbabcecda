package stack

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// LookupChanged is an input whose new value comes from a function's result.
const LookupChanged note.Cause = "lookup-changed"

func init() {
	finding.Define(LookupChanged, finding.Definition{Traits: finding.IsEdit})
	addRule(reclassify, explainLookups)
}

// explainLookups looks for each function's result in the new value of an input. Pulumi does not record that link, and
// not the function's last result either. So it misses a value that is worked out from a result, such as its hash, and it
// takes an edit to a value that some function also returns for a lookup.
func explainLookups(s *Stack) {
	results := map[record.Invocation][]*evidence.Value{}
	for d, findings := range s.byDeclaration(s.Findings) {
		invocations := s.InvocationsBefore(d)
		if len(invocations) == 0 {
			continue
		}
		old, now := d.Recorded.Value(), d.Checked().Value()
		for _, f := range findings {
			if !isUntracedChange(s, f) {
				continue
			}
			for _, invocation := range invocations {
				if _, isKnown := results[invocation]; !isKnown {
					results[invocation] = ownResults(invocation)
				}
				isTaken, isSure := takesResult(s, old.At(f.Path), now.At(f.Path), results[invocation])
				if isSure {
					reclassifyAsLookup(f, invocation.Token)
					break
				}
				if isTaken && f.Certainty != note.Inferred {
					f.Add(finding.Say("The function %s also returns this value, so it may come from there.", invocation.Token))
					f.Certainty = note.Inferred
				}
			}
		}
	}
}

// isUntracedChange reports whether an input differs from the recorded one, and no other resource accounts for that.
func isUntracedChange(s *Stack, f *finding.Finding) bool {
	_, hasOrigin := s.origins[f]
	return f.Cause == provider.InputChanged && f.Detail == "" && changesByItself(f) && len(f.Path) > 0 && !hasOrigin
}

// ownResults leaves out what a function only repeats of its arguments.
func ownResults(invocation record.Invocation) []*evidence.Value {
	isArgument := map[uint64]bool{}
	for _, argument := range invocation.Arguments.Value().Scalars() {
		isArgument[evidence.Fingerprint(argument, nil)] = true
	}
	return slices.DeleteFunc(invocation.Result.Value().Scalars(), func(result *evidence.Value) bool { return isArgument[evidence.Fingerprint(result, nil)] })
}

// takesResult reports whether a value now has a result that it did not have. A number is the same by chance too often
// to be sure, and a value where there was none more likely comes from an edit.
func takesResult(s *Stack, old, now *evidence.Value, results []*evidence.Value) (isTaken, isSure bool) {
	was, is := old.Scalars(), now.Scalars()
	for _, result := range results {
		if s.search.IsSpent() {
			break
		}
		wanted := []*evidence.Value{result}
		if s.search.Quotes(is, wanted) && !s.search.Quotes(was, wanted) {
			isTaken = true
			isSure = isSure || (result.Kind() == evidence.String && len(was) > 0)
		}
	}
	return isTaken, isSure
}

func reclassifyAsLookup(f *finding.Finding, function string) {
	notInPlace, replaces := f.Remark(finding.NotInPlace)
	f.Reclassify(LookupChanged, finding.Say(
		"The new value comes from the function %s. Either its result or its arguments changed.", function))
	if replaces {
		f.Add(notInPlace)
	}
	f.Evidence, f.Certainty = note.EvidenceEngine, note.Inferred
	f.Advice = "If you did not expect this, check the function's result before you apply it, or put a fixed value in your program."
}
