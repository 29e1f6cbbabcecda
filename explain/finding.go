package explain

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/secrets"
	"github.com/diffexplain/diffexplain/internal/urns"
)

// finding is a note in the making. Its sentences hold no path with a map key, except in the fix.
type finding struct {
	path      evidence.Path
	at        *lineage // nil for a finding that no lineage led to
	cause     Cause
	detail    string
	effect    Effect
	certainty Certainty
	recurs    Recurs

	message, fix, providerFix string
	// forcing says why the change is a replacement, when it is one.
	forcing string

	// offersIgnore adds ignoreChanges to the fix, and ignoreChecked says that a Diff has tried it.
	offersIgnore, ignoreChecked bool
	standing                    bool
	// doubt ranks findings that may be side effects of another. Zero is a finding in its own right.
	doubt int
	// follows marks a finding that is a knock-on whenever there is a root for it to follow from.
	follows bool
	// ambiguous marks a cause that rests on history which no experiment can recover.
	ambiguous bool
	root      *finding
}

// lastResort is the doubt of a finding that any other in its property overrules.
const lastResort = 9

func found(cause Cause, message string) *finding {
	return &finding{cause: cause, message: message, effect: EffectUpdate, certainty: Observed, recurs: RecursUnknown}
}

func (f *finding) also(sentence string) *finding {
	f.message += " " + sentence
	return f
}

func (f *finding) withFix(user, provider string) *finding {
	f.fix, f.providerFix = user, provider
	return f
}

func (f *finding) orIgnore() *finding {
	f.offersIgnore = true
	return f
}

func (f *finding) inferredIf(unseen bool) *finding {
	if unseen {
		f.certainty = Inferred
	}
	return f
}

func (f *finding) recurring(recurs Recurs) *finding {
	f.recurs = recurs
	return f
}

func (f *finding) refined(detail string) *finding {
	f.detail = detail
	return f
}

func (f *finding) standingIf(healthy bool) *finding {
	f.standing = healthy
	return f
}

func (f *finding) on(path evidence.Path, effect Effect) *finding {
	f.path, f.effect = path, effect
	return f
}

func (f *finding) changes() bool { return f.effect == EffectUpdate || f.effect == EffectReplace }

// subject is one resource in one call.
type subject struct {
	urn, rpc  string
	operation Operation
	level     Evidence
	standing  bool
	recorder  *evidence.Recorder
	schema    *evidence.Schema
	decoder   evidence.Decoder
	documents evidence.Documents
	decoded   []*evidence.Value
}

func (s *subject) decode(bag *structpb.Struct) *evidence.Value {
	s.decoded = append(s.decoded, s.decoder.Decode(bag))
	return s.decoded[len(s.decoded)-1]
}

func (s *subject) loadSchema() {
	if s.schema == nil && s.recorder.Schema != nil {
		if s.schema = s.recorder.Schema(urns.Type(s.urn)); s.schema != nil {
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

func tooLarge() *finding {
	return found(Unexplained, fmt.Sprintf(
		"This resource is too large to explain: the limits are %d values, %d MiB, %d levels of nesting and %d MiB of paths.",
		evidence.MaxValues, evidence.MaxBytes>>20, evidence.MaxDepth, evidence.MaxPathBytes>>20)).refined("too-large")
}

// conceal cuts the findings' paths at secrets, and returns the function that cuts any other path alike.
func (s *subject) conceal(findings []*finding) func(evidence.Path) evidence.Path {
	view := secrets.View{Marks: &secrets.Marks{}, Schema: s.schema}
	view.Mark(s.decoder.Secrets...)
	mayHide := view.Any() || s.schema != nil
	if mayHide && slices.ContainsFunc(findings, func(f *finding) bool { return view.HasKey(f.path) }) {
		for _, value := range s.decoded {
			view.Hide(value)
		}
	}
	for _, f := range findings {
		view.Learn(f.path)
	}
	for _, f := range findings {
		f.path = view.Cut(f.path)
	}
	return view.Cut
}

// notes turns findings into notes: one to a path, roots first, and the gravest effect first among them.
func (s *subject) notes(findings []*finding) []Note {
	findings = slices.DeleteFunc(findings, func(f *finding) bool { return !s.wants(f) })
	if len(findings) == 0 {
		return nil
	}
	gravity := []Effect{EffectError, EffectReplace, EffectUpdate, EffectNone}
	slices.SortStableFunc(findings, func(a, b *finding) int {
		return cmp.Or(compareBools(a.root != nil, b.root != nil), compareBools(a.standing, b.standing),
			slices.Index(gravity, a.effect)-slices.Index(gravity, b.effect))
	})
	cut := s.conceal(findings)
	offers := s.ignoreOffers(findings)
	provider := urns.Package(s.urn)
	notes := make([]Note, 0, len(findings))
	seen := make(map[string]bool, len(findings))
	for _, f := range findings {
		note := Note{
			Provider: provider, Evidence: s.level, URN: s.urn, RPC: s.rpc, Operation: s.operation,
			Path: f.path.String(), TFPath: s.schema.TerraformPath(f.path), Cause: f.cause, Detail: f.detail,
			Role: RoleRoot, Effect: f.effect, Certainty: f.certainty, Recurs: f.recurs,
			Message: f.message, Fix: f.fix, ProviderFix: f.providerFix, Standing: f.standing,
		}
		if f.effect == EffectReplace && f.forcing != "" {
			note.Message += " " + f.forcing
		}
		if f.offersIgnore {
			note.Fix = offers[likenessOf(f)]
		}
		if f.root != nil {
			note.Role, note.CausedBy = RoleKnockOn, cut(f.root.path).String()
		}
		if !seen[note.Path] {
			seen[note.Path] = true
			notes = append(notes, note)
		}
	}
	return notes
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// doubted marks a finding that counts only when nothing else in its property explains the diff.
func (f *finding) doubted(doubt bool) *finding {
	if doubt {
		f.doubt++
	}
	return f
}
