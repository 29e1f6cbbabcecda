package provider

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// readOperation tells the three uses of Read apart. An import has no state; a lookup passes its arguments as state.
func readOperation(request *pulumirpc.ReadRequest) note.Operation {
	state := request.GetProperties()
	switch {
	case state == nil:
		return note.OperationImport
	case len(state.GetFields()) == 0 && request.GetInputs() == nil:
		return note.OperationImport
	case len(state.GetFields()) == 0:
		return note.OperationRead
	case state.GetFields()[idName] == nil && proto.Equal(state, request.GetInputs()):
		return note.OperationRead
	default:
		return note.OperationRefresh
	}
}

func (e *Explainer) read(c *call, request *pulumirpc.ReadRequest, response *pulumirpc.ReadResponse) []*draft {
	e.memory.take(c.urn)
	c.operation, c.followsRead = readOperation(request), true
	before := c.decode(request.GetProperties())
	bytes := c.decoder.Bytes
	recorded := c.decode(request.GetInputs())
	bytes += c.decoder.Bytes
	if c.Err != nil {
		return whyCallFailed(c, recorded, before)
	}
	state := c.decode(response.GetProperties())
	stateBytes := c.decoder.Bytes
	inputs := c.decode(response.GetInputs())

	var findings []*draft
	kept := &readRecord{operation: c.operation, inputs: recorded, state: before, bytes: bytes}
	gone := response.GetId() == "" && state.Len() == 0
	switch {
	case gone && c.operation == note.OperationImport:
		return listOf(nothingImported(c))
	case gone && c.operation == note.OperationRefresh:
		return listOf(goneFromCloud())
	case c.decoder.TooLarge:
		// It may have drifted, unless the refresh changed nothing at all.
		isChanged := c.operation == note.OperationRefresh && !proto.Equal(request.GetProperties(), response.GetProperties())
		return listOf(tooLarge().on(nil, note.EffectNone).standingIf(!isChanged))
	case c.operation == note.OperationImport:
		// A lookup by ID alone makes the same call. Only an import goes on to Check, so its notes wait for that.
		kept.inputs = inputs
		kept.state = state
		kept.bytes = stateBytes + c.decoder.Bytes
	default:
		// An unbridged provider's state may equal its inputs, which makes its refresh look like a lookup.
		plainlyLookup := c.Schema != nil || before.Len() == 0 || state.Len() > before.Len()
		if c.operation == note.OperationRead && plainlyLookup {
			return nil
		}
		c.operation = note.OperationRefresh
		kept.operation = note.OperationRefresh
		findings = refreshed(c, before, state, recorded, inputs)
		if c.Plan == nil && schemaVersion(request.GetProperties()) != schemaVersion(response.GetProperties()) {
			admitMigration(findings)
		}
	}
	kept.result = evidence.Fingerprint(state, nil)
	for _, f := range findings {
		isLeftToDiff := f.Standing && f.mayBeDrift
		if c.wants(f) && !isLeftToDiff {
			kept.reported = append(kept.reported, f.Path)
		}
		isDrift := f.Is(finding.FromOutside) && !f.Standing
		if isDrift || f.mayBeDrift {
			kept.drifted = append(kept.drifted, f.Path.WithoutIndexes())
		}
	}
	e.memory.put(record{urn: c.urn, secrets: c.decoder.Secrets, read: kept})
	return findings
}

// refreshed reports every path that Read changed, in state and then in the recorded inputs. Its stages are named as
// in the Diff that follows, whose new inputs are the recorded ones and whose old inputs are those that Read returned.
func refreshed(c *call, before, after, recorded, inputs *evidence.Value) (findings []*draft) {
	r := lineage.Resource{Root: lineage.Stages{Checked: recorded, Unrefreshed: before, Stored: after, Prior: before}, Schema: c.Schema}
	changed := &evidence.PathSet{}
	if !evidence.Equal(before, after, c.Schema) {
		if plan := c.loadPlan(); plan != nil {
			r.Root.Prior = plan.Prior
		}
		r.Compare(lineage.Unrefreshed, lineage.Stored, func(n *lineage.Node) {
			if !n.StandsForAsset() {
				changed.Add(n.Path().WithoutIndexes())
				findings = append(findings, stateRead.judge(c, n))
			}
		})
	}
	admitOwnWord(findings)
	linkCopies(findings)
	if inputs == nil || !c.options.Standing {
		return findings
	}
	lineage.Differences(recorded, inputs, c.Schema, func(n *lineage.Node) {
		if !n.StandsForAsset() && !changed.Overlaps(n.Path().WithoutIndexes()) {
			findings = append(findings, inputRead.judge(c, n).with(note.EffectNone).standingIf(true))
		}
	})
	return findings
}

// overwritten says that Read replaced a recorded input although state is as it was.
func overwritten(cause note.Cause, with string) *draft {
	return found(cause, "Nothing changed in the cloud, but the refresh overwrote the recorded input with %s from state.", with)
}

// hasDrifted reports whether the Read before this Diff found the cloud changed at a path.
func hasDrifted(d *diff, n *lineage.Node) bool {
	return d.drifted != nil && n.JustRead() && d.drifted.Overlaps(n.Path().WithoutIndexes())
}
