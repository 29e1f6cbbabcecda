package explain

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// markReplacements finds what forces a replacement: by Terraform's own paths where the plan was seen, and
// otherwise by the marks in the answer. Those come from the static schema, and miss what CustomizeDiff forces.
func (a *attribution) markReplacements() {
	if !a.Answer.Replaces {
		return
	}
	a.markPlannedReplacements()
	if slices.ContainsFunc(a.findings, replaces) {
		return
	}
	changed := changing(a.findings)
	oneProperty := !slices.ContainsFunc(changed, func(f *finding) bool { return f.path.Top() != changed[0].path.Top() })
	for _, f := range changed {
		if a.Answer.Forces(f.path) {
			a.forces(f)
		} else if oneProperty && !a.Answer.Replacing.HasAtOrBelow(nil) {
			f.effect = EffectReplace
			f.forcing = "The provider does not say what forces the replacement, and only this property changes."
		}
	}
}

func (a *attribution) markPlannedReplacements() {
	if len(a.Replaces) == 0 {
		return
	}
	forcing := evidence.NewPathSet(a.Replaces...)
	placed := &evidence.PathSet{}
	inside := map[string][]*finding{}
	for _, f := range changing(a.findings) {
		path := a.Schema.WithoutSetIndexes(f.path)
		count := path[:len(path)-1].Append(evidence.Index(evidence.CountIndex))
		changesForcingCount := f.at.Prior.IsNull() != f.at.Planned.IsNull() && forcing.Has(count)
		if forcing.Overlaps(path) || changesForcingCount {
			a.forces(f)
			placed.Add(path)
			placed.Add(count)
		}
		if list, inList := f.path.OutermostList(); inList {
			inside[list.String()] = append(inside[list.String()], f)
		}
		inside[f.path.String()] = append(inside[f.path.String()], f)
	}
	settled := map[string]bool{}
	for _, path := range a.Replaces {
		if placed.Overlaps(path) {
			continue
		}
		placed.Add(path)
		list, inList := path.OutermostList()
		neighbours := inside[list.String()]
		switch {
		case !inList || len(neighbours) == 0:
			a.findings = append(a.findings, replacedUnchanged(slices.DeleteFunc(path.Append(), isCount)))
		case !settled[list.String()]:
			settled[list.String()] = true
			a.blameMove(neighbours, path)
		}
	}
}

// blameMove gives a replacement to the changes in a list, if an element that they move or re-create forces it.
func (a *attribution) blameMove(neighbours []*finding, forcing evidence.Path) {
	if slices.ContainsFunc(neighbours, replaces) {
		return
	}
	reason := "That moves or re-creates an element whose " + attributeName(a.Schema, forcing) + " cannot change in place."
	for _, f := range neighbours {
		f.effect, f.forcing = EffectReplace, reason
	}
}

func isCount(step evidence.Step) bool { return step.Index == evidence.CountIndex }

// attributeName is the last name of the schema on a path, so never a map's key.
func attributeName(schema *evidence.Schema, path evidence.Path) string {
	name := "content"
	for _, step := range path {
		schema = schema.Child(step)
		name = cmp.Or(schema.Is().Name, name)
	}
	return name
}

// forces says why a finding replaces. Only SDKv2's own schema tells a ForceNew from a decision of the plan, and a
// collection may have its ForceNew anywhere inside.
func (a *attribution) forces(f *finding) {
	f.effect = EffectReplace
	f.forcing = string(evidence.NotInPlace)
	if !a.HasPlan() || a.Schema.Origin != evidence.SDKv2 || f.at.Traits().Type >= evidence.ListType {
		return
	}
	if !f.at.IsForceNew() {
		f.causedIn(evidence.PlanHook).forcing = a.plan() + " decided that this change needs a replacement."
	}
}
