package explain

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// readOperation tells the three uses of Read apart. An import has no state; a lookup passes its arguments as state.
func readOperation(request *pulumirpc.ReadRequest) Operation {
	state := request.GetProperties()
	switch {
	case state == nil:
		return OperationImport
	case len(state.GetFields()) == 0 && request.GetInputs() == nil:
		return OperationImport
	case len(state.GetFields()) == 0:
		return OperationRead
	case state.GetFields()[idName] == nil && proto.Equal(state, request.GetInputs()):
		return OperationRead
	default:
		return OperationRefresh
	}
}

func (e *Explainer) read(s *subject, request *pulumirpc.ReadRequest, response *pulumirpc.ReadResponse) []*finding {
	e.memory.take(s.urn)
	s.operation = readOperation(request)
	s.loadSchema()
	before := s.decode(request.GetProperties())
	bytes := s.decoder.Bytes
	recorded := s.decode(request.GetInputs())
	bytes += s.decoder.Bytes
	if s.call.Err != nil {
		return s.whyCallFailed(recorded, before)
	}
	state := s.decode(response.GetProperties())
	stateBytes := s.decoder.Bytes
	inputs := s.decode(response.GetInputs())

	var findings []*finding
	kept := &readRecord{operation: s.operation, inputs: recorded, state: before, bytes: bytes}
	gone := response.GetId() == "" && state.Len() == 0
	switch {
	case gone && s.operation == OperationImport:
		return listOf(s.nothingImported())
	case gone && s.operation == OperationRefresh:
		return listOf(goneFromCloud())
	case s.decoder.TooLarge:
		// It may have drifted, unless the refresh changed nothing at all.
		isChanged := s.operation == OperationRefresh && !proto.Equal(request.GetProperties(), response.GetProperties())
		return listOf(tooLarge().on(nil, EffectNone).standingIf(!isChanged))
	case s.operation == OperationImport:
		// A lookup by ID alone makes the same call. Only an import goes on to Check, so its notes wait for that.
		kept.inputs = inputs
		kept.state = state
		kept.bytes = stateBytes + s.decoder.Bytes
	default:
		// An unbridged provider's state may equal its inputs, which makes its refresh look like a lookup.
		plainlyLookup := s.schema != nil || before.Len() == 0 || state.Len() > before.Len()
		if s.operation == OperationRead && plainlyLookup {
			return nil
		}
		s.operation = OperationRefresh
		kept.operation = OperationRefresh
		findings = s.refreshed(before, state, recorded, inputs)
		if s.recorder.Plan == nil && schemaVersion(request.GetProperties()) != schemaVersion(response.GetProperties()) {
			admitMigration(findings)
		}
	}
	kept.result = evidence.Fingerprint(state, nil)
	for _, f := range findings {
		if s.wants(f) && (!f.standing || !f.mayBeDrift) {
			kept.reported = append(kept.reported, f.path)
		}
		if f.cause.has(fromOutside) && !f.standing || f.mayBeDrift {
			kept.drifted = append(kept.drifted, f.path.WithoutIndexes())
		}
	}
	e.memory.put(record{urn: s.urn, secrets: s.decoder.Secrets, read: kept})
	return findings
}

// refreshed reports every path that Read changed, in state and then in the recorded inputs. Its stages are named as
// in the Diff that follows, whose new inputs are the recorded ones and whose old inputs are those that Read returned.
func (s *subject) refreshed(before, after, recorded, inputs *evidence.Value) (findings []*finding) {
	r := lineage.Resource{Root: lineage.Stages{Checked: recorded, Unrefreshed: before, Stored: after, Prior: before}, Schema: s.schema}
	changed := &evidence.PathSet{}
	if !evidence.Equal(before, after, s.schema) {
		if plan := s.loadPlan(); plan != nil {
			r.Root.Prior = plan.Prior
		}
		r.Compare(lineage.Unrefreshed, lineage.Stored, func(n *lineage.Node) {
			if !n.StandsForAsset() {
				changed.Add(n.Path().WithoutIndexes())
				findings = append(findings, s.judge(stateRead, n))
			}
		})
	}
	admitOwnWord(findings)
	linkCopies(findings)
	if inputs == nil || !s.standing {
		return findings
	}
	lineage.Differences(recorded, inputs, s.schema, func(n *lineage.Node) {
		if !n.StandsForAsset() && !changed.Overlaps(n.Path().WithoutIndexes()) {
			findings = append(findings, s.judge(inputRead, n).with(EffectNone).standingIf(true))
		}
	})
	return findings
}

// overwritten says that Read replaced a recorded input although state is as it was.
func overwritten(cause Cause, with string) *finding {
	return found(cause, "The cloud has not changed, but the refresh overwrote the recorded input with what state holds: "+with+".")
}

// hasDrifted reports whether the Read before this Diff found the cloud changed at a path.
func (s *subject) hasDrifted(n *lineage.Node) bool {
	return s.drifted != nil && n.JustRead() && s.drifted.Overlaps(n.Path().WithoutIndexes())
}
