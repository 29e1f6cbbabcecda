package provider

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// markReplacements finds what forces a replacement: by Terraform's own paths where the plan was seen, and
// otherwise by the marks in the answer. Those come from the static schema, and miss what CustomizeDiff forces.
func (a *attribution) markReplacements() {
	if !a.Answer.Replaces {
		return
	}
	a.markPlannedReplacements()
	if slices.ContainsFunc(a.findings, (*draft).Replaces) {
		return
	}
	changed := changing(a.findings)
	oneProperty := !slices.ContainsFunc(changed, func(f *draft) bool { return f.Path.Top() != changed[0].Path.Top() })
	for _, f := range changed {
		if a.Answer.Forces(f.Path) {
			a.forces(f)
		} else if oneProperty && !a.Answer.Replacing.HasAtOrBelow(nil) {
			f.Effect = note.EffectReplace
			f.forcing = finding.Say("The provider does not say what forces the replacement, but only this property changes.")
		}
	}
}

func (a *attribution) markPlannedReplacements() {
	if len(a.Replaces) == 0 {
		return
	}
	forcing := evidence.NewPathSet(a.Replaces...)
	placed := &evidence.PathSet{}
	inside := map[string][]*draft{}
	for _, f := range changing(a.findings) {
		path := a.Schema.WithoutSetIndexes(f.Path)
		count := path[:len(path)-1].Append(evidence.Index(evidence.CountIndex))
		changesForcingCount := f.at.Prior.IsNull() != f.at.Planned.IsNull() && forcing.Has(count)
		if forcing.Overlaps(path) || changesForcingCount {
			a.forces(f)
			placed.Add(path)
			placed.Add(count)
		}
		if list, inList := f.Path.OutermostList(); inList {
			inside[list.String()] = append(inside[list.String()], f)
		}
		inside[f.Path.String()] = append(inside[f.Path.String()], f)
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
func (a *attribution) blameMove(neighbours []*draft, forcing evidence.Path) {
	if slices.ContainsFunc(neighbours, (*draft).Replaces) {
		return
	}
	reason := finding.Say("That moves or recreates an element whose %s cannot change in place.", attributeName(a.Schema, forcing))
	for _, f := range neighbours {
		f.Effect, f.forcing = note.EffectReplace, reason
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
func (a *attribution) forces(f *draft) {
	f.Effect = note.EffectReplace
	f.forcing = finding.Say("The provider cannot change it in place.").WithCode(finding.NotInPlace).AsOptional()
	if !a.HasPlan() || a.Schema.Origin != evidence.SDKv2 {
		return
	}
	isCollection := f.at.Traits().Type >= evidence.ListType
	mayBeInside := isCollection && (f.at.MayReplace() || !a.Schema.CustomizesDiff)
	if !f.at.IsForceNew() && !mayBeInside {
		f.causedIn(evidence.PlanHook).forcing = finding.Say("%s decided that this change needs a replacement.", a.planName())
	}
}
