package analysis

import (
	"bytes"
	"encoding/json"
	"slices"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// values is what --values needs. The calls have every secret in plain text, so they only say which values are meant.
// What is shown comes from the events, which Pulumi masks.
type values struct {
	// masked is by URN.
	masked    map[string]masked
	sightings map[*report.Line]sighting
	// wrapped holds the notes of wrapped providers, by resource.
	wrapped map[string][]*report.Line
	known   knownSecrets
	// hidden holds each resource's hideDiffs.
	hidden map[string]*evidence.PathSet
	// withSecrets has the resources whose recorded state has a secret.
	withSecrets map[string]bool
	// partial is set when the log was not read to its end, so that some secrets are not known.
	partial bool
}

// sighting is the values behind a note, and the path that it had then.
type sighting struct {
	path string
	evidence.Sighting
}

// masked is a resource's property bags as events have them.
type masked struct{ inputs, outputs []json.RawMessage }

// lendSightings gives a wrapped provider's notes the values behind our own notes on the same paths.
func (a *Analysis) lendSightings(urn string, own []*report.Line) {
	type place struct {
		rpc, path string
		operation explain.Operation
		stays     bool
	}
	placeOf := func(line *report.Line) place {
		return place{line.RPC, line.Path, line.Operation, line.Effect == explain.EffectNone}
	}
	sightings := map[place][]sighting{}
	for _, line := range own {
		sightings[placeOf(line)] = append(sightings[placeOf(line)], a.values.sightings[line])
	}
	for _, line := range a.values.wrapped[urn] {
		if _, has := a.values.sightings[line]; !has && len(sightings[placeOf(line)]) == 1 {
			a.values.sightings[line] = sightings[placeOf(line)][0]
		}
	}
}

// showValues puts on each note the values that may be shown.
func (a *Analysis) showValues() {
	byURN := linesByURN(a.lines)
	views := map[string]secrets.View{}
	for urn := range a.tape.byURN {
		if byURN[urn] != nil || urns.IsProvider(urn) || a.marks[urn] != nil {
			views[urn] = a.learnOwnSecrets(urn)
		}
	}
	a.Seen.UnreadSecrets = a.hasUnreadSecrets(byURN)
	for urn, lines := range byURN {
		for _, line := range lines {
			seen, wasSeen := a.values.sightings[line]
			// Settings are where credentials live, marked or not.
			own := a.tape.byURN[urn]
			if wasSeen && seen.path == line.Path && own != nil && !own.broken && !urns.IsProvider(urn) && !a.values.partial {
				line.Values = a.valuesOf(line, seen.Sighting, views[urn])
			}
			if a.Seen.Events > 0 {
				line.Message = evidence.WithoutAsides(line.Message, evidence.ValuesWouldTell)
			}
		}
	}
}

// hasUnreadSecrets reports whether state has a secret whose text no call shows. Events mask it, and a preview calls no
// provider about a resource that it deletes. Any other resource may have an unmarked copy.
func (a *Analysis) hasUnreadSecrets(lines map[string][]*report.Line) bool {
	for urn := range a.values.withSecrets {
		calls := a.tape.byURN[urn]
		isRead := calls != nil && !calls.broken || calls == nil && a.passageAt(urn, 0).entry > 0
		hasOldCopy := slices.ContainsFunc(lines[urn], func(line *report.Line) bool { return line.Cause == explain.Removed && line.Detail == "pending" })
		if !isRead || hasOldCopy {
			return true
		}
	}
	return false
}

// learnFromStep reads what an event says of the values that must not be shown.
func (v *values) learnFromStep(s *step, oldBags [2]json.RawMessage) {
	if s.Old != nil && s.Old.Custom && slices.ContainsFunc(oldBags[:], func(bag json.RawMessage) bool { return hasSecret(bag) }) {
		v.withSecrets[s.URN] = true
	}
	for _, state := range []*stepState{s.Old, s.New} {
		if state == nil {
			continue
		}
		for _, path := range state.HideDiffs {
			if v.hidden[s.URN] == nil {
				v.hidden[s.URN] = &evidence.PathSet{}
			}
			// The program and state may order a list differently.
			v.hidden[s.URN].Add(evidence.ParsePath(path).WithoutIndexes())
		}
	}
}

// learnOwnSecrets reads the plain text of a resource's secrets from its calls, old ones included.
func (a *Analysis) learnOwnSecrets(urn string) secrets.View {
	view := secrets.View{Marks: a.marksOf(urn), Schema: a.schemaOf(urn)}
	for _, entry := range a.tape.byURN[urn].entries {
		for _, message := range []grpclog.Object{entry.Fields(), entry.Answer()} {
			for _, member := range message {
				if bag := a.bags.Decode(member); bag != nil {
					view.Hide(new(evidence.Decoder).Decode(bag))
					a.values.known.learnHidden(structpb.NewStructValue(bag), nil, view)
				}
			}
		}
	}
	return view
}

// valuesOf returns nil unless both sides may be shown.
func (a *Analysis) valuesOf(line *report.Line, seen evidence.Sighting, view secrets.View) *report.Values {
	path := evidence.ParsePath(line.Path)
	events := a.values.masked[line.URN]
	if len(path) == 0 || events.inputs == nil || !view.Shows(path, seen.Program) || !view.Shows(path, seen.State) {
		return nil
	}
	isUnderHideDiffs := a.values.hidden[line.URN] != nil && a.values.hidden[line.URN].Touches(path)
	if isUnderHideDiffs || a.mayBeOutput(path, seen, events, view) {
		return nil
	}
	schema := view.Schema.At(path)
	program, showsProgram := a.textOf(seen.Program, path, schema, events.inputs)
	state, showsState := a.textOf(seen.State, path, schema, events.outputs)
	if !showsProgram || !showsState || seen.Program.IsNull() && seen.State.IsNull() {
		return nil
	}
	shown := &report.Values{ProgramValue: program, StateValue: state}
	for _, inner := range seen.Inside {
		shown.InnerPaths = append(shown.InnerPaths, inner.String())
	}
	return shown
}

// mayBeOutput reports whether the provider, and not the program, may have chosen the value at a path. It may copy a
// secret there that nothing marks and that no call shows elsewhere, as after the secret was changed in the cloud.
func (a *Analysis) mayBeOutput(path evidence.Path, seen evidence.Sighting, events masked, view secrets.View) bool {
	schema, mayBeFilledIn := view.Schema, view.Schema == nil
	for _, step := range path {
		isField := schema.Is().Type == evidence.ObjectType
		schema = schema.Child(step)
		if isField && schema == nil || !schema.Is().Settable() {
			return true
		}
		mayBeFilledIn = mayBeFilledIn || schema.Is().Computed
	}
	if !seen.Program.IsNull() {
		return false
	}
	isAnInput := slices.ContainsFunc(events.inputs, func(bag json.RawMessage) bool { return a.bags.Decode(bag).GetFields()[path.Top()] != nil })
	return view.Schema == nil && !isAnInput || mayBeFilledIn && view.Any()
}

// textOf looks for a value in events, at a path with any indexes. An unknown value has no text, and hides nothing.
func (a *Analysis) textOf(wanted *evidence.Value, path evidence.Path, schema *evidence.Schema, bags []json.RawMessage) (text json.RawMessage, mayShow bool) {
	switch {
	case wanted.IsNull():
		return json.RawMessage("null"), true
	case wanted.Kind() == evidence.Unknown:
		return nil, true
	}
	for _, bag := range bags {
		found := find(structpb.NewStructValue(a.bags.Decode(bag)), path, wanted)
		if found == nil {
			continue
		}
		if hasSignature(found) || a.values.known.within(found) || a.Seen.UnreadSecrets && hasString(found) {
			return nil, false
		}
		if wanted.ContainsUnknown() {
			return nil, true
		}
		var buffer bytes.Buffer
		encoder := json.NewEncoder(&buffer)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(inputsOnly(found, schema).AsInterface())
		return bytes.TrimSpace(buffer.Bytes()), err == nil
	}
	return nil, false
}

func find(in *structpb.Value, path evidence.Path, wanted *evidence.Value) *structpb.Value {
	switch {
	case in == nil:
	case len(path) == 0:
		const name = "value"
		decoded := new(evidence.Decoder).Decode(&structpb.Struct{Fields: map[string]*structpb.Value{name: in}})
		if evidence.Equal(decoded.Field(name), wanted, nil) {
			return in
		}
	case path[0].IsKey():
		return find(in.GetStructValue().GetFields()[path[0].Key], path[1:], wanted)
	default:
		elements := in.GetListValue().GetValues()
		// The path's own index is the likeliest.
		for i := range elements {
			if found := find(elements[(max(0, path[0].Index)+i)%len(elements)], path[1:], wanted); found != nil {
				return found
			}
		}
	}
	return nil
}

// hasSignature reports whether a value holds a secret, an asset or another of Pulumi's special objects.
func hasSignature(v *structpb.Value) bool {
	for key, field := range v.GetStructValue().GetFields() {
		if key == pulumi.SigKey || hasSignature(field) {
			return true
		}
	}
	return slices.ContainsFunc(v.GetListValue().GetValues(), hasSignature)
}

func hasString(v *structpb.Value) bool {
	_, isString := v.GetKind().(*structpb.Value_StringValue)
	return isString || len(v.GetStructValue().GetFields()) > 0 || slices.ContainsFunc(v.GetListValue().GetValues(), hasString)
}

// inputsOnly leaves out the bridge's own keys, and the fields of a block that are outputs.
func inputsOnly(v *structpb.Value, schema *evidence.Schema) *structpb.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StructValue:
		object := &structpb.Struct{Fields: map[string]*structpb.Value{}}
		for key, field := range kind.StructValue.GetFields() {
			if child := schema.Child(evidence.Key(key)); !evidence.IsReserved(key) && child.Is().Settable() {
				object.Fields[key] = inputsOnly(field, child)
			}
		}
		return structpb.NewStructValue(object)
	case *structpb.Value_ListValue:
		list := &structpb.ListValue{}
		for _, element := range kind.ListValue.GetValues() {
			list.Values = append(list.Values, inputsOnly(element, schema.Child(evidence.Index(0))))
		}
		return structpb.NewListValue(list)
	default:
		return v
	}
}
