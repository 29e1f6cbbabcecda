package explain

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// applied is a Create or an Update.
type applied struct {
	inputs, olds, outputs *structpb.Struct
	preview               bool
}

// apply compares what a Create or Update stored with what it planned. Terraform does this, and the bridge does not.
func (e *Explainer) apply(s *subject, call applied, err error) []*finding {
	past := e.memory.take(s.urn)
	s.decoder.Secrets = past.secrets
	if err != nil {
		s.loadSchema()
		return listOf(s.conversionFailure(err, s.decode(call.inputs), s.decode(call.olds)))
	}
	if call.preview || past.diffed == nil && !s.standing {
		return nil
	}
	s.loadSchema()
	expected, stored := s.decode(call.inputs), s.decode(call.outputs)
	if s.decoder.TooLarge {
		return nil
	}
	plan := s.loadPlan()
	if plan != nil {
		expected = plan.Planned
	}
	var edits, faults *evidence.PathSet
	if past.diffed != nil {
		edits, faults = s.withoutSetIndexes(past.diffed.edits), s.withoutSetIndexes(past.diffed.faults)
	}
	var findings []*finding
	for _, difference := range evidence.Differences(expected, stored, s.schema) {
		path, traits := s.schema.WithoutSetIndexes(difference.Path), difference.Schema.Is()
		// Without a plan only the inputs are known, so only a path already seen to be at fault says anything.
		if !breaksPlan(difference) || plan == nil && (!faults.Overlaps(path) || difference.A.IsNull() && !faults.Has(path)) {
			continue
		}
		f := found(ApplyInconsistent, "The provider planned "+difference.A.Shape()+" here and stored "+s.contrast(difference)+".").
			on(difference.Path, EffectNone).inferredIf(plan == nil).
			withFix("Run a preview, whose note on this property says how to stop it.", "Have Create and Update store what they planned.")
		switch {
		case faults.Overlaps(path):
			f.also("So this apply did not settle the diff, and it will come back.").recurring(RecursYes)
		case edits.Overlaps(path) && !traits.Suppressor && !traits.StateFunc:
			f.also("So the next preview will probably show a diff here again.").recurring(RecursLikely)
		default:
			f.standingIf(true).fix = ""
		}
		findings = append(findings, f)
	}
	return findings
}

func (s *subject) withoutSetIndexes(paths []evidence.Path) *evidence.PathSet {
	set := &evidence.PathSet{}
	for _, path := range paths {
		set.Add(s.schema.WithoutSetIndexes(path))
	}
	return set
}

// breaksPlan leaves out what a plan does not promise: unknowns, and in SDKv2 outputs and the line between null and zero.
func breaksPlan(difference evidence.Difference) bool {
	planned, stored, traits := difference.A, difference.B, difference.Schema.Is()
	switch {
	case planned.Kind() == evidence.Unknown || standsForAsset(difference) || traits.WriteOnly:
		return false
	case traits.Origin == evidence.Framework:
		return true
	case difference.Reordered:
		return traits.Type == evidence.ListType
	case planned.IsNull() && (traits.Computed || len(difference.Path) == 1 && difference.Schema == nil):
		return false
	default:
		isBlock := traits.Type != evidence.MapType && (planned.Kind() == evidence.Object || stored.Kind() == evidence.Object)
		return isBlock || !planned.IsZero() || !stored.IsZero() || !traits.Live()
	}
}

func (s *subject) contrast(difference evidence.Difference) string {
	switch respelling := s.documents.Respelling(difference.A, difference.B); {
	case difference.Reordered:
		return respellings[evidence.Order]
	case respelling != "":
		return respellings[respelling]
	case difference.A.Shape() == difference.B.Shape():
		return "a different one"
	default:
		return difference.B.Shape()
	}
}
