package explain

import (
	"maps"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// answer is what the provider told the engine, whichever of a DiffResponse's fields it used.
type answer struct {
	changes, replaces bool
	paths             []evidence.Path
	// all holds every path, replacing those that force replacement, and removed those drawn as deleted.
	all, replacing, removed evidence.PathSet
}

func readAnswer(response *pulumirpc.DiffResponse) *answer {
	a := &answer{}
	if response.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		return a
	}
	a.changes = response.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME
	detailed := response.GetDetailedDiff()
	for _, key := range slices.Sorted(maps.Keys(detailed)) {
		path, kind := evidence.ParsePath(key), detailed[key].GetKind()
		a.add(path, kind == pulumirpc.PropertyDiff_ADD_REPLACE || kind == pulumirpc.PropertyDiff_DELETE_REPLACE ||
			kind == pulumirpc.PropertyDiff_UPDATE_REPLACE)
		if kind == pulumirpc.PropertyDiff_DELETE || kind == pulumirpc.PropertyDiff_DELETE_REPLACE {
			a.removed.Add(path)
		}
	}
	for _, key := range response.GetReplaces() {
		if path := evidence.ParsePath(key); !a.replacing.HasAtOrBelow(path) {
			a.add(path, true)
		}
	}
	for _, key := range response.GetDiffs() {
		a.add(evidence.ParsePath(key), false)
	}
	return a
}

func (a *answer) add(path evidence.Path, replaces bool) {
	a.changes, a.replaces = true, a.replaces || replaces
	// The bridge puts a replacement that it cannot place on __meta.
	if evidence.IsReserved(path.Top()) {
		return
	}
	if replaces {
		a.replacing.Add(path)
	}
	if !a.all.HasAtOrBelow(path) {
		a.paths = append(a.paths, path)
		a.all.Add(path)
	}
}

// addDifferences makes up for an answer without paths, as the engine does by comparing inputs.
func (a *answer) addDifferences(differences []evidence.Difference) {
	for _, difference := range differences {
		a.add(difference.Path, false)
	}
}

func (a *answer) effect(path evidence.Path) Effect {
	if a.replacing.Overlaps(path) || a.replaces && len(path) == 0 {
		return EffectReplace
	}
	return EffectUpdate
}

// namesBelow reports whether the answer has paths below this one rather than the path itself.
func (a *answer) namesBelow(path evidence.Path) bool {
	return a.all.HasAtOrBelow(path) && !a.all.Has(path)
}
