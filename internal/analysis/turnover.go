package analysis

import (
	"encoding/json"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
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
	urn, id, provider string
	run               *run
	// isComponent is set for a component or a provider that goes, which has nothing of its own in the cloud.
	isComponent bool
	inputs      json.RawMessage
	// isPlanned is set when only a preview has it, and byStep when an event has.
	isPlanned, byStep bool
	// likeness has a hash for each input that the program chose, and unknown names those that are not known yet.
	likeness map[string]uint64
	unknown  []string
	// chosen has the strings among the likeness, and supplied those of the defaults and automatic names.
	chosen, supplied []string
}

func (a *Analysis) readCreate(urn string, entry *grpclog.Entry) {
	r := a.resource(urn)
	r.created, r.createdID = true, entry.Answer().Text("id")
	if a.turnover.deleted[urn] != nil {
		delete(a.turnover.deleted, urn)
		r.deleted = false
	} else if r.answer == "" && a.turnover.bytes < turnoverBytes {
		a.turnover.created[urn] = &passing{urn: urn, run: a.runs.of(urn, entry.Number), inputs: entry.Fields()["properties"], isPlanned: string(entry.Fields()["preview"]) == "true"}
		a.turnover.bytes += entry.Bytes()
	}
}

func (a *Analysis) readDelete(urn string, entry *grpclog.Entry) {
	r, during := a.resource(urn), a.runs.last(urns.StackOf(urn))
	// A replacement may fail between its delete and its create.
	isReplaced := r.isReplacedByAnswer() || r.created && r.createdID != entry.Fields().Text("id") || during.replacesByDeleting(urn)
	if isReplaced || len(entry.Errors) > 0 {
		return
	}
	delete(a.turnover.created, urn)
	// No update removes what its program declares, so a destroy has begun.
	if during == nil || during.hasProgram && (!during.deploys || during.passages[urn] != nil) {
		during = a.beginRun(urns.StackOf(urn))
	}
	during.deploys = true
	r.deleted = true
	a.turnover.deleted[urn] = &passing{urn: urn, id: entry.Fields().Text("id"), run: during, inputs: entry.Fields()["oldInputs"]}
	a.directory.Learn(urn, "")
}

// replacesByDeleting reports whether a Delete is part of a replacement in this update, which may be nil. The engine
// sends no Diff for a replacement that it chooses itself, and the new resource may get the old one's ID. But it has
// checked the resource, which a destroy never does.
func (r *run) replacesByDeleting(urn string) bool {
	isUnderWay := r != nil && r.hasProgram && r.deploys && !r.isFollowed
	return isUnderWay && r.passages[urn] != nil && r.passages[urn].checks > 0
}

// isImplicit is true of the resources that no program declares.
func isImplicit(urn string) bool { return urns.IsStack(urn) || urns.IsProvider(urn) && isDefault(urn) }

// readTurnover takes a step's word over the calls', which a preview does not make for a delete.
func (a *Analysis) readTurnover(during *run, s *step, oldInputs, newInputs json.RawMessage, isPreview bool) {
	changes := s.Op == "create" || s.Op == "update" || s.replaces()
	if changes && isPreview && s.New != nil && s.New.Custom {
		a.unknownOutputs[s.URN] = true
	}
	switch {
	case isImplicit(s.URN):
	case s.Op == "create" && s.New != nil:
		a.turnover.created[s.URN] = &passing{urn: s.URN, run: during, provider: providerURN(s.New.Provider), inputs: newInputs, isPlanned: isPreview}
		if s.New.Custom {
			a.directory.Learn(s.URN, s.New.Parent)
		}
	case s.Op == "delete" && s.Old != nil:
		a.resource(s.URN).step = s
		delete(a.turnover.created, s.URN)
		a.turnover.deleted[s.URN] = &passing{
			urn: s.URN, id: s.Old.ID, run: during, provider: providerURN(s.Old.Provider), inputs: oldInputs, isComponent: !s.Old.Custom || urns.IsProvider(s.URN), byStep: true,
		}
		a.directory.Learn(s.URN, s.Old.Parent)
	case s.Op == "delete-replaced":
		if p := a.turnover.deleted[s.URN]; p != nil && !p.byStep {
			delete(a.turnover.deleted, s.URN)
		}
		r := a.resource(s.URN)
		a.turnover.outdated[s.URN] = s.Old != nil && s.Old.Custom && !urns.IsProvider(s.URN)
		r.deletedFirst = r.step == nil || !r.step.replaces()
	case s.replaces():
		delete(a.turnover.created, s.URN)
	}
}

// inputsOf returns those that a resource is created with, or nil.
func (t *turnover) inputsOf(urn string) json.RawMessage {
	if p := t.created[urn]; p != nil {
		return p.inputs
	}
	return nil
}

func (a *Analysis) isRetained(urn string) bool {
	s := a.resource(urn).step
	return s != nil && s.Old.RetainOnDelete
}

// fateOf says what Pulumi does to a resource that it deletes.
func (a *Analysis) fateOf(urn, name string) string {
	if p := a.turnover.deleted[urn]; a.isRetained(urn) || p != nil && p.isComponent {
		return "drops " + name + " from state"
	}
	return "deletes " + name + " with what it holds"
}
