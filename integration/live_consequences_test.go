//go:build live

package integration

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/testkit/sandbox"
)

// This file judges advice by what comes of following it, which needs no expected answer. It skips `set`, whose value
// only the user knows.

// choice is one fix of one note.
type choice struct {
	note explain.Note
	fix  explain.Fix
}

// round is fixes that are followed together, by the resource's name.
type round map[string][]choice

func (r round) fixesOf(name string) (fixes []explain.Fix) {
	for _, c := range r[name] {
		fixes = append(fixes, c.fix)
	}
	return fixes
}

func (r round) declares(name string, risks ...explain.Risk) bool {
	return slices.ContainsFunc(r[name], func(c choice) bool { return slices.Contains(risks, c.fix.Risk) })
}

// changesTheService reports whether following a fix is meant to.
func changesTheService(note explain.Note, fix explain.Fix) bool {
	return fix.Command != "" || note.Cause == explain.Collision
}

// roundsOf has every fix of one kind at least once. In round i each note takes its fix i, or else its last.
func roundsOf(step liveStep, run liveRun, changingTheService bool) (rounds []round) {
	for name, notes := range run.notesOn {
		if step.caseOf(name).Unforeseeable {
			continue
		}
		// Events mask a secret, so no program can be made of such an import.
		if imported := run.imported[name]; imported != nil && strings.Contains(fmt.Sprint(imported.Inputs), resource.SigKey) {
			continue
		}
		var options [][]choice
		most := 0
		for _, note := range notes {
			var own []choice
			for _, fix := range sandbox.Fixes(note) {
				if fix.Action != explain.ActionSet && changesTheService(note, fix) == changingTheService {
					own = append(own, choice{note, fix})
				}
			}
			if own != nil {
				options, most = append(options, own), max(most, len(own))
			}
		}
		for i := range most {
			if i == len(rounds) {
				rounds = append(rounds, round{})
			}
			for _, own := range options {
				rounds[i][name] = append(rounds[i][name], own[min(i, len(own)-1)])
			}
		}
	}
	return rounds
}

// followEveryFix returns what went wrong. It leaves the stack and the services as they were, unless the step is to be applied.
func (p *play) followEveryFix(step liveStep, command []string, run liveRun) (problems []string) {
	editing, changing := roundsOf(step, run, false), roundsOf(step, run, true)
	if len(editing)+len(changing) == 0 {
		return nil
	}
	program, restoreState := p.asAdvisedOn(step, run), p.saveState()
	for i, r := range editing {
		if hasNews := p.noteFollowed(r); i > 0 && !hasNews && !*everyCase {
			continue
		}
		problems = append(problems, p.follow(step, command, run, r, p.followed(program, r, run))...)
		restoreState()
	}
	for _, r := range changing {
		followed := p.followed(program, r, run)
		problems = append(problems, p.follow(step, command, run, r, followed)...)
		if step.Apply {
			p.fixed = &followed
			continue
		}
		p.undoReplacements(r, run)
		for name := range r {
			// A change that the fix has not undone may be refused this time.
			for _, change := range p.outside[name] {
				_ = p.stack.send(change)
			}
		}
		restoreState()
	}
	p.stack.write(p.edited(step))
	return problems
}

// noteFollowed reports whether a round has a cause and action that the suite has not followed yet. Without -all, only such
// a round is run after the first.
func (p *play) noteFollowed(r round) (hasNews bool) {
	for _, choices := range r {
		for _, c := range choices {
			kind := fmt.Sprint(c.note.Cause, " ", c.fix.Action)
			hasNews = hasNews || !p.followedKinds[kind]
			p.followedKinds[kind] = true
		}
	}
	return hasNews
}

// undoReplacements deploys the program from before the step again, for what a round has replaced by deleting it first.
// Each has a fixed name, so it gets the ID that the saved state has.
func (p *play) undoReplacements(r round, run liveRun) {
	replaced := maps.Clone(r)
	maps.DeleteFunc(replaced, func(_ string, choices []choice) bool {
		return choices[0].fix.Action != explain.ActionDeleteBeforeReplace
	})
	if len(replaced) > 0 {
		p.stack.write(p.followed(p.program, replaced, run))
		p.stack.run(append([]string{"up"}, r.targets(slices.Collect(maps.Keys(replaced)))...)...)
	}
}

// asAdvisedOn returns the step's program. An import adds to it the code that Pulumi would generate.
func (p *play) asAdvisedOn(step liveStep, run liveRun) resource.PropertyValue {
	program := p.edited(step)
	for _, c := range step.Cases {
		imported := run.imported[c.Resource]
		if c.Import == nil || imported == nil {
			continue
		}
		declared := values{"type": imported.Type, "properties": asInProgram(imported.Inputs)}
		if step.Run != "import" {
			declared["options"] = values{"import": p.stack.resolver()(c.Import[1])}
		}
		program = set(program, resource.NewPropertyValue(declared), c.Resource)
	}
	return program
}

// saveState returns a function that puts back the stack's state and history.
func (p *play) saveState() (restore func()) {
	backend, saved := filepath.Join(p.stack.Dir, "backend"), filepath.Join(p.t.TempDir(), "backend")
	p.stack.mustRun("cp", "-a", backend, saved)
	return func() {
		must(0, os.RemoveAll(backend))
		p.stack.mustRun("cp", "-a", saved, backend)
	}
}

// follow runs the up, and then has the providers read the service.
func (p *play) follow(step liveStep, command []string, run liveRun, r round, program resource.PropertyValue) (problems []string) {
	complain := func(name, format string, arguments ...any) {
		problems = append(problems, fmt.Sprintf("%s, %s: after %+v, %s", step.Name, name, r.fixesOf(name), fmt.Sprintf(format, arguments...)))
	}
	p.stack.write(program)
	var deployed []string
	for name := range r {
		if r.leavesNoOtherChange(name, run) {
			deployed = append(deployed, name)
		}
	}

	var steps map[string][]apitype.StepEventMetadata
	if len(deployed) > 0 {
		result := p.attempt(slices.Concat(r.update(command), []string{"--continue-on-error"}, r.targets(deployed)))
		steps = p.stack.lastUpdates()
		failed := p.stack.lastFailures()
		for _, name := range deployed {
			if isUnreached := steps[r.nameAfter(name)] == nil; isUnreached || failed[r.nameAfter(name)] {
				complain(name, "the up fails:\n%s", result.Output)
			}
		}
	}

	names := slices.Sorted(maps.Keys(r))
	result := p.attempt(slices.Concat([]string{"preview", "--refresh"}, r.targets(names)))
	after := &aftermath{steps: p.stack.lastUpdates()}
	for _, name := range names {
		if problem := r.judge(name, run, steps[r.nameAfter(name)], after); problem != "" {
			complain(name, "%s\n%s", problem, result.Output)
		}
	}
	for _, name := range p.hiddenNeighbours(r, run, program) {
		complain(name, "an edit to a value beside it does not show")
	}
	return problems
}

// attempt runs an operation that may fail, but that must begin.
func (p *play) attempt(arguments []string) sandbox.Result {
	result := must(p.stack.Run(arguments...))
	if !exists(filepath.Join(p.stack.Dir, lastEvents)) {
		p.t.Fatalf("%q:\n%s", arguments, result.Output)
	}
	return result
}

// leavesNoOtherChange is false for a resource whose up would also do what no fix of the round is about, such as apply
// an edit. That could not be taken back for the next round, so such a resource is only previewed.
func (r round) leavesNoOtherChange(name string, run liveRun) bool {
	if first := r[name][0]; changesTheService(first.note, first.fix) {
		return true
	}
	return len(r.notFollowed(name, run)) == 0
}

// notFollowed returns the reasons for a resource's update that have no fix in the round.
func (r round) notFollowed(name string, run liveRun) []explain.Note {
	return slices.DeleteFunc(slices.Clone(run.notesOn[name]), func(note explain.Note) bool {
		return !isRootOfUpdate(note) || slices.ContainsFunc(r[name], func(c choice) bool { return c.note == note })
	})
}

// update returns the arguments of the fixes' own command, or of an up that refreshes if the step did.
func (r round) update(command []string) []string {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if line := r[name][0].fix.Command; line != "" {
			return strings.Fields(line)[1:]
		}
	}
	if slices.Contains(command, "--refresh") {
		return []string{"up", "--refresh"}
	}
	return []string{"up"}
}

// nameAfter is another name only where a collision's alias asks for one.
func (r round) nameAfter(name string) string {
	if slices.ContainsFunc(r[name], func(c choice) bool {
		return c.note.Cause == explain.Collision && c.fix.Action == explain.ActionAddAlias
	}) {
		return name + "Kept"
	}
	return name
}

func (r round) targets(names []string) (flags []string) {
	for _, name := range names {
		flags = append(flags, "--target", "**::"+name, "--target", "**::"+r.nameAfter(name))
		// Pulumi corrupts its state if it follows an alias and leaves out a resource that depends on the old name.
		if r[name][0].note.Cause == explain.Renamed {
			flags = append(flags, "--target-dependents")
		}
	}
	return flags
}

// judge takes a resource's steps in the up, and returns what is wrong, or "".
func (r round) judge(name string, run liveRun, steps []apitype.StepEventMetadata, after *aftermath) string {
	has := func(steps []apitype.StepEventMetadata, ops ...apitype.OpType) bool {
		return slices.ContainsFunc(steps, func(step apitype.StepEventMetadata) bool { return slices.Contains(ops, step.Op) })
	}
	now := after.steps[r.nameAfter(name)]
	switch {
	case now == nil:
		return "the next preview does not reach it"
	case has(now, apitype.OpCreate):
		return "the object is gone"
	case has(steps, apitype.OpReplace, apitype.OpCreate, apitype.OpDelete) && !r.declares(name, explain.RiskReplaces):
		return "it is replaced"
	}
	for _, step := range steps {
		lost := slices.DeleteFunc(slices.Clone(step.Diffs), func(key string) bool {
			return step.Op != apitype.OpUpdate || countValues(now[len(now)-1].Old.Outputs[key]) >= countValues(step.Old.Outputs[key])
		})
		if len(lost) > 0 && !r.declares(name, explain.RiskDeletes, explain.RiskReplaces, explain.RiskDiscardsValue) {
			return fmt.Sprint("the service has lost something of ", lost)
		}
	}
	for _, c := range r[name] {
		if c.fix.Action == explain.ActionIgnoreChanges && c.fix.Risk != explain.RiskHidesChanges {
			return "changes are hidden"
		}
		// While another reason updates the resource, the provider may list the whole property as a knock-on.
		isLeft := after.changes(r.nameAfter(name), c.note.Path)
		if len(r.notFollowed(name, run)) > 0 {
			_, isLeft = now[len(now)-1].DetailedDiff[c.note.Path]
		}
		if isLeft {
			return "the diff is still there"
		}
	}
	return ""
}

// countValues counts the strings, numbers and switches that say something.
func countValues(value any) (count int) {
	switch value := value.(type) {
	case values:
		for _, field := range value {
			count += countValues(field)
		}
	case []any:
		for _, element := range value {
			count += countValues(element)
		}
	case string:
		return min(1, len(value))
	}
	return count
}

// hiddenNeighbours edits a string beside each ignored path, and returns the resources for which that has no effect.
func (p *play) hiddenNeighbours(r round, run liveRun, program resource.PropertyValue) (hidden []string) {
	program = resource.NewPropertyValue(program.Mappable())
	edited := map[string]evidence.Path{}
	for name, choices := range r {
		atFault := &evidence.PathSet{}
		for _, note := range run.notesOn[name] {
			atFault.Add(evidence.ParsePath(note.Path))
		}
		i := slices.IndexFunc(choices, func(c choice) bool { return c.fix.Action == explain.ActionIgnoreChanges })
		if i < 0 {
			continue
		}
		top := evidence.ParsePath(choices[i].fix.Paths[0])[:1]
		if path, text := nearestString(program, name, top, evidence.ParsePath(choices[i].note.Path), atFault); path != nil {
			program, edited[name] = set(program, resource.NewProperty(text+"1"), propertyOf(name, path.String())...), path
		}
	}
	if len(edited) == 0 {
		return nil
	}
	p.stack.write(program)
	p.attempt(append([]string{"preview"}, r.targets(slices.Collect(maps.Keys(edited)))...))
	after := &aftermath{steps: p.stack.lastUpdates()}
	for name, path := range edited {
		// A resource without a step has had the edit rejected, which shows it too.
		if after.steps[name] != nil && !after.changes(name, path.String()) {
			hidden = append(hidden, name)
		}
	}
	return hidden
}

// nearestString finds, in one property of the program, the plain string that shares most of its path with another and
// that no note is about. It returns nil if there is none.
func nearestString(program resource.PropertyValue, name string, top, near evidence.Path, atFault *evidence.PathSet) (found evidence.Path, text string) {
	shared := func(path evidence.Path) (length int) {
		for length < min(len(path), len(near)) && path[length] == near[length] {
			length++
		}
		return length
	}
	var search func(value resource.PropertyValue, path evidence.Path)
	search = func(value resource.PropertyValue, path evidence.Path) {
		switch {
		case value.IsObject():
			for _, key := range value.ObjectValue().StableKeys() {
				if !strings.HasPrefix(string(key), "fn::") {
					search(value.ObjectValue()[key], path.Append(evidence.Key(string(key))))
				}
			}
		case value.IsArray():
			for i, element := range value.ArrayValue() {
				search(element, path.Append(evidence.Index(i)))
			}
		case value.IsString() && !strings.Contains(value.StringValue(), "${") && !atFault.Overlaps(path) && shared(path) > shared(found):
			found, text = path, value.StringValue()
		}
	}
	property, _ := resource.PropertyPath(propertyOf(name, top.String())).Get(program)
	search(property, top)
	return found, text
}
