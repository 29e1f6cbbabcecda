package driver

import (
	"encoding/json"
	"slices"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/record"
)

// valueFinder finds what --values may show. The calls have every secret in plain text, so they only say which values
// are meant. What is shown comes from the steps, whose secrets Pulumi masks.
type valueFinder struct {
	*views
	known knownSecrets
	// hasUnreadSecrets is set when state has a secret whose text no call shows. Any resource may have an unmarked copy.
	hasUnreadSecrets bool
	masked           map[string]*masked
}

// masked is what a resource's events have.
type masked struct {
	inputs, outputs []*structpb.Struct
	// hidden has its hideDiffs.
	hidden evidence.PathSet
}

// newValueFinder takes a test for the resources whose values will be asked for.
func newValueFinder(d *Driver, views *views, isWanted func(urn string) bool) *valueFinder {
	v := &valueFinder{views: views, masked: map[string]*masked{}}
	v.known.learnFromLog(d.Record)
	for _, resource := range d.Record.Resources() {
		if isWanted(resource.URN) || urns.IsProvider(resource.URN) || resource.HasSecret() {
			v.known.learnFromCalls(resource, views.of(resource.URN))
		}
		if hasUnreadSecret(resource) {
			v.hasUnreadSecrets = true
		}
	}
	return v
}

// hasUnreadSecret is true above all of a resource that a preview deletes: no provider is called about it.
func hasUnreadSecret(resource *record.Resource) bool {
	hadSecret := slices.ContainsFunc(resource.Steps, func(step *record.Step) bool {
		return !step.IsFromState && step.Old != nil && step.Old.Custom && step.Old.HasSecret()
	})
	isRead := len(resource.Calls)+len(resource.Declarations) > 0 && !resource.DeletesLeftover()
	return hadSecret && !isRead
}

// maskedOf has no inputs for a resource without events.
func (v *valueFinder) maskedOf(urn string) *masked {
	if v.masked[urn] != nil {
		return v.masked[urn]
	}
	m := &masked{}
	var inputs, outputs []record.Bag
	for _, step := range v.Record.Resource(urn).Steps {
		// State's own secrets are encrypted, but no copy of them is masked.
		if step.IsFromState {
			continue
		}
		for _, state := range step.States() {
			inputs, outputs = append(inputs, state.Inputs), append(outputs, state.Outputs)
			for _, path := range state.HideDiffs {
				// The program and state may order a list differently.
				m.hidden.Add(evidence.ParsePath(path.String()).WithoutIndexes())
			}
		}
	}
	m.inputs, m.outputs = decodeDistinct(inputs), decodeDistinct(outputs)
	v.masked[urn] = m
	return m
}

func decodeDistinct(bags []record.Bag) (decoded []*structpb.Struct) {
	slices.Sort(bags)
	for _, bag := range slices.Compact(bags) {
		decoded = append(decoded, bag.Struct())
	}
	return decoded
}

// of returns nil unless both sides may be shown. isSecret is set when the reason is that one of them may be secret.
func (v *valueFinder) of(f *finding.Finding) (values *report.Values, isSecret bool) {
	seen := f.Values
	// Settings are where credentials live, marked or not. The rest of a partial log may have more secrets.
	if v.isPartial || urns.IsProvider(f.URN) || len(f.Path) == 0 {
		return nil, false
	}
	events, view := v.maskedOf(f.URN), v.views.of(f.URN)
	if events.inputs == nil || (seen.Program.IsNull() && seen.State.IsNull()) {
		return nil, false
	}
	if !view.Shows(f.Path, seen.Program) || !view.Shows(f.Path, seen.State) {
		return nil, true
	}
	if events.hidden.Touches(f.Path) || mayBeOutput(f.Path, seen, events, view) {
		return nil, false
	}
	schema := view.Schema.At(f.Path)
	program, ofProgram := v.textOf(seen.Program, f.Path, schema, events.inputs)
	state, ofState := v.textOf(seen.State, f.Path, schema, events.outputs)
	if ofProgram != visible || ofState != visible {
		return nil, ofProgram == mayBeSecret || ofState == mayBeSecret
	}
	shown := &report.Values{ProgramValue: program, StateValue: state, IsDefault: seen.Program.IsDefault()}
	for _, inner := range seen.Inside {
		shown.InnerPaths = append(shown.InnerPaths, inner.String())
	}
	return shown, false
}

// visibility says whether a value may be shown.
type visibility uint8

const (
	visible visibility = iota
	mayBeSecret
	// unavailable is a value that no event has, or a file.
	unavailable
)

// mayBeOutput reports whether the provider, and not the program, may have chosen the value at a path. It may copy a
// secret there that nothing marks and that no call shows elsewhere, as after the secret was changed in the cloud.
func mayBeOutput(path evidence.Path, seen evidence.Sighting, events *masked, view secrets.View) bool {
	schema, mayBeFilledIn := view.Schema, view.Schema == nil
	for _, step := range path {
		isField := schema.Is().Type == evidence.ObjectType
		schema = schema.Child(step)
		isUnknownField := isField && schema == nil
		if isUnknownField || !schema.Is().Settable() {
			return true
		}
		mayBeFilledIn = mayBeFilledIn || schema.Is().Computed
	}
	if !seen.Program.IsNull() {
		return false
	}
	isAnInput := slices.ContainsFunc(events.inputs, func(bag *structpb.Struct) bool { return bag.GetFields()[path.Top()] != nil })
	if view.Schema == nil && !isAnInput {
		return true
	}
	return mayBeFilledIn && view.Any()
}

// textOf looks for a value in events, at a path with any indexes. An unknown value has no text, and hides nothing.
func (v *valueFinder) textOf(wanted *evidence.Value, path evidence.Path, schema *evidence.Schema, bags []*structpb.Struct) (json.RawMessage, visibility) {
	switch {
	case wanted.IsNull():
		return json.RawMessage("null"), visible
	case wanted.Kind() == evidence.Unknown:
		return nil, visible
	}
	for _, bag := range bags {
		found := find(structpb.NewStructValue(bag), path, wanted)
		if found == nil {
			continue
		}
		mayCopyUnread := v.hasUnreadSecrets && hasString(found)
		switch {
		case hasSignature(found):
			return nil, unavailable
		case mayCopyUnread || v.known.within(found):
			return nil, mayBeSecret
		case wanted.ContainsUnknown():
			return nil, visible
		default:
			return plaintext.JSON(inputsOnly(found, schema).AsInterface()), visible
		}
	}
	// Pulumi masks a secret that it finds in a string, so events then have another text.
	if wanted.Kind() == evidence.String && v.known.HasAny() {
		return nil, mayBeSecret
	}
	return nil, unavailable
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
