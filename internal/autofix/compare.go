package autofix

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record"
)

// IsOnlyPreview is false if a run has changed a stack or its state, or may have. Such a run must not be repeated.
func IsOnlyPreview(r *record.Record) bool {
	changes := func(o *record.Operation) bool { return o.Deploys || o.Program == nil }
	// Only events tell a refresh that is saved from one inside a preview.
	savesRead := func(resource *record.Resource) bool {
		return resource.IsReadSaved || (resource.IsRefreshed && r.Events == 0)
	}
	return !slices.ContainsFunc(r.Operations(), changes) && !slices.ContainsFunc(r.Resources(), savesRead)
}

// step is what a preview does to a resource. A greater one is more severe.
type step uint8

const (
	leaves step = iota
	updates
	creates
	replaces
	deletes
)

func (s step) String() string {
	return [...]string{"left alone", "updated", "created", "replaced", "deleted"}[s]
}

func stepOf(r *record.Record, urn string) step {
	resource, op := r.Resource(urn), r.LastDeclaration(urn).Op
	answer := resource.LastAnswer()
	switch {
	case resource.Deletion != nil:
		return deletes
	case op == apitype.OpReplace || (op == "" && resource.IsReplacedByAnswer()):
		return replaces
	case resource.Creation != nil:
		return creates
	case op == apitype.OpUpdate || (op == "" && answer != nil && answer.Changes):
		return updates
	default:
		return leaves
	}
}

// Objections compares the preview after the edits with the one before. The edits may stay only if there are none.
func (p *Plan) Objections(before, after *record.Record, notesAfter []*report.Line) (objections []string) {
	byURN := map[string][]*report.Line{}
	for _, line := range notesAfter {
		byURN[line.URN] = append(byURN[line.URN], line)
	}
	for _, item := range p.Made() {
		name := before.Names.Name(item.URN)
		switch {
		case !after.LastDeclaration(item.URN).IsRegistered():
			objections = append(objections, "the preview did not reach "+name)
		case slices.ContainsFunc(byURN[item.URN], item.isLeftIn), item.Fix.Action == note.ActionAddAlias && stepOf(after, item.URN) == creates:
			objections = append(objections, name+" still has its diff")
		}
	}
	for _, resource := range after.Resources() {
		if now := stepOf(after, resource.URN); now > stepOf(before, resource.URN) {
			objections = append(objections, fmt.Sprintf("%s would now be %s", after.Names.Name(resource.URN), now))
		}
	}
	return slices.Compact(objections)
}

// isLeftIn reports whether a later note shows that the item's diff is still there. A refresh goes on finding drift
// that the program has adopted, so its notes do not count.
func (item *Item) isLeftIn(later *report.Line) bool {
	return !later.Standing && later.Operation != note.OperationRefresh && slices.ContainsFunc(item.Lines, func(line *report.Line) bool {
		isDiff := later.Path != "" && later.Effect != note.EffectNone
		overlaps := line.Path != "" && evidence.NewPathSet(evidence.ParsePath(line.Path)).Overlaps(evidence.ParsePath(later.Path))
		return (later.Path == line.Path && later.Cause == line.Cause) || (isDiff && overlaps)
	})
}
