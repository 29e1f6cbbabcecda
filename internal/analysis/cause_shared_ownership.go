package analysis

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

func mayBeShared(line *report.Line) bool {
	blamesCloud := line.Cause == explain.Drift || line.Cause == explain.StateExtra || line.Cause == explain.StateDiffers
	return blamesCloud && line.Path != "" && line.Effect != explain.EffectNone && line.Operation != explain.OperationImport
}

// addition is one thing that state holds, and neither the program nor the state before it: a value, an element or an entry.
type addition struct {
	// names has the property's top-level name and its own.
	names  []string
	leaves []string
	value  *structpb.Value
	path   evidence.Path
}

// additionsAt leaves out the resource's own handles, which every resource that refers to it has.
func additionsAt(own *sibling, path evidence.Path, schema *evidence.Schema) (additions []addition) {
	handles := own.handles()
	var collect func(path evidence.Path)
	collect = func(path evidence.Path) {
		value, last := valueAt(own.state, path), path[len(path)-1]
		// Without a schema an object at the top is taken for a map, which asks for more evidence.
		isMap := func(path evidence.Path) bool {
			return schema.At(path).Is().Type == evidence.MapType || schema == nil && len(path) == 1
		}
		if isMap(path) && value.GetStructValue() != nil {
			for key := range value.GetStructValue().GetFields() {
				collect(path.Append(evidence.Key(key)))
			}
			return
		}
		if value.GetListValue() != nil {
			for i := range value.GetListValue().GetValues() {
				collect(path.Append(evidence.Index(i)))
			}
			return
		}
		if value == nil || hasAlready(own.inputs, path, value) || hasAlready(own.before, path, value) {
			return
		}
		added := addition{names: []string{path.Top(), last.Key}, leaves: leavesOf(value), value: value, path: path}
		if last.IsKey() && len(path) > 1 && isMap(path[:len(path)-1]) {
			added.leaves = append(added.leaves, leavesOf(structpb.NewStringValue(last.Key))...)
		}
		added.leaves = slices.DeleteFunc(added.leaves, func(leaf string) bool { return slices.Contains(handles, leaf) })
		additions = append(additions, added)
	}
	collect(path)
	return additions
}

func valueAt(v *structpb.Value, path evidence.Path) *structpb.Value {
	for _, step := range path {
		elements := v.GetListValue().GetValues()
		if step.IsKey() {
			v = v.GetStructValue().GetFields()[step.Key]
		} else if step.Index >= 0 && step.Index < len(elements) {
			v = elements[step.Index]
		} else {
			return nil
		}
	}
	return v
}

// hasAlready looks for an element anywhere in its list, as a set has no order.
func hasAlready(bag *structpb.Value, path evidence.Path, value *structpb.Value) bool {
	leaves, last := leavesOf(value), len(path)-1
	if path[last].IsKey() {
		other := valueAt(bag, path)
		return other != nil && slices.Equal(leavesOf(other), leaves) && other.GetBoolValue() == value.GetBoolValue()
	}
	return slices.ContainsFunc(valueAt(bag, path[:last]).GetListValue().GetValues(), func(other *structpb.Value) bool {
		return slices.Equal(leavesOf(other), leaves)
	})
}

// lacksAnInput reports whether a whole collection in state has lost something that the program puts in it.
func (s *sibling) lacksAnInput(path evidence.Path) bool {
	wanted := valueAt(s.inputs, path)
	stored := leavesOf(valueAt(s.state, path))
	_, inList := path.OutermostList()
	isCollection := wanted.GetListValue() != nil || wanted.GetStructValue() != nil
	return isCollection && !inList && slices.ContainsFunc(leavesOf(wanted), func(leaf string) bool { return !slices.Contains(stored, leaf) })
}

// othersLike counts the other elements that the program lacks and that have an addition's values: exactly those in its
// own list, and at least those in any other, where the cloud may have merged several into one. Each needs a resource
// of its own to set it. One that sets an outbound rule does not also account for an inbound one like it.
func (s *sibling) othersLike(added addition, schema *evidence.Schema) (count int) {
	if len(added.leaves) == 0 {
		return 0
	}
	wanted := leavesOf(added.value)
	for name, list := range s.state.GetStructValue().GetFields() {
		for i, element := range list.GetListValue().GetValues() {
			path := evidence.Path{evidence.Key(name), evidence.Index(i)}
			leaves := leavesOf(element)
			isItself := len(added.path) >= len(path) && slices.Equal(added.path[:len(path)], path)
			hasValues := !slices.ContainsFunc(wanted, func(leaf string) bool { return !slices.Contains(leaves, leaf) })
			isLike := hasValues && (name != added.path.Top() || len(leaves) == len(wanted))
			if isLike && !isItself && schema.At(path[:1]).Is().Settable() && !hasAlready(s.inputs, path, element) {
				count++
			}
		}
	}
	return count
}

// ownersOf returns the resources that may have set something of what a note is about, and whether they set all of it.
func (a *Analysis) ownersOf(line *report.Line, own *sibling, others []*sibling) (owners []string, whole bool) {
	path := evidence.ParsePath(line.Path)
	schema := a.schemaOf(line.URN)
	additions := additionsAt(own, path, schema)
	whole = len(additions) > 0 && !own.lacksAnInput(path)
	for _, added := range additions {
		best, owner, setters := noShare, "", 0
		for _, other := range others {
			share := other.shareOf(added, own)
			if share > best {
				best, owner = share, other.urn
			}
			if share == wholeShare {
				setters++
			}
		}
		whole = whole && setters > own.othersLike(added, schema)
		if best != noShare {
			owners = append(owners, owner)
		}
	}
	slices.Sort(owners)
	return owners, whole
}

// explainSharing finds the drift that another resource of the stack has set.
func (a *Analysis) explainSharing() {
	if !slices.ContainsFunc(a.lines, mayBeShared) {
		return
	}
	neighbours := a.siblings.all(&a.bags)
	fighting := map[string]bool{}
	referring := map[string][]*sibling{}
	for _, line := range a.lines {
		own := neighbours.byURN[line.URN]
		if !mayBeShared(line) || line.Role != explain.RoleRoot || own == nil {
			continue
		}
		if _, known := referring[line.URN]; !known {
			referring[line.URN] = neighbours.referring(own)
		}
		if len(referring[line.URN]) == 0 {
			continue
		}
		owners, whole := a.ownersOf(line, own, referring[line.URN])
		if len(owners) == 0 {
			continue
		}
		answer := readAnswer(a.resource(line.URN).answer)
		path := evidence.ParsePath(line.Path)
		fights := answer != nil && !leaves(answer, path) || answer == nil && offers(line, explain.ActionApply)
		fighting[line.URN] = fighting[line.URN] || fights
		if whole {
			a.tellOfOwners(line, owners, fights)
		} else {
			a.tellOfPossibleOwners(line, owners, fights)
		}
	}
	a.guardAgainstUndoing(fighting)
	a.lines = slices.DeleteFunc(a.lines, func(line *report.Line) bool {
		isQuiet := line.Cause == explain.SharedOwnership && line.Standing && !a.options.Standing
		if isQuiet {
			a.Seen.Shared++
		}
		return isQuiet
	})
}

func offers(line *report.Line, action explain.Action) bool {
	return line.Fixes != nil && slices.ContainsFunc(*line.Fixes, func(fix explain.Fix) bool { return fix.Action == action })
}

// tellOfOwners offers no copy of state's value: after a preview's refresh, state does not have it.
func (a *Analysis) tellOfOwners(line *report.Line, owners []string, fights bool) {
	// Only a Diff's note has this fix, and only where it works and covers nothing else of the program.
	var ignoring *[]explain.Fix
	if offers(line, explain.ActionIgnoreChanges) {
		ignoring = &[]explain.Fix{(*line.Fixes)[len(*line.Fixes)-1]}
	}
	line.Cause = explain.SharedOwnership
	line.Detail = ""
	line.CausedByURN = owners[0]
	line.Evidence = explain.EvidenceEngine
	line.Certainty = explain.Inferred
	line.Fix = ""
	line.Fixes = nil
	line.ProviderFix = ""
	line.Message = "This is set by " + a.namesOf(owners) + ", in this stack, and was not changed outside Pulumi. "
	if !fights {
		line.Message += "An update of this resource leaves it, so the two do not fight."
		line.Effect = explain.EffectNone
		line.Recurs = explain.RecursUnknown
		line.Standing = true
		return
	}
	line.Message += "The two fight: an update of this resource undoes it, and after a refresh the other puts it back."
	line.Recurs = explain.RecursLikely
	line.Fix = "Declare it in only one of the two."
	line.Fixes = ignoring
}

// tellOfPossibleOwners leaves the note as it is, but for fixes that would start a conflict with them.
func (a *Analysis) tellOfPossibleOwners(line *report.Line, owners []string, fights bool) {
	line.Message += " It is possible that " + a.namesOf(owners) + ", in this stack, set some or all of it."
	if !fights && line.Cause == explain.Drift {
		line.Fix = "Check what changed. If it all belongs there, run `pulumi refresh` to record it. Otherwise undo it outside Pulumi."
		line.Fixes = nil
	}
}

// guardAgainstUndoing takes `pulumi up` out of the fixes of a resource in a fight. For any other it may be the only way
// to undo real drift, so it stays, after the fights.
func (a *Analysis) guardAgainstUndoing(fighting map[string]bool) {
	byStack := map[urns.Stack][]string{}
	for urn, fights := range fighting {
		if fights {
			byStack[urns.StackOf(urn)] = append(byStack[urns.StackOf(urn)], urn)
		}
	}
	for _, line := range a.lines {
		fights := byStack[urns.StackOf(line.URN)]
		if len(fights) == 0 || !offers(line, explain.ActionApply) {
			continue
		}
		line.Message += " Before any update, end the fight over " + a.namesOf(fights) + "."
		if fighting[line.URN] {
			withdraw(line, explain.ActionApply)
		}
	}
}

func withdraw(line *report.Line, action explain.Action) {
	fixes := slices.DeleteFunc(slices.Clone(*line.Fixes), func(fix explain.Fix) bool { return fix.Action == action })
	// A removal that was not the first fix takes out a value that the user meant, and may not become the first.
	if len(fixes) > 0 && fixes[0].Action == explain.ActionRemove && (*line.Fixes)[0].Action == action {
		fixes = fixes[1:]
	}
	line.Fix, line.Fixes = "", &fixes
	if len(fixes) == 0 {
		line.Fixes = nil
	}
}
