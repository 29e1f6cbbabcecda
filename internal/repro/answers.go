package repro

import (
	"fmt"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// ResourceName is the name of the resource in every report, and of its project and stack.
const ResourceName = "example"

// answer is what the provider says of an example.
type answer struct {
	calls []provider.Case
	// checked is what Check returned, and rejections its reasons if it did not.
	checked    bag
	rejections []string
	roots      []*finding.Finding
}

func wire(b bag) *structpb.Struct {
	encoded, _ := structpb.NewStruct(b) // It was decoded from one.
	return encoded
}

func (m *maker) token() string { return urns.Type(m.Note.URN) }

// requests returns a nil Diff for an example without state.
func (m *maker) requests(e example) (*pulumirpc.CheckRequest, *pulumirpc.DiffRequest) {
	urn, old := urns.New(ResourceName, ResourceName, "", m.token(), ResourceName), wire(asBag(public(m.Schema, nil, e.old)))
	check := &pulumirpc.CheckRequest{Urn: urn, Type: m.token(), Name: ResourceName, Olds: old, News: wire(e.program)}
	if e.state == nil {
		return check, nil
	}
	diff := &pulumirpc.DiffRequest{Urn: urn, Type: m.token(), Name: ResourceName, Id: e.id, Olds: wire(e.state), OldInputs: old}
	for _, path := range e.ignored {
		diff.IgnoreChanges = append(diff.IgnoreChanges, path.String())
	}
	return check, diff
}

func (m *maker) ask(e example) answer { return m.explain(e, false) }

// confirm has the last example's note tested as run would, which may make it say more.
func (m *maker) confirm() {
	if a := m.explain(m.now, true); m.isSame(a) {
		m.answer = a
	}
}

func (m *maker) explain(e example, experiments bool) (a answer) {
	var asker provider.Asker
	if m.err == nil {
		a.calls, asker, m.err = m.Provider.Try(m.requests(e))
		if m.err != nil && len(m.changing) > 0 {
			const mostNamed = 5
			places := plaintext.List(m.changing, mostNamed, func(path evidence.Path) string { return m.placeOf(path).String() })
			m.err = fmt.Errorf("%w. It may need the real value of %s", m.err, places)
		}
	}
	if !experiments {
		asker = nil
	}
	var explainer provider.Explainer
	for _, call := range a.calls {
		// The old inputs are taken to be an up's, so that any difference from them is an edit.
		call.Schema, call.History = m.Schema, func() *evidence.History { return &evidence.History{} }
		a.roots = append(a.roots, explainer.Explain(call, asker).Findings...)
		if checked, isCheck := call.Response.(*pulumirpc.CheckResponse); isCheck {
			a.checked = checked.GetInputs().AsMap()
			for _, failure := range checked.GetFailures() {
				a.rejections = append(a.rejections, failure.GetReason())
			}
		}
	}
	a.roots = slices.DeleteFunc(a.roots, func(f *finding.Finding) bool { return f.Root != nil || m.isFromSettings(f.Path) })
	return a
}

// symptom is what must stay the same of a finding while its keys, indexes and values change.
type symptom struct {
	place, detail string
	cause         note.Cause
	effect        note.Effect
}

func (m *maker) symptomOf(f *finding.Finding) symptom {
	return symptom{m.placeOf(f.Path).String(), f.Detail, f.Cause, f.Effect}
}

// placeOf puts * for each index and each key of a map.
func (m *maker) placeOf(path evidence.Path) evidence.Path {
	place := path.WithoutIndexes()
	for i := range path {
		if !isName(m.Schema, path[:i+1]) {
			place[i] = evidence.Index(evidence.AnyIndex)
		}
	}
	return place
}

// find returns nil if an answer has no such finding.
func (m *maker) find(in answer, wanted symptom) *finding.Finding {
	if i := slices.IndexFunc(in.roots, func(f *finding.Finding) bool { return m.symptomOf(f) == wanted }); i >= 0 {
		return in.roots[i]
	}
	return nil
}

// isSame is true if an answer has the note that is being reproduced, and none that the example did not have already.
func (m *maker) isSame(a answer) bool {
	isNew := func(f *finding.Finding) bool { return m.find(m.answer, m.symptomOf(f)) == nil }
	return m.find(a, m.target) != nil && !slices.ContainsFunc(a.roots, isNew)
}

// try takes a step if the provider still gives the same cause.
func (m *maker) try(e example) bool {
	a := m.ask(e)
	if !m.isSame(a) {
		return false
	}
	m.now, m.answer = e, a
	return true
}
