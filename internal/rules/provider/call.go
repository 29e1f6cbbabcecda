package provider

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
)

// call is a [Case] while it is explained. It has what every kind of call needs. [diff], [importCheck] and [write] add to it.
type call struct {
	Case
	urn       string
	options   Options
	operation note.Operation
	// followsRead is set for a Read, and for a call about what a Read in this run returned.
	followsRead bool
	// level is the highest level of evidence that has been used.
	level note.Evidence

	decoder evidence.Decoder
	// decoded has every version of the resource that the call has, for finding the keys of its secrets.
	decoded   []*evidence.Value
	documents evidence.Documents

	providerConfig *evidence.Value
	instances      *instances
}

func (e *Explainer) newCall(given Case) *call {
	c := &call{
		Case: given, urn: urns.Of(given.Request), options: e.Options, level: note.EvidenceWire,
		documents: e.allowance.ForCall(), providerConfig: e.config.Load(), instances: &e.instances,
	}
	if c.Schema != nil {
		c.level = note.EvidenceSchema
	}
	return c
}

func (c *call) decode(bag *structpb.Struct) *evidence.Value {
	value := c.decoder.Decode(bag)
	c.decoded = append(c.decoded, value)
	return value
}

// loadPlan returns nil if the plan was not seen.
func (c *call) loadPlan() *evidence.Plan {
	if c.Schema == nil || c.Plan == nil {
		return nil
	}
	plan := c.Plan(c.Schema)
	if plan != nil {
		c.level = note.EvidencePlan
	}
	return plan
}

func (c *call) wants(f *draft) bool { return c.options.Standing || !f.Standing }
