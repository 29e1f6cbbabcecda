package provider

import (
	"regexp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// ImportConflict is a pair of imported properties that cannot be set together.
const ImportConflict note.Cause = "import-conflict"

func init() {
	define(ImportConflict, unit{
		Definition: finding.Definition{
			Phrases: finding.Phrases{
				note.ActionIgnoreChanges: "leave it out of your program, and keep its value with ignoreChanges{paths}",
			},
		},
		partsAt: lineage.InState,
		hook:    evidence.ReadHook,
	})
	imported.add(atState, droppedRival)
	importFails.add(atState, bothRivalsRead)
	importRejected.add(atState, rejectedRival)
}

// conflictPattern is how SDKv2 and the Plugin Framework's validators word a conflict.
var (
	conflictPattern = regexp.MustCompile(`(?i)conflicts with|conflicting configuration|invalid (attribute )?combination`)
	wordPattern     = regexp.MustCompile(`\w+`)
)

func droppedRival(_ *importCheck, n *lineage.Node) *draft {
	path := n.Path()
	if rival := rivalOf(n, n.Of().Root.Old); rival != nil {
		f := found(ImportConflict, "The cloud returned both %s and %s, but a program can set only one. The import kept %s and dropped %s.",
			rival.String(), path.String(), rival.String(), path.String())
		f.twin = rival
		return f.with(note.EffectNone).leftOut(n).blaming("Set only one of the two in Read.")
	}
	// A mapping knows of no conflicts.
	if n.Traits().Live() {
		return nil
	}
	f := found(ImportConflict, "The import read this value but left it out of the inputs. The bridge does that when a property is invalid or conflicts with another.")
	return f.with(note.EffectNone).inferredIf(true).leftOut(n).blaming("Set only one of two conflicting properties in Read.")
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

func bothRivalsRead(_ *importCheck, n *lineage.Node) *draft {
	rival := rivalOf(n, n.Of().Root.Program)
	if rival == nil || !fromCloud(n) || !fromCloud(n.Of().At(rival)) {
		return nil
	}
	return conflictOnImport(n, rival)
}

func rejectedRival(imp *importCheck, n *lineage.Node) *draft {
	if !fromCloud(n) || !conflictPattern.MatchString(imp.rejection) {
		return nil
	}
	return conflictOnImport(n, rivalNamedIn(imp.rejection, n))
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
func conflictOnImport(n *lineage.Node, rival evidence.Path) *draft {
	path := n.Path()
	names := path.String() + " and another property"
	if rival != nil {
		if rival.String() < path.String() {
			path, rival = rival, path
		}
		names = path.String() + " and " + rival.String()
	}
	f := found(ImportConflict, "The cloud returned both %s, but a program can set only one.",
		names)
	f.twin = rival
	// Either side may go: the one that sorts last, unless only the other is sure to go in place. The provider keeps
	// a value that it can fill in.
	isRisky := func(side evidence.Path) bool { return !n.Of().At(side).Computed && n.Of().At(side).MayReplace() }
	surplus := path
	if rival != nil && (!isRisky(rival) || isRisky(path)) {
		surplus = rival
	}
	removal := finding.Offer{Action: note.ActionRemove, Path: surplus}
	if isRisky(surplus) {
		removal.Risk = note.RiskReplaces
	}
	f.Offers, f.needless = []finding.Offer{removal}, true
	return f.also("Pulumi generated this from what it read.").on(path, note.EffectError).blaming("Set only one of the two in Read.")
}
