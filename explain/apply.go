package explain

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
)

// write is a Create or an Update.
type write struct {
	id                    string
	inputs, olds, outputs *structpb.Struct
	preview               bool
}

// toSettle lists the roots that the coming Create or Update is expected to put right.
func toSettle(findings []*finding) *diffRecord {
	settle := &diffRecord{}
	for _, f := range findings {
		switch {
		case !f.changes() || f.root != nil || len(f.path) == 0:
		case f.recurs == RecursNo || f.ambiguous || f.cause.has(isEdit):
			settle.edits = append(settle.edits, f.path)
			if f.at != nil && mustChangeState(f.at) {
				settle.stored = append(settle.stored, storedAt(f.at, f.at.Stored))
			}
		default:
			settle.faults = append(settle.faults, f.path)
			if f.at != nil {
				settle.stored = append(settle.stored, storedAt(f.at, f.at.Stored))
			}
		}
	}
	return settle
}

// mustChangeState reports whether a bridged provider, of which no plan is seen, has itself said that an edit differs from state.
func mustChangeState(n *lineage.Node) bool {
	return !n.Of().HasPlan() && n.Schema != nil && n.Stored.IsScalar() && n.Checked.IsScalar() && n.Step.IsKey() && !n.Agrees() && !n.OnlyEnclosed()
}

// settlement is a [diffRecord] for looking paths up in, with each index into a set as AnyIndex.
type settlement struct {
	edits, faults evidence.PathSet
	stored        map[storedValue]bool
}

// storedValue stands for a value at a path, whatever its indexes.
type storedValue struct{ place, value uint64 }

func storedAt(n *lineage.Node, v *evidence.Value) storedValue {
	return storedValue{n.Place(), evidence.Fingerprint(v, n.Schema)}
}

// apply compares what a Create or Update stored with what it planned. Terraform does this, and the bridge does not.
func (e *Explainer) apply(s *subject, call write) (findings []*finding) {
	past := e.memory.take(s.urn)
	s.decoder.Secrets = past.secrets
	if s.call.Err != nil {
		return s.whyCallFailed(s.decode(call.inputs), s.decode(call.olds))
	}
	if nothingToSettle := past.diffed == nil && !s.standing; call.preview || nothingToSettle {
		return nil
	}
	s.loadSchema()
	findings = listOf(s.changedID(call))
	r := lineage.Resource{Root: lineage.Stages{Checked: s.decode(call.inputs), Applied: s.decode(call.outputs)}, Schema: s.schema}
	if s.decoder.TooLarge {
		return findings
	}
	if past.diffed != nil {
		for _, path := range past.diffed.edits {
			s.toSettle.edits.Add(s.schema.WithoutSetIndexes(path))
		}
		for _, path := range past.diffed.faults {
			s.toSettle.faults.Add(s.schema.WithoutSetIndexes(path))
		}
		s.toSettle.stored = map[storedValue]bool{}
		for _, stored := range past.diffed.stored {
			s.toSettle.stored[stored] = true
		}
	}
	r.Complete(s.loadPlan())
	r.Compare(r.Promised(), lineage.Applied, func(n *lineage.Node) { findings = append(findings, listOf(s.judge(applied, n))...) })
	return findings
}
