package provider

import (
	"slices"
	"strings"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
)

// finish makes findings of a call's drafts: one to a path, roots first, and the gravest effect first among them. exp is
// nil unless the provider can be asked.
func finish(c *call, exp *experimenter, drafts []*draft) (findings []*finding.Finding) {
	drafts = slices.DeleteFunc(drafts, func(f *draft) bool { return !c.wants(f) })
	if len(drafts) == 0 {
		return nil
	}
	slices.SortStableFunc(drafts, func(x, y *draft) int { return x.rank() - y.rank() })

	offers := newOfferer(c, exp, drafts)
	finished := make([]*finding.Finding, len(drafts))
	for i, f := range drafts {
		finished[i] = offers.complete(f)
		describe(c, f, finished[i])
	}
	markSecretKeys(c, finished)

	seen := map[position]bool{}
	for i, f := range drafts {
		path := finished[i].OpenPath()
		at := positionOf(f, path)
		if seen[at] {
			continue
		}
		seen[at] = true
		finished[i].TFPath = c.Schema.TerraformPath(path)
		if c.options.Values {
			finished[i].Values = sightingOf(c, exp, f)
		}
		findings = append(findings, finished[i])
	}
	return findings
}

func (f *draft) rank() int { return finding.Rank(f.root != nil, f.Standing, f.Effect) }

// describe gives a finding what its call and its draft know.
func describe(c *call, f *draft, result *finding.Finding) {
	result.Subject = finding.Subject{
		URN: c.urn, Provider: urns.Package(c.urn), TFType: c.Schema.Is().TerraformName,
		RPC: c.RPC, Operation: c.operation, Evidence: c.level,
	}
	result.Source = sourceOf(c, f)
	result.Outline = outlineOf(f)
	if f.root != nil {
		result.Root = &finding.Root{Path: f.root.Path}
	}
	if f.Replaces() && f.forcing.Format != "" {
		result.Add(f.forcing)
	}
	if f.documents[0] != nil && !f.at.Traits().Sensitive {
		result.Add(valuesWouldTell)
	}
}

// position is what a call has at most one finding for.
type position struct {
	path string
	// An element that only state has may share its index with one of the program's.
	isLeftover bool
	// A document may have one key that changes and another that is dropped.
	isDropped bool
}

func positionOf(f *draft, path evidence.Path) position {
	text := path.String()
	return position{
		path:       text,
		isLeftover: strings.HasSuffix(text, "]") && f.at != nil && f.at.Leftover,
		isDropped:  f.inside != nil && !f.Changes(),
	}
}

// markSecretKeys tells each finding which of its keys are secret by this call's marks and schema. Nothing later can
// work that out, as it has neither the call's values nor the live schema.
func markSecretKeys(c *call, findings []*finding.Finding) {
	view := secrets.View{Marks: &secrets.Marks{}, Schema: c.Schema}
	view.Mark(c.decoder.Secrets...)
	if !view.Any() && c.Schema == nil {
		return
	}
	if slices.ContainsFunc(findings, func(f *finding.Finding) bool { return view.HasKey(f.Path) }) {
		for _, value := range c.decoded {
			view.Hide(value)
		}
	}
	for _, f := range findings {
		view.Learn(f.Path)
	}
	for _, f := range findings {
		for _, path := range f.NamedPaths() {
			if isSecret := len(view.Cut(path)) < len(path); isSecret {
				f.Hidden = append(f.Hidden, path[:len(view.Printable(path))+1])
			}
		}
	}
}
