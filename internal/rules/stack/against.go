package stack

import (
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// CompareVersions takes one resource's findings under the present version of its provider and under another. It returns
// those that only the other has, and says on each present one if the other lacks it.
func CompareVersions(present, other []*finding.Finding, version string) (trials []*finding.Finding, differs bool) {
	now, then := pathsChangedIn(present), pathsChangedIn(other)
	fails := false
	for _, f := range other {
		isError := f.Effect == note.EffectError
		isNewChange := isChange(f) && !now.has(f)
		if isError || isNewChange {
			trials = append(trials, f)
		}
		fails = fails || isError
	}
	if fails {
		// What else it would do is not known.
		return trials, true
	}
	differs = len(trials) > 0
	for _, f := range present {
		if isChange(f) && !then.has(f) {
			differs = true
			f.Add(provider.OtherwiseUnder(version, then.all.Overlaps(f.Path.WithoutIndexes())))
		}
	}
	return trials, differs
}

func isChange(f *finding.Finding) bool {
	return f.RPC == "Diff" && f.Operation != note.OperationRefresh && !f.Standing && f.Effect != note.EffectNone
}

// changedPaths holds where a Diff's findings show a change, and where one that forces replacement.
type changedPaths struct{ all, forcing evidence.PathSet }

func pathsChangedIn(findings []*finding.Finding) (changed changedPaths) {
	for _, f := range findings {
		if !isChange(f) {
			continue
		}
		changed.all.Add(f.Path.WithoutIndexes())
		if f.Replaces() {
			changed.forcing.Add(f.Path.WithoutIndexes())
		}
	}
	return changed
}

// has reports whether there is a change at the finding's path that is at least as grave.
func (p *changedPaths) has(f *finding.Finding) bool {
	if f.Replaces() {
		return p.forcing.Overlaps(f.Path.WithoutIndexes())
	}
	return p.all.Overlaps(f.Path.WithoutIndexes())
}
