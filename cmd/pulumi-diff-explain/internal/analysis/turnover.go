package analysis

import (
	"encoding/json"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// turnoverBytes bounds the inputs that are kept of the calls to create. Events, if there are any, make up for the rest.
const turnoverBytes = 64 << 20

// turnover is the resources that a run creates and deletes, other than to replace them.
type turnover struct {
	created, deleted map[string]*passing
	// outdated holds those of which an old copy is deleted.
	outdated map[string]bool
	bytes    int
}

// passing is a resource that comes or goes.
type passing struct {
	urn, provider string
	inputs        json.RawMessage
	// isPlanned is set when only a preview has it, and byStep when an event has.
	isPlanned, byStep bool
	// likeness has a hash for each input that the program chose, and unknown names those that are not known yet.
	likeness map[string]uint64
	unknown  []string
}

func (a *Analysis) readCreate(urn string, entry *grpclog.Entry) {
	r := a.resource(urn)
	if r.created, r.createdID = true, entry.Answer().Text("id"); a.turnover.deleted[urn] != nil {
		delete(a.turnover.deleted, urn)
		r.deleted = false
	} else if r.answer == nil && a.turnover.bytes < turnoverBytes {
		a.turnover.created[urn] = &passing{urn: urn, inputs: entry.Fields()["properties"], isPlanned: string(entry.Fields()["preview"]) == "true"}
		a.turnover.bytes += entry.Bytes()
	}
}

func (a *Analysis) readDelete(urn string, entry *grpclog.Entry) {
	r := a.resource(urn)
	// A replacement may fail between its delete and its create.
	if isReplaced := r.isReplacedByAnswer() || r.created && r.createdID != entry.Fields().Text("id"); !isReplaced && len(entry.Errors) == 0 {
		delete(a.turnover.created, urn)
		r.deleted, a.turnover.deleted[urn] = true, &passing{urn: urn, inputs: entry.Fields()["oldInputs"]}
		a.directory.Learn(urn, "")
	}
}

// readTurnover takes a step's word over the calls', which a preview does not make for a delete.
func (a *Analysis) readTurnover(s *step, oldInputs, newInputs json.RawMessage, isPreview bool) {
	if changes := s.Op == "create" || s.Op == "update" || s.replaces(); changes && isPreview && s.New != nil && s.New.Custom {
		a.unknownOutputs[s.URN] = true
	}
	switch {
	case urns.IsProvider(s.URN):
	case s.Op == "create" && s.New != nil && s.New.Custom:
		a.turnover.created[s.URN] = &passing{urn: s.URN, provider: providerURN(s.New.Provider), inputs: newInputs, isPlanned: isPreview}
		a.directory.Learn(s.URN, s.New.Parent)
	case s.Op == "delete" && s.Old != nil && s.Old.Custom:
		a.resource(s.URN).step = s
		a.turnover.deleted[s.URN] = &passing{urn: s.URN, provider: providerURN(s.Old.Provider), inputs: oldInputs, byStep: true}
		a.directory.Learn(s.URN, s.Old.Parent)
	case s.Op == "delete-replaced":
		if p := a.turnover.deleted[s.URN]; p != nil && !p.byStep {
			delete(a.turnover.deleted, s.URN)
		}
		r := a.resource(s.URN)
		a.turnover.outdated[s.URN] = s.Old != nil && s.Old.Custom
		r.deletedFirst = r.step == nil || !r.step.replaces()
	case s.replaces():
		delete(a.turnover.created, s.URN)
	}
}

func (a *Analysis) isRetained(urn string) bool {
	s := a.resource(urn).step
	return s != nil && s.Old.RetainOnDelete
}

// fateOf says what Pulumi does to a resource that it deletes.
func (a *Analysis) fateOf(urn, name string) string {
	if a.isRetained(urn) {
		return "drops " + name + " from state"
	}
	return "deletes " + name + " with what it holds"
}
