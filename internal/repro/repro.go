// Package repro makes a bug report that is safe to post. It shrinks a resource to the properties that its diff needs, puts
// stand-ins in the place of its values, and keeps each step only if the provider still gives the same cause.
package repro

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// Provider is the resource's, started again.
type Provider interface {
	// Try sends a Check and, if that passes, a Diff with its result. It fails only if it got no answer.
	Try(*pulumirpc.CheckRequest, *pulumirpc.DiffRequest) ([]provider.Case, provider.Asker, error)
	// Constants returns the values that the provider's published schema names for a property.
	Constants(token string, path evidence.Path) []string
}

// Request is the note to reproduce, and what that takes.
type Request struct {
	Note     note.Note
	Resource *record.Resource
	Schema   *evidence.Schema
	Provider Provider
	// Settings are the provider's, which must not be in the report.
	Settings map[string]any
	// IsSecret is true if a value may be.
	IsSecret func(path evidence.Path, value any) bool
	// AllowsValues lets a real value stay if the diff needs it and it is not secret.
	AllowsValues bool
	// Versions has a row for each program that the report names.
	Versions []string
}

// Report is the two files.
type Report struct {
	Issue, Case []byte
	// RealValues has the paths at which AllowsValues has let one stay.
	RealValues []string
}

// IsReportable reports whether a note may be the provider's bug, and shows in a Check or a Diff.
func IsReportable(n note.Note) bool {
	isOfPreview := (n.RPC == "Diff" || n.RPC == "Check") && n.Operation != note.OperationRefresh && n.Operation != note.OperationImport
	comesBack := n.Recurs == note.RecursLikely || n.Recurs == note.RecursYes
	isProviders := comesBack || n.ProviderFix != "" || n.Cause == provider.DiffSuppressed
	isOfStack := n.Evidence == note.EvidenceEngine && !finding.DefinitionOf(n.Cause).Is(finding.WrapsDetail)
	return isOfPreview && isProviders && !isOfStack && n.Role == note.RoleRoot && !n.Standing && n.Path != ""
}

// maker takes one resource from the user's version to one that is safe.
type maker struct {
	Request
	// now is the example so far, and answer what the provider says of it.
	now    example
	answer answer
	target symptom
	// originals has every text of the user's. safe has the values that may be in the report.
	originals map[string]bool
	safe      map[any]bool
	standIns  standIns
	report    Report
	// fromSettings has the parts of state that were left out because the provider's settings add them.
	fromSettings []evidence.Path
	// changing has the paths that the present step is about.
	changing []evidence.Path
	// err is set once the provider has stopped answering.
	err error
}

var errNotRepeated = errors.New("the provider does not give this cause for the resource's Check and Diff alone. " +
	"It may depend on the stack's history, on a file, or on the provider's private state")

// Make returns an error that says why there is no safe report. It has no value in it.
func Make(request Request) (*Report, error) {
	m := &maker{Request: request, safe: map[any]bool{}}
	original, err := exampleOf(request.Resource, request.Schema)
	if err != nil {
		return nil, err
	}
	m.originals = originalsOf(original, request)
	m.standIns = newStandIns(m.originals)
	if !m.start(original) {
		return nil, cmp.Or(m.err, errNotRepeated)
	}
	m.shrink()
	// A refusal may only come from a lack of answers.
	if refusal := m.disguise(); refusal != nil || m.err != nil {
		return nil, cmp.Or(m.err, refusal)
	}
	m.confirm()
	calls := m.loggedCalls()
	m.report.Case, m.report.Issue = logOf(calls), m.issue()
	if path, isFound := m.findOriginal(calls); isFound {
		return nil, fmt.Errorf("a value of yours would be left in it, at %s", path)
	}
	return &m.report, nil
}

// start finds the note among the provider's answers.
//
// A refresh overwrites the old inputs, after which only the stack's history tells a permanent diff from an edit, so they are
// also tried as an up would record them. A note that rests on Terraform's plan, which a restarted provider may not show, is
// followed by its effect alone.
func (m *maker) start(original example) bool {
	asAfterUp := original
	asAfterUp.old = m.ask(original).checked
	// The note's path may be cut short at a secret.
	noted := evidence.NewPathSet(evidence.ParsePath(m.Note.Path))
	hasCause := func(f *finding.Finding) bool { return f.Cause == m.cause() }
	hasEffect := func(f *finding.Finding) bool {
		return m.Note.Evidence == note.EvidencePlan && f.Evidence != note.EvidencePlan && f.Effect == m.Note.Effect && !f.IsAsked()
	}
	for _, fits := range []func(*finding.Finding) bool{hasCause, hasEffect} {
		for _, e := range []example{original, asAfterUp} {
			m.now, m.answer = e, m.ask(e)
			if at := slices.IndexFunc(m.answer.roots, func(f *finding.Finding) bool { return fits(f) && noted.Overlaps(f.Path) }); at >= 0 {
				m.target = m.symptomOf(m.answer.roots[at])
				return true
			}
		}
	}
	return false
}

// cause is the note's, apart from any option that makes a replacement of it.
func (m *maker) cause() note.Cause {
	if finding.DefinitionOf(m.Note.Cause).Is(finding.WrapsDetail) {
		return note.Cause(m.Note.Detail)
	}
	return m.Note.Cause
}
