package explain

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

// subject is one resource in one call, with what the rules may need beyond a path's lineage.
type subject struct {
	urn       string
	call      Call
	operation Operation
	level     Evidence
	standing  bool
	recorder  *evidence.Recorder
	schema    *evidence.Schema
	decoder   evidence.Decoder
	decoded   []*evidence.Value
	documents evidence.Documents
	// lab is nil unless the provider can be asked about this call.
	lab *laboratory

	providerConfig *evidence.Value
	instances      *instances
	// oldFiles is the old inputs as Check got them, with the paths of their assets. It may be nil.
	oldFiles *evidence.Value
	// ignoreEntries is a Diff's ignoreChanges as written, and meantIgnores the same spelled loosely, once it is needed.
	ignoreEntries []string
	meantIgnores  *evidence.PathSet
	// drifted holds the paths, without indexes, at which the Read before a Diff found the cloud changed, or may have.
	drifted *evidence.PathSet
	// refreshedEarlier is set when the history shows a refresh between the last up and this run.
	refreshedEarlier bool
	// toSettle is what the Diff before a Create or Update explained.
	toSettle settlement
	// rejection is the text of the Check failure that is being judged. It may hold any value.
	rejection string
}

func (s *subject) decode(bag *structpb.Struct) *evidence.Value {
	s.decoded = append(s.decoded, s.decoder.Decode(bag))
	return s.decoded[len(s.decoded)-1]
}

func (s *subject) loadSchema() {
	if s.schema == nil && s.recorder.Schema != nil {
		s.schema = s.recorder.Schema(urns.Type(s.urn))
		if s.schema != nil {
			s.level = EvidenceSchema
		}
	}
}

func (s *subject) loadPlan() *evidence.Plan {
	if s.schema == nil || s.recorder.Plan == nil {
		return nil
	}
	plan := s.recorder.Plan(s.schema)
	if plan != nil {
		s.level = EvidencePlan
	} else if s.recorder.Degraded != nil {
		s.recorder.Degraded()
	}
	return plan
}

func (s *subject) wants(f *finding) bool { return s.standing || !f.standing }
