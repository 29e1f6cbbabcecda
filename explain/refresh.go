package explain

import (
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// readOperation tells the three uses of Read apart. An import has no state; a lookup passes its arguments as state.
func readOperation(request *pulumirpc.ReadRequest) Operation {
	switch state := request.GetProperties(); {
	case state == nil:
		return OperationImport
	case len(state.GetFields()) == 0 && request.GetInputs() == nil:
		return OperationImport
	case len(state.GetFields()) == 0:
		return OperationRead
	case state.GetFields()["id"] == nil && proto.Equal(state, request.GetInputs()):
		return OperationRead
	default:
		return OperationRefresh
	}
}

func (e *Explainer) read(s *subject, request *pulumirpc.ReadRequest, response *pulumirpc.ReadResponse, err error) []*finding {
	e.memory.take(s.urn)
	s.operation = readOperation(request)
	s.loadSchema()
	before := s.decode(request.GetProperties())
	bytes := s.decoder.Bytes
	recorded := s.decode(request.GetInputs())
	bytes += s.decoder.Bytes
	if err != nil {
		return listOf(s.conversionFailure(err, recorded, before))
	}
	state := s.decode(response.GetProperties())
	stateBytes := s.decoder.Bytes
	inputs := s.decode(response.GetInputs())

	var findings []*finding
	kept := &readRecord{operation: s.operation, inputs: recorded, state: before, bytes: bytes}
	switch gone := response.GetId() == "" && state.Len() == 0; {
	case gone && s.operation == OperationImport:
		return listOf(nothingImported())
	case gone && s.operation == OperationRefresh:
		return listOf(found(Drift, "The resource no longer exists in the cloud, so the refresh removes it from state.").recurring(RecursNo))
	case s.decoder.TooLarge:
		return listOf(tooLarge().on(nil, EffectNone).standingIf(true))
	case s.operation == OperationImport:
		kept.inputs, kept.state, kept.bytes = inputs, state, stateBytes+s.decoder.Bytes
		if s.schema.Is().Origin == evidence.SDKv2 {
			findings = s.droppedOnImport(state, inputs, nil)
		}
	default:
		// An unbridged provider's state may equal its inputs, which makes its refresh look like a lookup.
		if s.operation == OperationRead && (s.schema != nil || before.Len() == 0 || state.Len() > before.Len()) {
			return nil
		}
		s.operation, kept.operation = OperationRefresh, OperationRefresh
		findings = s.refreshed(before, state, recorded, inputs)
	}
	kept.result = evidence.Fingerprint(state, nil)
	for _, f := range findings {
		if s.wants(f) {
			kept.reported = append(kept.reported, f.path)
		}
	}
	e.memory.put(record{urn: s.urn, secrets: s.decoder.Secrets, read: kept})
	return findings
}

// refreshed reports every path that Read changed, in state and then in the recorded inputs.
func (s *subject) refreshed(before, after, recorded, inputs *evidence.Value) []*finding {
	var findings []*finding
	var plan *evidence.Plan
	changed := &evidence.PathSet{}
	for _, difference := range evidence.Differences(before, after, s.schema) {
		if standsForAsset(difference) {
			continue
		}
		if len(findings) == 0 {
			plan = s.loadPlan()
		}
		changed.Add(difference.Path.WithoutIndexes())
		findings = append(findings, s.whyRead(difference, plan, recorded))
	}
	if inputs == nil || !s.standing {
		return findings
	}
	for _, difference := range evidence.Differences(recorded, inputs, s.schema) {
		if !standsForAsset(difference) && !changed.Overlaps(difference.Path.WithoutIndexes()) {
			findings = append(findings, s.overwrittenInput(difference).on(difference.Path, EffectNone).standingIf(true))
		}
	}
	return findings
}

// standsForAsset reports whether one side is an asset and the other the file name or hash made from it.
func standsForAsset(difference evidence.Difference) bool {
	return (difference.A.Kind() == evidence.Asset) != (difference.B.Kind() == evidence.Asset)
}

func (s *subject) whyRead(difference evidence.Difference, plan *evidence.Plan, recorded *evidence.Value) *finding {
	path, before, after := difference.Path, difference.A, difference.B
	traits := difference.Schema.Is()
	output := s.isOutput(path)
	// Only the live schema shows that nothing will forgive a new spelling, so that it becomes a diff.
	forgiven := !traits.Live() || traits.Suppressor || traits.StateFunc || recorded.Field(path.Top()).IsNull()
	_, inSet := s.schema.OutermostSet(path)
	respelling := s.documents.Respelling(before, after)
	if difference.Reordered {
		respelling = evidence.Order
	}
	switch {
	case before.IsZero() && after.IsZero():
		f := found(NullVsEmpty, "State had "+emptiness(before)+" and the refresh read "+emptiness(after)+". That is not a change in the cloud.")
		return f.on(path, EffectNone).recurring(RecursNo).standingIf(true)
	case plan != nil && !inSet && !difference.Reordered && evidence.Same(plan.Prior.At(path), after, difference.Schema):
		f := found(StateUpgraded, "The provider's migration of the stored state changed this. That is not a change in the cloud.")
		return f.on(path, EffectUpdate).recurring(RecursNo).standingIf(output || before.IsNull())
	case respelling != "":
		f := found(StateNormalized, "The refresh read "+respellings[respelling]+". That is not a change in the cloud.")
		return f.on(path, EffectUpdate).refined(respelling).standingIf(output || forgiven)
	}
	f := found(Drift, "The refresh read another value from the cloud than state had.")
	switch {
	case after.IsEmpty():
		f.message = "State had a value here, and the refresh read none from the cloud."
	case before.IsEmpty():
		f.message = "State had no value here, and the refresh read one from the cloud."
	case s.documents.Compare(before, after) == evidence.SecondAdds:
		f.also("The cloud's document only adds to the stored one.")
	}
	switch {
	case output:
		f.also("No program can set it.")
	case recorded.At(path).IsNull() && !inSet || recorded.At(path).IsDefault():
		f.also("Your program does not set it.").fix = "To control it, set it in your program."
	default:
		f.fix = "Run `pulumi up` to put your program's value back, or change your program to keep the cloud's."
	}
	return f.on(path, EffectUpdate).standingIf(output)
}

// isOutput reports whether the schema says that no program can set the path.
func (s *subject) isOutput(path evidence.Path) bool {
	schema := s.schema
	for _, step := range path {
		child := schema.Child(step)
		if child == nil && schema.Is().Type == evidence.ObjectType || !child.Is().Settable() {
			return true
		}
		schema = child
	}
	return false
}

// overwrittenInput explains a recorded input that Read replaced although state is as it was.
func (s *subject) overwrittenInput(difference evidence.Difference) *finding {
	const overwrote = "The cloud has not changed, but the refresh overwrote the recorded input with what state holds: "
	switch respelling := s.documents.Respelling(difference.A, difference.B); {
	case difference.Reordered:
		return found(StateNormalized, overwrote+respellings[evidence.Order]+".").refined(evidence.Order)
	case respelling != "":
		return found(StateNormalized, overwrote+respellings[respelling]+".").refined(respelling)
	case difference.A.IsEmpty() && difference.B.IsEmpty():
		return found(NullVsEmpty, overwrote+difference.B.Shape()+".")
	case difference.B.IsEmpty():
		return found(StateOmitted, overwrote+"nothing.")
	default:
		return found(StateDiffers, overwrote+"another value.")
	}
}

// afterRefresh keeps, of the Diff that follows a Read, the changes that the Read has not reported. That
// Diff compares the fresh state with the recorded inputs, and the engine draws its answer backwards.
func (d *diff) afterRefresh(read *readRecord) []*finding {
	reported := &evidence.PathSet{}
	for _, path := range read.reported {
		reported.Add(path.WithoutIndexes())
	}
	isReported := func(f *finding) bool { return f != nil && reported.Overlaps(f.path.WithoutIndexes()) }
	findings := slices.DeleteFunc(d.changed(), func(f *finding) bool {
		return isReported(f) || !d.answer.all.Overlaps(f.path) && len(read.reported) > 0
	})
	for _, f := range findings {
		f.effect, f.standing = EffectUpdate, f.standing || isReported(f.root)
		if f.root == nil {
			f.also("A refresh shows this the other way round, as a change from your inputs to state.")
		}
	}
	return findings
}
