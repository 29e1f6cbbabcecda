package driver

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/fixing"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record"
)

// Inputs works out the values that fixes would put into a program. They come from the provider's calls, which have
// secrets in plain text, so ask [Inputs.MayWrite] of each before it is written or printed.
type Inputs struct{ finder *valueFinder }

// NewInputs takes the run's notes.
func (d *Driver) NewInputs(lines []*report.Line) Inputs {
	hasNote := map[string]bool{}
	for _, line := range lines {
		hasNote[line.URN] = true
	}
	return Inputs{newValueFinder(d, newViews(d, nil), func(urn string) bool { return hasNote[urn] })}
}

// Schema may return nil.
func (i Inputs) Schema(urn string) *evidence.Schema { return i.finder.schemaOf(urn) }

// Around returns a resource's inputs as the program gives them, and as it would after a fix that edits them.
func (i Inputs) Around(urn string, fix note.Fix) (before, after map[string]any) {
	resource := i.finder.Record.Resource(urn)
	program := i.finder.Record.LastDeclaration(urn).Program.OrEmpty()
	paths := make([]evidence.Path, len(fix.Paths))
	for n, path := range fix.Paths {
		paths[n] = evidence.ParsePath(path)
	}
	edit, _ := fixing.CarryOut(fix.Action, paths, fixing.Values{Program: program.Value(), State: stateOf(resource).Value()})
	inputs := program.Struct()
	return inputs.AsMap(), evidence.Patch(inputs, edit.Inputs, i.Schema(urn), true).AsMap()
}

// stateOf is what the provider last compared with, which has what a refresh or an import read.
func stateOf(resource *record.Resource) record.Bag {
	if diff := resource.LastCall("Diff"); diff != nil {
		return diff.State()
	}
	if read := resource.LastCall("Read"); read != nil {
		return read.ReturnedState()
	}
	return ""
}

// MayWrite is false if the old or the new value at a path may be secret. Either may be nil.
func (i Inputs) MayWrite(urn string, path evidence.Path, old, fresh any) bool {
	v := i.finder
	resource, view := v.Record.Resource(urn), v.views.of(urn)
	// Only events and state say which outputs are secret.
	if v.isPartial || len(resource.Steps) == 0 || isUnderHideDiffs(v.Record.LastDeclaration(urn), path) {
		return false
	}
	wire, err := structpb.NewList([]any{old, fresh})
	if err != nil || hasSignature(structpb.NewListValue(wire)) {
		return false
	}
	written := wire.GetValues()[1]
	const name = "value"
	value := new(evidence.Decoder).Decode(&structpb.Struct{Fields: map[string]*structpb.Value{name: written}}).Field(name)
	mayCopyUnread := v.hasUnreadSecrets && hasString(written)
	// The provider may have copied a secret to what it fills in, as in mayBeOutput.
	isComputed, hasSecretKey := view.Schema == nil, false
	for i, step := range path {
		at := view.Schema.At(path[:i+1]).Is()
		isComputed = isComputed || at.Computed
		hasSecretKey = hasSecretKey || (i > 0 && at.Name == "" && v.known.ShowIn(step.Key))
	}
	mayBeFilledIn := old == nil && view.Any() && isComputed
	return view.Shows(path, value) && !v.known.within(written) && !hasSecretKey && !mayCopyUnread && !mayBeFilledIn
}

func isUnderHideDiffs(d *record.Declaration, path evidence.Path) bool {
	return slices.ContainsFunc(d.Request.GetHideDiffs(), func(hidden string) bool {
		return evidence.NewPathSet(evidence.ParsePath(hidden).WithoutIndexes()).Touches(path)
	})
}
