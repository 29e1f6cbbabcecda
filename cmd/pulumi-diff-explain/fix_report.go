package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffexplain/diffexplain/internal/autofix"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/render"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
)

// fixReport tells the user what fix does. Only the patch goes to standard output.
type fixReport struct {
	command *cobra.Command
	plan    *autofix.Plan
	run     explainedRun
	choice  autofix.Choice
}

func (r fixReport) say(text string) { fmt.Fprintln(r.command.ErrOrStderr(), plaintext.Line(text)) }

// title names a resource, its place and the notes' paths.
func (r fixReport) title(lines []*report.Line, place string) string {
	text := "  " + r.run.driver.Record.Names.Name(lines[0].URN)
	if place != "" {
		text += " at " + place
	}
	var paths []string
	for _, line := range lines {
		if line.Path != "" && !slices.Contains(paths, line.Path) {
			paths = append(paths, line.Path)
		}
	}
	const mostPaths = 5
	return strings.TrimSuffix(text+": "+plaintext.List(paths, mostPaths, plaintext.Line), ": ") + " [" + finding.CodeOf(lines[0].Note) + "]"
}

// leftAlone lists the notes that get no edit, with what to do by hand.
func (r fixReport) leftAlone() {
	r.say("")
	for _, problem := range r.plan.Problems {
		complain(r.command, problem.Error())
	}
	var rows []string
	isPlanned := map[*report.Line]bool{}
	for _, item := range r.plan.Items {
		for _, line := range item.Lines {
			isPlanned[line] = true
		}
		if item.Refusal != nil {
			rows = append(rows, r.title(item.Lines, item.Place), "    Not edited, because "+item.Refusal.Error()+".")
			for _, advice := range item.Advice {
				rows = append(rows, "    By hand: "+advice)
			}
		}
	}
	for _, line := range r.run.document.Lines {
		if !isPlanned[line] && r.choice.Includes(line) && render.NeedsAttention(line) {
			rows = append(rows, r.title([]*report.Line{line}, line.Where().DeclaredAt), "    This cannot be fixed automatically. `pulumi-diff-explain run` says what to do.")
		}
	}
	if len(rows) > 0 {
		for _, row := range slices.Concat([]string{"Not fixed:"}, rows, []string{""}) {
			r.say(row)
		}
	}
}

// edits lists what the patch does. The second preview has tested whatever is written.
func (r fixReport) edits(areWritten bool) {
	if areWritten {
		r.say("These edits were written, and a second preview shows that they work.")
	} else {
		r.say("The patch makes these edits. To apply and check them, add --write.")
	}
	for _, item := range r.plan.Made() {
		row := r.title(item.Lines, item.Place)
		if item.Fix.Risk != "" {
			row += " (risk: " + string(item.Fix.Risk) + ")"
		}
		if !item.Fix.Tried && !areWritten {
			row += " (not tested)"
		}
		r.say(row)
	}
	if others := r.plan.OtherStacks; len(others) > 0 {
		const mostNamed = 10
		r.say("Other stacks share these edits, so preview them too: " + plaintext.List(others, mostNamed, plaintext.Line) + ".")
	}
}

// patch has paths from the current folder or, since patch and git refuse "..", from the nearest one above that has every file.
func (r fixReport) patch() error {
	here, err := filepath.EvalSymlinks(workingFolder())
	if err != nil {
		return err
	}
	folder := here
	for _, file := range r.plan.Files {
		for name, err := filepath.Rel(folder, file.Name); err == nil && !filepath.IsLocal(name); name, err = filepath.Rel(folder, file.Name) {
			folder = filepath.Dir(folder)
		}
	}
	if folder != here {
		r.say("The patch's paths start in " + folder + ".")
	}
	for _, file := range r.plan.Files {
		if _, err := io.WriteString(r.command.OutOrStdout(), file.Patch(folder)); err != nil {
			return err
		}
	}
	return nil
}
