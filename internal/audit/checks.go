package audit

import (
	"errors"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
	"github.com/diffexplain/diffexplain/internal/samples"
)

var errNeverClean = errors.New("its planned state gives a diff with no edit, so no edit was tried")

// checkUnedited creates a resource, looks for a diff with no edit, and then at the defaults of one block.
func (a *auditor) checkUnedited(program inputs, block evidence.Path) (resource, error) {
	stored, err := a.createClean(program)
	if err != nil || a.visited[block.String()] {
		return stored, err
	}
	a.visited[block.String()] = true
	for _, field := range a.Schema.At(block).Properties().All {
		if path := block.Append(evidence.Key(field.Name)); program.at(path) == nil {
			a.checkDefault(stored, path, field)
		}
	}
	return stored, nil
}

// createClean reports a diff only if it is there whatever the cloud fills in.
func (a *auditor) createClean(program inputs) (stored resource, err error) {
	var first []note.Note
	for _, fill := range []filler{zeroOf, func(*evidence.Schema) any { return nil }, firstValue} {
		var result outcome
		if stored, err = a.create(program, fill); err == nil {
			result, err = a.preview(stored, program)
		}
		if err != nil || !result.changes {
			return stored, err
		}
		if first == nil {
			// Any other cause is about what state has, and this state is made up.
			first = result.roots(func(n note.Note) bool { return finding.DefinitionOf(n.Cause).Is(finding.Follows) })
		}
	}
	a.report(first...)
	return stored, errNeverClean
}

// hasBlockDefault is true of a block that the bridge fills in if a program leaves it out. It passes over deprecated ones.
func hasBlockDefault(field *evidence.Schema) bool {
	isBlock := field.Type == evidence.ObjectType || field.Element.Is().Type == evidence.ObjectType
	if !isBlock || field.Origin != evidence.SDKv2 || field.Deprecated {
		return false
	}
	return slices.ContainsFunc(field.Defaults, func(d evidence.Default) bool {
		if !d.Terraform || d.Current == nil {
			return false
		}
		value, _ := d.Current()
		return !value.IsEmpty()
	})
}

// checkDefault takes a property that the program leaves out.
func (a *auditor) checkDefault(stored resource, path evidence.Path, field *evidence.Schema) {
	isName := slices.ContainsFunc(field.Defaults, func(d evidence.Default) bool { return d.Source == evidence.FromAutoName })
	if len(field.Defaults) == 0 || isName || isEmpty(stored.state.at(path)) {
		return
	}
	// State that lacks the property is from before it was added, so a migration may fill it in.
	for _, version := range slices.Compact([]int{a.StateVersion, 0}) {
		older := resource{checked: stored.checked.without(path), state: stored.state.without(path), version: version}
		if result, err := a.preview(older, stored.program); err != nil || !result.replaces {
			return
		}
	}
	a.reportOwn(provider.ReplacingDefault(), path, evidence.DefaultHook)
}

func (a *auditor) reportOwn(f *finding.Finding, path evidence.Path, hook evidence.Hook) {
	f.Subject = finding.Subject{
		URN: a.urn, Provider: urns.Package(a.urn), TFType: a.Schema.TerraformName, RPC: "Diff", Operation: note.OperationUpdate, Evidence: note.EvidencePlan,
	}
	f.Path, f.TFPath = path, a.Schema.TerraformPath(path)
	if a.Schema.Locate != nil {
		f.Source = (*note.Source)(a.Schema.Locate(hook, path))
	}
	a.report(finding.Notes(finding.Publish([]*finding.Finding{f}, finding.Audience{}))...)
}

// checkUntyped gives an object to each string for which the Pulumi schema invites one.
func (a *auditor) checkUntyped() {
	for _, name := range a.Untyped {
		path := evidence.Path{evidence.Key(name)}
		if a.Schema.At(path).Is().Type != evidence.StringType {
			continue
		}
		if _, err := a.create(a.base.with(a.Schema, path, map[string]any{"alpha": "bravo"}), zeroOf); err != nil {
			a.report(outcome{notes: a.notes}.roots(func(n note.Note) bool { return n.Cause == provider.ConversionFailed })...)
		}
	}
}

// checkEdit reports an edit that is dropped, unless there is some way in which the provider does see one.
func (a *auditor) checkEdit(stored resource, path evidence.Path) error {
	other := a.anotherValue(stored.program, path)
	if other == nil {
		return errOneValue
	}
	result, err := a.preview(stored, stored.program.with(a.Schema, path, other))
	if err != nil || result.changes || isWriteOnly(a.Schema, path) {
		return err
	}
	before := stored.program.at(path)
	isSeen := a.seesOtherFormat(stored.program, path) || a.seesOtherChoice(stored.program, path) || a.seesWithSwitch(stored.program, path, before, other)
	if !isSeen && a.ended == nil {
		a.reportOwn(provider.DroppedEdit(), path, evidence.SuppressorHook)
	}
	return nil
}

func isWriteOnly(schema *evidence.Schema, path evidence.Path) bool {
	return len(path) > 0 && (schema.At(path).WriteOnly || isWriteOnly(schema, path[:len(path)-1]))
}

// sees reports whether an edit from one value to another shows. Inputs that are not valid show nothing.
func (a *auditor) sees(program inputs, path evidence.Path, before, after any) bool {
	stored, err := a.create(program.with(a.Schema, path, before), zeroOf)
	if err != nil {
		return false
	}
	result, err := a.preview(stored, program.with(a.Schema, path, after))
	return err == nil && result.changes
}

// seesOtherFormat clears a suppressor that parses its values, as JSON or as durations, and finds any two that do not parse equal.
func (a *auditor) seesOtherFormat(program inputs, path evidence.Path) bool {
	switch program.at(path).(type) {
	case string:
		return slices.ContainsFunc(samples.Texts, func(format []string) bool { return a.sees(program, path, format[0], format[1]) })
	case float64:
		return slices.ContainsFunc(samples.Numbers, func(format []float64) bool { return a.sees(program, path, format[0], format[2]) })
	default:
		return false
	}
}

// seesOtherChoice clears a suppressor that takes two members of an enum for synonyms.
func (a *auditor) seesOtherChoice(program inputs, path evidence.Path) bool {
	return slices.ContainsFunc(a.positionsOf(program, path, a.Schema.At(path)), func(choice any) bool { return a.sees(program, path, program.at(path), choice) })
}

// seesWithSwitch clears a suppressor for a property that applies only if another one turns it on. That other one is
// looked for in the same block and at the top.
func (a *auditor) seesWithSwitch(program inputs, path evidence.Path, before, after any) bool {
	for _, block := range []evidence.Path{enclosingBlock(a.Schema, path), nil} {
		for _, field := range a.Schema.At(block).Properties().All {
			other := block.Append(evidence.Key(field.Name))
			if !field.Settable() || isAtOrBelow(path, other) {
				continue
			}
			for _, position := range a.positionsOf(program, other, field) {
				if a.sees(program.with(a.Schema, other, position), path, before, after) {
					return true
				}
			}
		}
	}
	return false
}

// positionsOf returns a boolean's two values, or any other property's first and those that its validator lists.
func (a *auditor) positionsOf(program inputs, path evidence.Path, field *evidence.Schema) []any {
	if field.Type == evidence.BoolType {
		return []any{true, false}
	}
	first := firstValue(field)
	_, problems, _ := a.check(nil, program.with(a.Schema, path, first))
	return append([]any{first}, listedValues(field, problems)...)
}
