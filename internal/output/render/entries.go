package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// listed is how many paths an entry names before it counts the rest.
const listed = 5

// quoter makes users' text safe for one format.
type quoter func(string) string

// distinct collects different strings in order.
type distinct struct {
	items []string
	seen  map[string]bool
}

func (d *distinct) add(item string) {
	if item == "" || d.seen[item] {
		return
	}
	if d.seen == nil {
		d.seen = map[string]bool{}
	}
	d.seen[item] = true
	d.items = append(d.items, item)
}

// entry is the notes of one resource that say the same thing.
type entry struct {
	*report.Line
	// likeness is equal for entries, in any resources, that say the same.
	likeness       int
	lines          []*report.Line
	paths, tfPaths distinct
	// with has the paths that change only because these do.
	with distinct
}

// entriesOf groups one resource's lines. A knock-on is only named beside its root, unless it forces the replacement.
func entriesOf(lines []*report.Line, likeness map[*report.Line]int) (entries []*entry) {
	byLikeness, byPath := map[int]*entry{}, map[string]*entry{}
	add := func(line *report.Line) *entry {
		f := byLikeness[likeness[line]]
		if f == nil {
			f = &entry{Line: line, likeness: likeness[line]}
			byLikeness[f.likeness], entries = f, append(entries, f)
		}
		f.lines = append(f.lines, line)
		f.paths.add(line.Path)
		if line.TFPath != line.Path {
			f.tfPaths.add(line.TFPath)
		}
		return f
	}
	lines = withoutRetold(lines)
	for _, line := range lines {
		if line.Role != explain.RoleKnockOn {
			byPath[line.Path] = add(line)
		}
	}
	for _, line := range lines {
		root := byPath[line.CausedBy]
		switch {
		case line.Role != explain.RoleKnockOn:
		case root != nil && line.CausedByURN == "" && (line.Effect != explain.EffectReplace || root.Effect == explain.EffectReplace):
			root.with.add(line.Path)
		default:
			add(line)
		}
	}
	// A provider's order may change from run to run.
	for _, f := range entries {
		slices.SortStableFunc(f.lines, func(a, b *report.Line) int { return compareNaturally(a.Path, b.Path) })
		slices.SortFunc(f.paths.items, compareNaturally)
		slices.SortFunc(f.tfPaths.items, compareNaturally)
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.concern(), b.concern()), strings.Compare(string(b.Role), string(a.Role)), slices.CompareFunc(a.paths.items, b.paths.items, compareNaturally))
	})
	return entries
}

// compareNaturally puts web2 before web10.
func compareNaturally(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	digits := func(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
	isInNumber := same > 0 && digits(a[same-1:]) > 0
	startNumbers := digits(a[same:]) > 0 && digits(b[same:]) > 0
	if isInNumber || startNumbers {
		return cmp.Or(digits(a[same:])-digits(b[same:]), strings.Compare(a, b))
	}
	return strings.Compare(a, b)
}

// withoutRetold leaves out what a refresh found where the update that follows has a note with the same cause.
func withoutRetold(lines []*report.Line) []*report.Line {
	if !slices.ContainsFunc(lines, func(line *report.Line) bool { return line.Operation == explain.OperationRefresh }) {
		return lines
	}
	place := func(line *report.Line) [2]string {
		return [...]string{string(line.Cause), evidence.ParsePath(line.Path).WithoutIndexes().String()}
	}
	inUpdate := map[[2]string]bool{}
	for _, line := range lines {
		inUpdate[place(line)] = inUpdate[place(line)] || line.Operation == explain.OperationUpdate
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line *report.Line) bool {
		return line.Operation == explain.OperationRefresh && inUpdate[place(line)]
	})
}

func (f *entry) code() string { return "[" + finding.CodeOf(f.Note) + "]" }

// needsNoAction is true of an update that the user asked for, and of what Pulumi only records.
func (f *entry) needsNoAction() bool {
	isChangedFile := f.Cause == explain.InputChanged && f.Detail == evidence.FileDetail
	isEdit := f.IsPlainEdit() || isChangedFile
	isSetting := f.RPC == "DiffConfig"
	switch {
	case f.Standing:
		return true
	case f.Effect == explain.EffectUpdate:
		isSureEdit := isEdit && f.Recurs == explain.RecursNo && f.Remark(finding.Imported) == ""
		return isSureEdit || isSetting || f.Cause == explain.InputUnknown
	case f.Effect == explain.EffectNone:
		return isSetting || f.Cause == explain.OptionChanged
	default:
		return false
	}
}

func (f *entry) isPermanent() bool {
	isStep := f.Effect != explain.EffectNone && f.Effect != explain.EffectError
	isDiff := isStep || f.Cause == explain.ApplyInconsistent
	return isDiff && !f.Standing && f.ComesBack()
}

func (f *entry) isYourEdit() bool { return f.IsPlainEdit() && f.Remark(finding.YourEdit) != "" }

// NeedsAttention is true of a root that is more than an edit made in place.
func NeedsAttention(line *report.Line) bool {
	return line.Role == explain.RoleRoot && !(&entry{Line: line}).needsNoAction()
}
