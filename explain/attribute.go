package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// attribute turns the findings of single paths into one account of the answer: which of them count, which
// force the replacement, which follow from another, and what covers the paths that are left.
func (d *diff) attribute() {
	d.dropSideEffects()
	d.markReplacements()
	d.linkKnockOns()
	d.coverAnswer()
}

func (d *diff) changed() []*finding {
	return slices.DeleteFunc(slices.Clone(d.findings), func(f *finding) bool { return !f.changes() })
}

// dropSideEffects removes the doubted findings that a surer one makes needless.
func (d *diff) dropSideEffects() {
	leastDoubt := map[string]int{}
	var sure bool
	for _, f := range d.changed() {
		if least, seen := leastDoubt[f.path.Top()]; !seen || f.doubt < least {
			leastDoubt[f.path.Top()] = f.doubt
		}
		sure = sure || f.doubt == 0
	}
	var forcing evidence.PathSet
	if d.plan != nil {
		forcing = *evidence.NewPathSet(d.plan.Replaces...)
	}
	d.findings = slices.DeleteFunc(d.findings, func(f *finding) bool {
		if f.doubt == 0 || !f.changes() {
			return false
		}
		_, inList := f.path.OutermostList()
		if forcing.HasAtOrBelow(f.path) || f.doubt < lastResort && d.answer.all.Has(f.path) && (!inList || f.follows && d.plan != nil) {
			return false
		}
		return f.doubt > leastDoubt[f.path.Top()] || sure && !d.answer.all.Overlaps(f.path)
	})
}

func (d *diff) markReplacements() {
	if !d.answer.replaces {
		return
	}
	if d.plan != nil {
		d.markPlannedReplacements()
	}
	if slices.ContainsFunc(d.findings, func(f *finding) bool { return f.effect == EffectReplace }) {
		return
	}
	changed := d.changed()
	oneProperty := !slices.ContainsFunc(changed, func(f *finding) bool { return f.path.Top() != changed[0].path.Top() })
	for _, f := range changed {
		if d.answer.effect(f.path) == EffectReplace {
			d.forces(f)
		} else if oneProperty && !d.answer.replacing.HasAtOrBelow(nil) {
			f.effect, f.forcing = EffectReplace, "The provider does not say what forces the replacement, and only this property changes."
		}
	}
}

// markPlannedReplacements uses Terraform's own replace paths. The marks in the answer come from the static
// schema, and miss what CustomizeDiff forces.
func (d *diff) markPlannedReplacements() {
	forcing, placed := evidence.NewPathSet(d.plan.Replaces...), &evidence.PathSet{}
	inside := map[string][]*finding{}
	for _, f := range d.changed() {
		path := d.schema.WithoutSetIndexes(f.path)
		count := path[:len(path)-1].Append(evidence.Index(evidence.CountIndex))
		comesOrGoes := f.at.prior.IsNull() != f.at.planned.IsNull()
		if forcing.Overlaps(path) || comesOrGoes && forcing.Has(count) {
			d.forces(f)
			placed.Add(path)
			placed.Add(count)
		}
		if list, inList := f.path.OutermostList(); inList {
			inside[list.String()] = append(inside[list.String()], f)
		}
		inside[f.path.String()] = append(inside[f.path.String()], f)
	}
	settled := map[string]bool{}
	for _, path := range d.plan.Replaces {
		if placed.Overlaps(path) {
			continue
		}
		placed.Add(path)
		list, inList := path.OutermostList()
		neighbours := inside[list.String()]
		switch {
		case !inList || len(neighbours) == 0:
			f := found(PlanModified, "The provider's plan asks for a replacement here, although the value stays as it is.")
			d.findings = append(d.findings, f.on(slices.DeleteFunc(path.Append(), isCount), EffectReplace))
		case settled[list.String()]:
		case !slices.ContainsFunc(neighbours, func(f *finding) bool { return f.effect == EffectReplace }):
			for _, f := range neighbours {
				f.effect = EffectReplace
				f.forcing = "That moves or re-creates an element whose " + d.attributeName(path) + " cannot change in place."
			}
		}
		settled[list.String()] = settled[list.String()] || inList
	}
}

func isCount(step evidence.Step) bool { return step.Index == evidence.CountIndex }

// attributeName is the last name of the schema on a path, so never a map's key.
func (d *diff) attributeName(path evidence.Path) string {
	name, schema := "content", d.schema
	for _, step := range path {
		if schema = schema.Child(step); schema.Is().Name != "" {
			name = schema.Name
		}
	}
	return name
}

const (
	forcedBySchema = "The provider cannot change it in place."
	forcedByPlan   = "The provider's plan (CustomizeDiff) decided that this change needs a replacement."
)

func (d *diff) forces(f *finding) {
	f.effect = EffectReplace
	static := d.plan == nil || d.schema.Origin != evidence.SDKv2
	for l := f.at; l != nil && !static; l = l.parent {
		static = l.traits().ForceNew || l == f.at && l.traits().Type >= evidence.ListType
	}
	if f.forcing = forcedBySchema; !static {
		f.forcing = forcedByPlan
	}
}

// linkKnockOns gives each finding that follows from another its root.
func (d *diff) linkKnockOns() {
	var roots []*finding
	edits := valueIndex[*finding]{}
	for _, f := range d.findings {
		// The Plugin Framework marks outputs unknown before a plan modifier takes an edit back.
		stirs := f.cause == DiffSuppressed && d.schema.Is().Origin == evidence.Framework
		if f.changes() && !f.follows || stirs {
			roots = append(roots, f)
		}
		if f.cause == InputChanged && f.changes() {
			edits.add(f.at.checked, f)
			edits.add(f.at.old, f)
		}
	}
	slices.SortStableFunc(roots, func(a, b *finding) int {
		return compareBools(a.cause == PlanModified || !a.changes(), b.cause == PlanModified || !b.changes())
	})
	nearest := map[string]*finding{}
	for _, root := range slices.Backward(roots) {
		nearest[root.path.Top()] = root
	}
	for _, f := range d.changed() {
		switch {
		case f.follows && len(roots) > 0:
			root := nearest[f.path.Top()]
			if root == nil {
				root = roots[0]
			}
			f.followFrom(root).inferredIf(len(roots) > 1)
			root.standing = false
		case f.follows:
			d.standAlone(f)
		case (f.cause == PlanModified || f.cause == CheckRewrote) && f.at != nil && f.at.program.IsNull():
			if root, copied := edits.find(cmp.Or(f.at.checked, f.at.planned), f.at.prior); copied {
				f.followFrom(root).inferredIf(true)
			}
		}
	}
}

func (f *finding) followFrom(root *finding) *finding {
	f.root, f.recurs = root, root.recurs
	f.fix, f.offersIgnore = "", false
	if f.effect != EffectReplace {
		f.providerFix = ""
	}
	return f
}

// standAlone rewords a would-be knock-on that has nothing to follow from.
func (d *diff) standAlone(f *finding) {
	var alone *finding
	switch l := f.at; {
	case f.cause == NullVsEmpty:
		alone = nullVersusEmpty(l).inferredIf(d.plan == nil)
	case d.plan == nil && !l.computed:
		alone = d.unexplained(l)
	case d.plan != nil && (l.prior.IsEmpty() || l.displaced):
		alone = found(ComputedUnknown, "The provider fills this in, and plans to work it out again although nothing else changes.").
			withFix("Run `pulumi refresh`, which may store a value for it.", "Have Create and Read always set it, even to an empty value.")
	default:
		alone = plannedByProvider().inferredIf(d.plan == nil)
	}
	f.become(alone)
}

// become gives the finding another's cause and wording, and keeps its place and effect.
func (f *finding) become(other *finding) *finding {
	other.path, other.at, other.effect, other.forcing = f.path, f.at, f.effect, f.forcing
	*f = *other
	return f
}

const onlyMoved = "Pulumi lists this only because another element, or another field of this one, changes."

// coverAnswer keeps the promise that every path of the answer has a note.
func (d *diff) coverAnswer() {
	covered, rootIn := &evidence.PathSet{}, map[string]*finding{}
	var replaces bool
	var firstRoot *finding
	for _, f := range slices.Backward(d.changed()) {
		covered.Add(f.path)
		if f.root == nil {
			firstRoot = f
		}
		replaces = replaces || f.effect == EffectReplace
		if list, inList := f.path.OutermostList(); inList && f.root == nil {
			rootIn[list.String()] = f
		}
	}
	for _, path := range d.answer.paths {
		if covered.Overlaps(path) {
			continue
		}
		var f *finding
		list, inList := path.OutermostList()
		switch root := rootIn[list.String()]; {
		case inList && root != nil:
			f = found(root.cause, onlyMoved)
			f.refined(root.detail).followFrom(root).certainty = root.certainty
		case firstRoot != nil && d.plan == nil && d.schema.At(path).Is().Computed && d.root.checked.At(path).IsNull():
			// An output that is null is in none of the values, so the walk never came to it.
			f = recomputed().followFrom(firstRoot).inferredIf(true)
		default:
			f = d.unexplainedAt(path)
		}
		// Where a root is known to force the replacement, the answer's marks on its neighbours add nothing.
		f.on(path, EffectUpdate)
		if d.answer.effect(path) == EffectReplace && (!replaces || d.plan == nil && !isNeighbour(f)) {
			f.effect = EffectReplace
		}
		d.findings = append(d.findings, f)
	}
	wanted := d.answer.effect(nil)
	if !slices.ContainsFunc(d.findings, func(f *finding) bool { return f.effect == wanted || f.effect == EffectReplace }) {
		f := found(Unexplained, "The provider asks to "+string(wanted)+" the resource and names no property as the reason.")
		d.findings = append(d.findings, f.on(nil, wanted))
	}
}

func (d *diff) unexplainedAt(path evidence.Path) *finding {
	l := &lineage{schema: d.schema.At(path)}
	from := d.root.all()
	for i, stage := range l.all() {
		*stage = (*from[i]).At(path)
	}
	return d.unexplained(l)
}

func article(noun string) string {
	if strings.ContainsAny(noun[:1], "aeiou") {
		return "an " + noun
	}
	return "a " + noun
}

// valueIndex finds where a string or number was copied from.
type valueIndex[Origin any] map[uint64]Origin

func (index valueIndex[Origin]) add(v *evidence.Value, origin Origin) {
	for _, scalar := range v.Scalars() {
		index[evidence.Fingerprint(scalar, nil)] = origin
	}
}

// find looks for any part of a new value or, if it was removed, of the former one.
func (index valueIndex[Origin]) find(value, former *evidence.Value) (origin Origin, found bool) {
	if value.IsEmpty() {
		value = former
	}
	for _, scalar := range value.Scalars() {
		if origin, found = index[evidence.Fingerprint(scalar, nil)]; found {
			break
		}
	}
	return origin, found
}
