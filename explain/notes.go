package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
)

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
	notes := make([]Note, len(findings))
	adviser := newAdviser(s, findings)
	provider := urns.Package(s.urn)
	for i, f := range findings {
		notes[i] = s.noteOf(f, provider)
		notes[i].Fixes = adviser.fixesFor(f, &notes[i])
	}
	if shorten := s.redactor(findings); shorten != nil {
		Revise(notes, shorten)
		s.restoreTerraformPaths(notes)
	} else {
		wordFixes(notes)
	}
	// An element that only state has may share its index with one of the program's.
	// A document may have one key that changes and another that is dropped.
	type place struct {
		path              string
		leftover, dropped bool
	}
	seen, kept := make(map[place]bool, len(notes)), notes[:0]
	for i, f := range findings {
		at := place{notes[i].Path, strings.HasSuffix(notes[i].Path, "]") && f.at != nil && f.at.Leftover, f.inside != nil && !f.changes()}
		if seen[at] {
			continue
		}
		seen[at], kept = true, append(kept, notes[i])
		if s.recorder.Sight != nil {
			s.recorder.Sight(s.sightingOf(f))
		}
		if s.recorder.Outline != nil {
			s.recorder.Outline(outlineOf(f))
		}
	}
	return kept
}

// noteOf leaves out the fixes.
func (s *subject) noteOf(f *finding, provider string) Note {
	note := Note{
		Provider: provider, Evidence: s.level, URN: s.urn, RPC: s.call.RPC, Operation: s.operation,
		Path: f.path.String(), TFPath: s.schema.TerraformPath(f.path), Cause: f.cause, Detail: f.detail,
		Role: RoleRoot, Effect: f.effect, Certainty: f.certainty, Recurs: f.recurs,
		Message: f.message, Fix: f.remark, ProviderFix: f.providerFix, Standing: f.standing,
		TFType: s.schema.Is().TerraformName, Source: s.sourceOf(f),
	}
	if f.effect == EffectReplace && f.forcing != "" {
		note.Message += " " + f.forcing
	}
	if f.documents[0] != nil && !f.at.Traits().Sensitive {
		note.Message = evidence.ValuesWouldTell.After(note.Message)
	}
	if f.root != nil {
		note.Role, note.CausedBy = RoleKnockOn, f.root.path.String()
	}
	return note
}

// redactor returns the function that cuts a path at this call's secrets, or nil if no finding's path needs cutting.
func (s *subject) redactor(findings []*finding) func(string) string {
	view := secrets.View{Marks: &secrets.Marks{}, Schema: s.schema}
	view.Mark(s.decoder.Secrets...)
	if !view.Any() && s.schema == nil {
		return nil
	}
	if slices.ContainsFunc(findings, func(f *finding) bool { return view.HasKey(f.path) }) {
		for _, value := range s.decoded {
			view.Hide(value)
		}
	}
	for _, f := range findings {
		view.Learn(f.path)
	}
	if !slices.ContainsFunc(findings, func(f *finding) bool { return len(view.Cut(f.path)) < len(f.path) }) {
		return nil
	}
	return view.CutText
}

// restoreTerraformPaths spells the paths that were cut as Terraform does.
func (s *subject) restoreTerraformPaths(notes []Note) {
	for i := range notes {
		if note := &notes[i]; note.TFPath == "" {
			note.TFPath = s.schema.TerraformPath(evidence.ParsePath(note.Path))
		}
	}
}
