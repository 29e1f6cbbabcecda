package explain

import (
	"cmp"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/secrets"
	"github.com/diffexplain/diffexplain/internal/urns"
)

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
			Provider: provider, Evidence: s.level, URN: s.urn, RPC: s.call.RPC, Operation: s.operation,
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
