package render

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// Drift is always the same choice, so it is listed with one line for each property, and the choice is given once.

var driftWords = map[finding.Code]string{
	finding.ChangedOutside: "changed", finding.AddedOutside: "added", finding.RemovedOutside: "removed", finding.Deleted: "deleted",
}

// driftWord is empty for a line that says more than what was done to the property, or that an earlier release wrote.
func driftWord(line *report.Line) string {
	if len(line.Remarks) == 0 {
		return ""
	}
	return driftWords[line.Remarks[0].Code]
}

// takeDrift moves the entries of plain drift to the subject's own list. The root of a cascade needs its section.
func (own *subject) takeDrift() {
	own.entries = slices.DeleteFunc(own.entries, func(f *entry) bool {
		isPlain := f.concern() == drifts && f.Role == explain.RoleRoot && driftWord(f.Line) != "" && own.cascade == nil
		if isPlain {
			own.drift = append(own.drift, f)
		}
		return isPlain
	})
}

// driftGroup is the drift of which the same is to be said.
type driftGroup struct {
	driftKind
	subjects []*subject
	lines    map[*subject][]*report.Line
}

type driftKind struct {
	// remarks has what is said besides the kind of change, and advice what to do if there is no fix.
	remarks, advice     string
	canUndo, mayReplace bool
}

func driftKindOf(line *report.Line) driftKind {
	undo := fixWith(line, explain.ActionApply)
	kind := driftKind{canUndo: undo != nil, mayReplace: undo != nil && undo.Risk == explain.RiskReplaces}
	kind.remarks = finding.Join(slices.DeleteFunc(slices.Clone(line.Remarks), func(remark finding.Sentence) bool {
		return remark.Optional || remark.Code == finding.AboutStack
	}))
	if line.Fixes == nil {
		kind.advice = line.Fix
	}
	return kind
}

// fixWith returns nil if the line has no fix with the action.
func fixWith(line *report.Line, action explain.Action) *explain.Fix {
	for _, fix := range fixesOf(line) {
		if fix.Action == action {
			return &fix
		}
	}
	return nil
}

func (s story) driftGroups() (groups []*driftGroup) {
	byKind := map[driftKind]*driftGroup{}
	for _, own := range s.drifted {
		for _, f := range own.drift {
			kind := driftKindOf(f.Line)
			if byKind[kind] == nil {
				byKind[kind] = &driftGroup{driftKind: kind, lines: map[*subject][]*report.Line{}}
				groups = append(groups, byKind[kind])
			}
			g := byKind[kind]
			if g.lines[own] == nil {
				g.subjects = append(g.subjects, own)
			}
			g.lines[own] = append(g.lines[own], f.lines...)
		}
	}
	return groups
}

// mostDrifted is how many properties of one resource are listed.
const mostDrifted = 20

// ignorable marks a property for which ignoreChanges works as its path is written.
const ignorable = "(*)"

func canIgnore(line *report.Line) bool {
	fix := fixWith(line, explain.ActionIgnoreChanges)
	return fix != nil && slices.Contains(fix.Paths, line.Path)
}

// driftRows returns a line's one row. A list, a map or a document adds the rows that follow it.
func driftRows(line *report.Line, quote quoter) (row string, details []string) {
	row, details = compareValues(line, quote)
	if row == "" {
		row = driftWord(line)
	}
	if canIgnore(line) {
		return quote(line.Path) + ": " + row + " " + quote(ignorable), details
	}
	return quote(line.Path) + ": " + row, details
}

// choice is one way to settle drift. Its text may have users' names and commands in it.
type choice struct{ label, text string }

// choices leads with undoing, unless that may replace a resource.
func (g *driftGroup) choices() []choice {
	if g.advice != "" {
		return []choice{{"fix", g.advice}}
	}
	var keep, ignore []choice
	for _, own := range g.subjects {
		for _, line := range g.lines[own] {
			if slices.ContainsFunc(fixesOf(line), func(fix explain.Fix) bool { return fix.Risk == explain.RiskAdoptsDrift }) {
				keep = []choice{{"keep", "make the same change in your program, and use --refresh on your next update."}}
			} else if keep == nil && fixWith(line, explain.ActionSet) != nil {
				keep = []choice{{"fix", "your program does not set this. To manage it, set it there."}}
			}
			if canIgnore(line) {
				ignore = []choice{{"ignore", "add a path marked " + ignorable + " to ignoreChanges. That also hides your own later edits to it."}}
			}
		}
	}
	if g.mayReplace {
		return slices.Concat(keep, g.waysToUndo(), ignore)
	}
	return slices.Concat(g.waysToUndo(), keep, ignore)
}

// waysToUndo has one command for all, or one for each resource where updating the whole stack would do more.
func (g *driftGroup) waysToUndo() (ways []choice) {
	if !g.canUndo {
		return nil
	}
	var commands, cautions distinct
	for _, own := range g.subjects {
		for _, line := range g.lines[own] {
			undo := fixWith(line, explain.ActionApply)
			commands.add(undo.Command)
			cautions.add(undo.Hint)
			cautions.add(undoRisks[undo.Risk])
		}
	}
	for _, command := range commands.items[:min(len(commands.items), mostNames)] {
		ways = append(ways, choice{"undo", "run `" + command + "`"})
	}
	if more := len(commands.items) - mostNames; more > 0 {
		ways = append(ways, choice{"undo", "`--format json` has " + plaintext.Count(more, "more command")})
	}
	if len(ways) > 0 {
		ways[len(ways)-1].text += strings.TrimSuffix(". "+strings.Join(cautions.items, " "), ". ")
	}
	return ways
}

var undoRisks = map[explain.Risk]string{
	explain.RiskReplaces: "This may replace the resource, so preview it first.",
	explain.RiskDeletes:  "The update also removes or resets other values that were set outside your program.",
}

const driftHeading = "What was changed outside Pulumi"

// splitAtDrift returns the sections that come before the list of drift, and those that come after it.
func (s story) splitAtDrift() (before, after []*section) {
	i := slices.IndexFunc(s.sections, func(section *section) bool { return section.concern() >= drifts })
	if i < 0 {
		return s.sections, nil
	}
	return s.sections[:i], s.sections[i:]
}
