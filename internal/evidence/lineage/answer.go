package lineage

import (
	"maps"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Answer is what the provider told the engine, whichever of a DiffResponse's fields it used.
type Answer struct {
	Changes, Replaces bool
	// Paths has no path above another, unless the upper one came first.
	Paths []evidence.Path
	// All holds every path, and Replacing those that force replacement.
	All, Replacing evidence.PathSet
	// removed holds the paths that are drawn as deleted.
	removed evidence.PathSet
}

// ReadAnswer reads a response, which may be nil.
func ReadAnswer(response *pulumirpc.DiffResponse) (a Answer) {
	if response.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		return a
	}
	a.Changes = response.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME
	detailed := response.GetDetailedDiff()
	for _, key := range slices.Sorted(maps.Keys(detailed)) {
		path := evidence.ParsePath(key)
		kind := detailed[key].GetKind()
		a.Add(path, forcesReplacement(kind))
		if kind == pulumirpc.PropertyDiff_DELETE || kind == pulumirpc.PropertyDiff_DELETE_REPLACE {
			a.removed.Add(path)
		}
	}
	for _, key := range response.GetReplaces() {
		if path := evidence.ParsePath(key); !a.Replacing.HasAtOrBelow(path) {
			a.Add(path, true)
		}
	}
	for _, key := range response.GetDiffs() {
		a.Add(evidence.ParsePath(key), false)
	}
	return a
}

func forcesReplacement(kind pulumirpc.PropertyDiff_Kind) bool {
	return kind == pulumirpc.PropertyDiff_ADD_REPLACE || kind == pulumirpc.PropertyDiff_DELETE_REPLACE || kind == pulumirpc.PropertyDiff_UPDATE_REPLACE
}

// Replaces is [Answer.Replaces] for a caller that needs no paths.
func Replaces(response *pulumirpc.DiffResponse) bool {
	replaces := len(response.GetReplaces()) > 0
	for _, change := range response.GetDetailedDiff() {
		replaces = replaces || forcesReplacement(change.GetKind())
	}
	return replaces && response.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE
}

// Add makes a path part of the answer.
func (a *Answer) Add(path evidence.Path, replaces bool) {
	a.Changes, a.Replaces = true, a.Replaces || replaces
	// The bridge puts a replacement that it cannot place on __meta.
	if evidence.IsReserved(path.Top()) {
		return
	}
	if replaces {
		a.Replacing.Add(path)
	}
	if !a.All.HasAtOrBelow(path) {
		a.Paths = append(a.Paths, path)
		a.All.Add(path)
	}
}

// Forces reports whether the answer marks the path as forcing a replacement. The empty path is the whole resource.
func (a *Answer) Forces(path evidence.Path) bool {
	if len(path) == 0 {
		return a.Replaces
	}
	return a.Replacing.Overlaps(path)
}

// namesBelow reports whether the answer has paths below this one rather than the path itself.
func (a *Answer) namesBelow(path evidence.Path) bool {
	return a.All.HasAtOrBelow(path) && !a.All.Has(path)
}

// Leaves reports whether the answer, which may be nil, is known to have no change in a path's top-level property.
func (a *Answer) Leaves(path evidence.Path) bool {
	if a == nil || len(path) == 0 {
		return false
	}
	namesOnlyOthers := len(a.Paths) > 0 && !a.All.Overlaps(path[:1])
	return !a.Changes || namesOnlyOthers
}
