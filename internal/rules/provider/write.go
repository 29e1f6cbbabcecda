package provider

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// write is a Create or an Update while it is explained.
type write struct {
	*call
	id                    string
	inputs, olds, outputs *structpb.Struct
	preview               bool
	// toSettle is what the Diff before it explained.
	toSettle settlement
}

func newCreate(c *call, request *pulumirpc.CreateRequest) *write {
	c.operation = note.OperationCreate
	outputs := responseAs[*pulumirpc.CreateResponse](c).GetProperties()
	return &write{call: c, inputs: request.GetProperties(), outputs: outputs, preview: request.GetPreview()}
}

func newUpdate(c *call, request *pulumirpc.UpdateRequest) *write {
	c.operation = note.OperationUpdate
	outputs := responseAs[*pulumirpc.UpdateResponse](c).GetProperties()
	return &write{call: c, id: request.GetId(), inputs: request.GetNews(), olds: request.GetOlds(), outputs: outputs, preview: request.GetPreview()}
}

// toSettle lists the roots that the coming Create or Update is expected to put right.
func toSettle(findings []*draft) *diffRecord {
	settle := &diffRecord{}
	for _, f := range findings {
		if !f.Changes() || f.root != nil || len(f.Path) == 0 {
			continue
		}
		isEdit := f.Recurs == note.RecursNo || f.ambiguous || f.Is(finding.IsEdit)
		if isEdit {
			settle.edits = append(settle.edits, f.Path)
		} else {
			settle.faults = append(settle.faults, f.Path)
		}
		if f.at == nil {
			continue
		}
		if !isEdit || mustChangeState(f.at) {
			settle.stored = append(settle.stored, storedAt(f.at, f.at.Stored))
		}
	}
	return settle
}

// mustChangeState reports whether a bridged provider has itself said that an edit differs from state.
func mustChangeState(n *lineage.Node) bool {
	return n.Schema != nil && n.Stored.IsScalar() && n.Checked.IsScalar() && n.Step.IsKey() && !n.Agrees() && !n.OnlyEnclosed()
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

// write compares what a Create or Update stored with what it planned. Terraform does this, and the bridge does not.
func (e *Explainer) write(w *write) (findings []*draft) {
	past := e.memory.take(w.urn)
	w.decoder.Secrets = past.secrets
	if w.Err != nil {
		return whyCallFailed(w.call, w.decode(w.inputs), w.decode(w.olds))
	}
	nothingToSettle := past.diffed == nil && !w.options.Standing
	if w.preview || nothingToSettle {
		return nil
	}
	findings = listOf(changedID(w))
	r := lineage.Resource{Root: lineage.Stages{Checked: w.decode(w.inputs), Applied: w.decode(w.outputs)}, Schema: w.Schema}
	if w.decoder.TooLarge {
		return findings
	}
	if past.diffed != nil {
		w.toSettle = settlementOf(past.diffed, w.Schema)
	}
	r.Complete(w.loadPlan())
	r.Compare(r.Promised(), lineage.Applied, func(n *lineage.Node) { findings = append(findings, listOf(applied.judge(w, n))...) })
	return findings
}

func settlementOf(diffed *diffRecord, schema *evidence.Schema) settlement {
	s := settlement{stored: map[storedValue]bool{}}
	for _, path := range diffed.edits {
		s.edits.Add(schema.WithoutSetIndexes(path))
	}
	for _, path := range diffed.faults {
		s.faults.Add(schema.WithoutSetIndexes(path))
	}
	for _, stored := range diffed.stored {
		s.stored[stored] = true
	}
	return s
}

func (e *Explainer) delete(c *call) {
	c.operation = note.OperationDelete
	// A replacement may delete first, and its Create has yet to settle the diff.
	if past := e.memory.take(c.urn); past.diffed != nil {
		e.memory.put(past)
	}
}
