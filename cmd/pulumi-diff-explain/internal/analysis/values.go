package analysis

import (
	"bytes"
	"encoding/json"
	"slices"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/secrets"
	"github.com/diffexplain/diffexplain/internal/urns"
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
	for urn, lines := range byURN {
		for _, line := range lines {
			seen, wasSeen := a.values.sightings[line]
			// Settings are where credentials live, marked or not.
			if own := a.tape.byURN[urn]; wasSeen && seen.path == line.Path && own != nil && !own.broken && !urns.IsProvider(urn) && !a.values.partial {
				line.Values = a.valuesOf(line, seen.Sighting, views[urn])
			}
			if a.Seen.Events > 0 {
				line.Message = evidence.WithoutAsides(line.Message, evidence.ValuesWouldTell)
			}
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
	path, events := evidence.ParsePath(line.Path), a.values.masked[line.URN]
	if len(path) == 0 || events.inputs == nil || !view.Shows(path, seen.Program) || !view.Shows(path, seen.State) {
		return nil
	}
	program, showsProgram := a.textOf(seen.Program, path, events.inputs)
	state, showsState := a.textOf(seen.State, path, events.outputs)
	if !showsProgram || !showsState || seen.Program.IsNull() && seen.State.IsNull() {
		return nil
	}
	shown := &report.Values{ProgramValue: program, StateValue: state}
	for _, inner := range seen.Inside {
		shown.InnerPaths = append(shown.InnerPaths, inner.String())
	}
	return shown
}

// textOf looks for a value in events, at a path with any indexes. An unknown value has no text, and hides nothing.
func (a *Analysis) textOf(wanted *evidence.Value, path evidence.Path, bags []json.RawMessage) (text json.RawMessage, mayShow bool) {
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
		if hasSignature(found) || a.values.known.within(found) {
			return nil, false
		}
		if wanted.ContainsUnknown() {
			return nil, true
		}
		var buffer bytes.Buffer
		encoder := json.NewEncoder(&buffer)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(withoutReserved(found).AsInterface())
		return bytes.TrimSpace(buffer.Bytes()), err == nil
	}
	return nil, false
}

func find(in *structpb.Value, path evidence.Path, wanted *evidence.Value) *structpb.Value {
	switch {
	case in == nil:
	case len(path) == 0:
		const name = "value"
		if decoded := new(evidence.Decoder).Decode(&structpb.Struct{Fields: map[string]*structpb.Value{name: in}}); evidence.Equal(decoded.Field(name), wanted, nil) {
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

func withoutReserved(v *structpb.Value) *structpb.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StructValue:
		object := &structpb.Struct{Fields: map[string]*structpb.Value{}}
		for key, field := range kind.StructValue.GetFields() {
			if !evidence.IsReserved(key) {
				object.Fields[key] = withoutReserved(field)
			}
		}
		return structpb.NewStructValue(object)
	case *structpb.Value_ListValue:
		list := &structpb.ListValue{}
		for _, element := range kind.ListValue.GetValues() {
			list.Values = append(list.Values, withoutReserved(element))
		}
		return structpb.NewListValue(list)
	default:
		return v
	}
}
