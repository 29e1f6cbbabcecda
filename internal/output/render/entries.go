package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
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
	paths, tfPaths distinct
	// with has the paths that change only because these do.
	with distinct
}

// particulars is what a line shows besides its note.
func particulars(line *report.Line) string {
	if line.Values == nil {
		return ""
	}
	return fmt.Sprintf("%q %q %s %s", line.Path, line.InnerPaths, line.ProgramValue, line.StateValue)
}

// entriesOf groups one resource's lines. A knock-on is only named beside its root, unless it forces the replacement.
func entriesOf(lines []*report.Line, likeness map[*report.Line]int) (entries []*entry) {
	type key struct {
		likeness    int
		particulars string
	}
	byKey, byPath := map[key]*entry{}, map[string]*entry{}
	add := func(line *report.Line) *entry {
		k := key{likeness[line], particulars(line)}
		if byKey[k] == nil {
			byKey[k] = &entry{Line: line, likeness: k.likeness}
			entries = append(entries, byKey[k])
		}
		byKey[k].paths.add(line.Path)
		if line.TFPath != line.Path {
			byKey[k].tfPaths.add(line.TFPath)
		}
		return byKey[k]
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

func (f *entry) code() string { return strings.TrimSuffix(string(f.Cause)+"/"+f.Detail, "/") }

// inTerraform follows the advice to a provider's author, if there is any, with the names that they know.
func (f *entry) inTerraform(quote quoter) string {
	names := plaintext.List(f.tfPaths.items, listed, quote)
	if f.TFType != "" {
		names = strings.TrimPrefix(names+" of "+quote(f.TFType), " of ")
	}
	if f.ProviderFix == "" || names == "" {
		return ""
	}
	return " In Terraform: " + names + "."
}

func (f *entry) source() string {
	if f.Source == nil {
		return ""
	}
	return f.Source.String()
}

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

var effectWords = map[explain.Effect]string{
	explain.EffectUpdate: "updates", explain.EffectReplace: "forces replacement", explain.EffectNone: "no effect", explain.EffectError: "fails",
	explain.EffectDelete: "deletes",
}

// outcome is the effect and what else the reader should know at a glance.
func (f *entry) outcome() string {
	words := []string{effectWords[f.Effect]}
	if f.IsPlainEdit() {
		return f.editOutcome()
	}
	if f.Remark(finding.Deleted) != "" {
		return "deleted outside Pulumi"
	}
	if f.Cause == explain.Collision {
		words[0] = "the old and the new are one object"
	}
	if f.Operation == explain.OperationRefresh || f.Operation == explain.OperationImport {
		words[0] += " on " + string(f.Operation)
	}
	if f.Against != "" {
		words[0] += " under version " + f.Against
	}
	if f.Certainty != explain.Observed {
		words = append(words, string(f.Certainty))
	}
	switch f.Recurs {
	case explain.RecursLikely:
		words = append(words, "will likely come back")
	case explain.RecursYes:
		words = append(words, "will come back")
	}
	return strings.Join(words, ", ")
}

func (f *entry) isYourEdit() bool { return f.IsPlainEdit() && f.Remark(finding.YourEdit) != "" }

func (f *entry) editOutcome() string {
	words := "a new value"
	switch {
	case f.isYourEdit():
		words = "your edit"
	case f.Recurs == explain.RecursUnknown:
		words = "a new value, or what a refresh recorded,"
	}
	words += " " + effectWords[f.Effect]
	if f.Effect == explain.EffectUpdate {
		return words + " it"
	}
	return withCaveats(words, f.Where())
}

func (f *entry) what(most int, quote quoter) string {
	switch {
	case f.URN == "":
		return "a call"
	case len(f.paths.items) == 0:
		return "the whole resource"
	default:
		return plaintext.List(f.paths.items, most, quote)
	}
}

// toldElsewhere has the remarks that a plain edit's title, or the closing lines, stand for.
var toldElsewhere = []finding.Code{finding.Edit, finding.YourEdit, finding.MayBeNoEdit, finding.NotInPlace, finding.ValuesWouldTell, finding.TryTwice}

// sentence is the message, less the optional remarks that a plain edit can do without. It may be empty.
func (f *entry) sentence() string {
	if f.Certainty == explain.Inferred {
		return "Probably: " + f.Message
	}
	if !f.IsPlainEdit() || f.Remarks == nil {
		return f.Message
	}
	return finding.Join(slices.DeleteFunc(slices.Clone(f.Remarks), func(remark finding.Sentence) bool {
		// The background to a replacement is shown, as it may help to avoid a loss.
		isNeedless := f.Effect == explain.EffectUpdate || slices.Contains(toldElsewhere, remark.Code)
		return remark.Optional && isNeedless
	}))
}

const wrapHint = "Some notes are uncertain for lack of Terraform's plan. A provider built with the diffexplain wrap " +
	"shows that, with its defaults, suppressors, state migrations and plan modifiers."

func lacksPlans(lines []*report.Line) bool {
	return slices.ContainsFunc(lines, func(line *report.Line) bool {
		isUnexplainedDiff := line.Cause == explain.Unexplained && line.Effect != explain.EffectError
		unsure := line.Certainty == explain.Inferred || isUnexplainedDiff
		return unsure && !urns.IsDynamic(line.URN) && (line.Evidence == explain.EvidenceWire || line.Evidence == explain.EvidenceSchema)
	})
}
