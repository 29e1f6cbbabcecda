package driver

import (
	"slices"
	"strings"
	"sync"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/record"
)

// views gathers what the record says of each resource's secrets. That takes decoding, so it is done only where it is needed.
type views struct {
	*Driver
	// hasKeys has the resources with a finding that goes below a top-level property.
	hasKeys map[string]bool
	marks   map[string]*secrets.Marks
	// marked returns the secrets that the log marks anywhere.
	marked func() *knownSecrets
}

func newViews(d *Driver, findings []*finding.Finding) *views {
	v := &views{Driver: d, hasKeys: map[string]bool{}, marks: map[string]*secrets.Marks{}}
	v.marked = sync.OnceValue(func() *knownSecrets {
		known := &knownSecrets{}
		known.learnFromLog(d.Record)
		return known
	})
	for _, f := range findings {
		// A name that is spelled in brackets may have been read wrongly from a longer path.
		if slices.ContainsFunc(f.NamedPaths(), func(path evidence.Path) bool { return strings.ContainsAny(path.String(), ".[") }) {
			v.hasKeys[f.URN] = true
		}
	}
	return v
}

// of returns the marks and the schema. What one user of a view learns, the others know too.
func (v *views) of(urn string) secrets.View {
	if v.marks[urn] == nil {
		v.marks[urn] = v.Record.Resource(urn).Marks()
	}
	return secrets.View{Marks: v.marks[urn], Schema: v.schemaOf(urn)}
}

// forPaths returns nil for a resource none of whose paths could need cutting.
func (v *views) forPaths(urn string) *secrets.View {
	if !v.hasKeys[urn] {
		return nil
	}
	resource, view := v.Record.Resource(urn), v.of(urn)
	view.Doubt = v.isInDoubt(resource)
	view.HoldsSecret = func(key string) bool { return v.marked().WholeIn(key) }
	// A refresh's Read has in plain text the keys that events mask.
	if read := resource.LastCall("Read"); read != nil && view.Any() {
		for _, bag := range []record.Bag{read.State(), read.Inputs(), read.ReturnedState()} {
			view.Hide(bag.Value())
		}
	}
	return &view
}

// isInDoubt reports whether a resource may have secrets that nothing read has shown. Only events and state have the
// marks of the recorded inputs and outputs. Calls with no registration near them, and no refresh, are an import or an
// excerpt. That shows as much as the wrap sees, so its keys are printed on the same request.
func (v *views) isInDoubt(resource *record.Resource) bool {
	isExcerpt := v.Record.Registrations == 0 && !resource.IsRefreshed
	isWaived := isExcerpt && v.options.ShowsKeys
	return len(resource.Steps) == 0 && !isWaived
}
