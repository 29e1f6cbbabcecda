// Package autofix makes the edits that a run's notes advise: it chooses fixes, has package source turn them into edits,
// writes the files, and compares a second preview with the first.
package autofix

import (
	"errors"
	"fmt"
	"slices"

	"github.com/diffexplain/diffexplain/internal/driver"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
	"github.com/diffexplain/diffexplain/internal/source"
)

// Choice is what the user lets it do.
type Choice struct {
	// Allowed has the risks that a fix may have.
	Allowed []note.Risk
	// Only has the names or URNs of the resources to fix, or is empty for all.
	Only []string
}

// Includes reports whether a note's resource is to be fixed.
func (c Choice) Includes(line *report.Line) bool {
	return len(c.Only) == 0 || slices.ContainsFunc(c.Only, line.IsNamed)
}

var editingActions = []note.Action{
	note.ActionMatchState, note.ActionRemove, note.ActionIgnoreChanges, note.ActionAddAlias, note.ActionDeleteBeforeReplace,
}

// editsOf returns a note's fixes that edit the program, best first.
func editsOf(line *report.Line) (fixes []note.Fix) {
	if line.Fixes == nil || line.Role != note.RoleRoot || line.Standing || line.Against != "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(*line.Fixes), func(fix note.Fix) bool {
		// A collision's alias works only if the resource also gets a name, which is the user's to choose.
		needsNewName := line.Cause == stack.Collision && fix.Action == note.ActionAddAlias
		return !slices.Contains(editingActions, fix.Action) || needsNewName
	})
}

// Item is some notes of one resource that one edit would settle.
type Item struct {
	URN   string
	Lines []*report.Line
	// Fix is the one that is made or, if there is a Refusal, the best.
	Fix note.Fix
	// Refusal says why the program is left as it is.
	Refusal error
	// Place is the file and line of the resource's declaration, as far as they are known.
	Place string
	// Advice says what to write by hand after a Refusal. It has no secret.
	Advice []string

	// fixes are those that the user allows, and changes the same as edits.
	fixes   []note.Fix
	changes []source.Change
}

// itemsOf makes one item of the notes that share their fixes.
func itemsOf(lines []*report.Line, choice Choice) (items []*Item) {
	byFixes := map[string]*Item{}
	for _, line := range lines {
		fixes := editsOf(line)
		if len(fixes) == 0 || !choice.Includes(line) {
			continue
		}
		key := line.URN
		for _, fix := range fixes {
			key += fmt.Sprintf("%q %q %q;", fix.Action, fix.Paths, fix.Risk)
		}
		if byFixes[key] == nil {
			allowed := slices.DeleteFunc(slices.Clone(fixes), func(fix note.Fix) bool { return fix.Risk != "" && !slices.Contains(choice.Allowed, fix.Risk) })
			byFixes[key] = &Item{URN: line.URN, Fix: slices.Concat(allowed, fixes)[0], fixes: allowed}
			items = append(items, byFixes[key])
		}
		byFixes[key].Lines = append(byFixes[key].Lines, line)
	}
	return items
}

var (
	errSecret  = errors.New("the value may be secret")
	errNoEdit  = errors.New("the log does not show what to write")
	errNoParts = errors.New("the old parent is not known")
)

// prepare turns the item's fixes into changes. It leaves out those that cannot be, and refuses the item if that is all of them.
func (item *Item) prepare(inputs driver.Inputs) {
	if len(item.fixes) == 0 {
		item.Refusal = fmt.Errorf("its fix has a risk. To make it anyway, add --allow %s", item.Fix.Risk)
		return
	}
	var refusals []error
	item.fixes = slices.DeleteFunc(item.fixes, func(fix note.Fix) bool {
		change, err := changeFor(inputs, item.URN, fix)
		if err != nil {
			refusals = append(refusals, err)
			return true
		}
		item.changes = append(item.changes, change)
		return false
	})
	if len(item.fixes) == 0 {
		item.Refusal = refusals[0]
	} else {
		item.Fix = item.fixes[0]
	}
}

func changeFor(inputs driver.Inputs, urn string, fix note.Fix) (source.Change, error) {
	change := source.Change{Schema: inputs.Schema(urn)}
	switch fix.Action {
	case note.ActionIgnoreChanges:
		change.Options.IgnoreChanges = fix.Paths
	case note.ActionDeleteBeforeReplace:
		change.Options.DeleteBeforeReplace = true
	case note.ActionAddAlias:
		if fix.AliasParts == nil {
			return change, errNoParts
		}
		change.Options.Alias = fix.AliasParts
	default:
		change.Steps = source.Steps(inputs.Around(urn, fix))
		if len(change.Steps) == 0 {
			return change, errNoEdit
		}
	}
	if slices.ContainsFunc(change.Steps, func(step source.Step) bool { return !inputs.MayWrite(urn, step.Path, step.Old, step.New) }) {
		return source.Change{}, errSecret
	}
	return change, nil
}
