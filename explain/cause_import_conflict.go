package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// ImportConflict is a pair of imported properties that cannot be set together.
const ImportConflict Cause = "import-conflict"

var importConflict = unit{
	cause:   ImportConflict,
	partsAt: lineage.InState,
	hook:    evidence.ReadHook,
	phrases: phrases{
		ActionIgnoreChanges: "leave it out of your program, and so that no update removes it use ignoreChanges{paths}",
	},
	rules: []rule{
		{on: imported, at: atState, find: droppedRival},
		{on: importFails, at: atState, find: bothRivalsRead},
		{on: importRejected, at: atState, find: rejectedRival},
	},
}

// conflictPattern is how SDKv2 and the Plugin Framework's validators word a conflict.
var (
	conflictPattern = regexp.MustCompile(`(?i)conflicts with|conflicting configuration|invalid (attribute )?combination`)
	wordPattern     = regexp.MustCompile(`\w+`)
)

func droppedRival(_ *subject, n *lineage.Node) *finding {
	path := n.Path()
	if rival := rivalOf(n, n.Of().Root.Old); rival != nil {
		f := found(ImportConflict, "The cloud returned both "+rival.String()+" and "+path.String()+", which cannot be set together. "+
			"The import kept "+rival.String()+" and dropped "+path.String()+" from the inputs. Neither came from your program.")
		f.twin = rival
		return f.with(EffectNone).leftOut(n).blaming("Have Read set only one of the two.")
	}
	// A mapping knows of no conflicts.
	if n.Traits().Live() {
		return nil
	}
	f := found(ImportConflict, "This was read from the cloud but left out of the imported inputs. "+
		"The bridge does that to a property that conflicts with another, or fails validation.")
	return f.with(EffectNone).inferredIf(true).leftOut(n).blaming("Have Read set only one of two conflicting properties.")
}

// rivalOf finds a property that the inputs set and that excludes this one, or returns nil.
func rivalOf(n *lineage.Node, inputs *evidence.Value) evidence.Path {
	for _, excluded := range n.Traits().Excludes {
		rival := n.Of().Schema.PulumiPath(strings.Split(excluded, "."))
		if len(rival) > 0 && !slices.Equal(rival, n.Path()) && !inputs.At(rival).IsNull() {
			return rival
		}
	}
	return nil
}

func bothRivalsRead(_ *subject, n *lineage.Node) *finding {
	rival := rivalOf(n, n.Of().Root.Program)
	if rival == nil || !fromCloud(n) || !fromCloud(n.Of().At(rival)) {
		return nil
	}
	return conflictOnImport(n, rival)
}

func rejectedRival(s *subject, n *lineage.Node) *finding {
	if !fromCloud(n) || !conflictPattern.MatchString(s.rejection) {
		return nil
	}
	return conflictOnImport(n, rivalNamedIn(s.rejection, n))
}

// rivalNamedIn finds a sibling that the program sets and a failure's text names, or returns nil.
func rivalNamedIn(reason string, n *lineage.Node) evidence.Path {
	for _, word := range wordPattern.FindAllString(reason, -1) {
		sibling := n.Parent.Schema.Properties().ByTerraform[word]
		if sibling != nil && sibling != n.Schema && !n.Parent.Program.Field(sibling.Name).IsNull() {
			return n.Parent.Path().Append(evidence.Key(sibling.Name))
		}
	}
	return nil
}

// conflictOnImport words both sides alike, in whichever order they were found. rival may be nil.
func conflictOnImport(n *lineage.Node, rival evidence.Path) *finding {
	path := n.Path()
	names := path.String() + " and another property"
	if rival != nil {
		if rival.String() < path.String() {
			path, rival = rival, path
		}
		names = path.String() + " and " + rival.String()
	}
	f := found(ImportConflict, "The cloud returned both "+names+", which cannot be set together. The values came from the cloud, not from your program.")
	f.twin = rival
	// Either side may go: the one that sorts last, unless only the other is sure to go in place. The provider keeps
	// a value that it can fill in.
	isRisky := func(side evidence.Path) bool { return !n.Of().At(side).Computed && n.Of().At(side).MayReplace() }
	surplus := path
	if rival != nil && (!isRisky(rival) || isRisky(path)) {
		surplus = rival
	}
	removal := offer{action: ActionRemove, path: surplus}
	if isRisky(surplus) {
		removal.risk = RiskReplaces
	}
	f.offers, f.needless = []offer{removal}, true
	return f.also("One of the two has to go.").on(path, EffectError).blaming("Have Read set only one of the two.")
}
