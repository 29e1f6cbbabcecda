package driver

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
)

// publish makes the result's report lines.
func (d *Driver) publish(run *stack.Stack, result *Result) {
	findings := slices.Concat(run.Findings, run.Trials)
	for _, f := range run.Findings {
		f.TFType = cmp.Or(f.TFType, d.wraps.terraformTypes[urns.Type(f.URN)], d.schemaOf(f.URN).Is().TerraformName)
	}
	if showsValues := d.options.Values && d.Record.Events > 0; showsValues {
		for _, f := range findings {
			f.Drop(finding.ValuesWouldTell)
		}
	}

	views := newViews(d, findings)
	published := finding.Publish(findings, finding.Audience{Secrets: views.forPaths, StackFlags: d.stackFlags, ConfigFile: d.options.ConfigFile})

	places, sources := map[string]*finding.Place{}, d.NewSources()
	lines := make([]*report.Line, len(published))
	for i, p := range published {
		lines[i] = report.NewLine(p)
		if _, isKnown := places[p.URN]; !isKnown {
			places[p.URN] = d.placeOf(sources, p.URN, run.Caveats[p.URN])
		}
		if lines[i].Against == "" {
			lines[i].Place = places[p.URN]
		}
		result.CutInDoubt = result.CutInDoubt || p.IsCutInDoubt
	}
	if d.options.Values {
		byURN := finding.ByURN(findings)
		d.addValues(newValueFinder(d, views, func(urn string) bool { return byURN[urn] != nil }), published, lines, result)
	}
	result.UnreadIgnores = d.updatedWithUnreadIgnores()
	if d.options.Traces {
		result.Traces = d.traces(published, lines)
	}

	result.Lines = slices.Concat(d.reported, lines)
	slices.SortStableFunc(result.Lines, compareLines)
}

// compareLines puts roots and the gravest first. The rest makes the order the same in every run, which that of Pulumi's calls is not.
// One resource's lines keep their order, which is that of its own calls and its paths.
func compareLines(x, y *report.Line) int {
	rank := func(line *report.Line) int {
		return finding.Rank(line.Role == note.RoleKnockOn, line.Standing, line.Effect)
	}
	return cmp.Or(strings.Compare(x.Against, y.Against), rank(x)-rank(y), strings.Compare(x.URN, y.URN), strings.Compare(x.Provider, y.Provider))
}

// stackFlags names a resource's stack as the user did or, on Pulumi Cloud, with its organization.
func (d *Driver) stackFlags(urn string) []string {
	stack := urns.StackOf(urn)
	name := stack.Name
	// A backend of one's own has this one organization, and an old one has none.
	if o := d.Record.LastOperation(stack); o != nil && !slices.Contains([]string{"", "organization"}, o.Program.GetOrganization()) {
		name = path.Join(o.Program.GetOrganization(), stack.Project, stack.Name)
	}
	flags := []string{"--stack", cmp.Or(d.options.Stack, name)}
	if d.options.ProjectFolder != "" {
		flags = append(flags, "--cwd", d.options.ProjectFolder)
	}
	return flags
}

// updatedWithUnreadIgnores names the resources that a preview updates, and whose ignored values it has not read from the
// cloud. The update sends those too, as state has them.
func (d *Driver) updatedWithUnreadIgnores() (names []string) {
	for _, resource := range d.Record.Resources() {
		declared := d.Record.LastDeclaration(resource.URN)
		isPlannedUpdate := declared.Op == apitype.OpUpdate && !declared.Operation.Deploys && !declared.HasNoProvider()
		if isPlannedUpdate && len(declared.Request.GetIgnoreChanges()) > 0 && !resource.IsRefreshed {
			names = append(names, d.Record.Names.Name(resource.URN))
		}
	}
	slices.Sort(names)
	return names
}

// placeOf returns nil if there is nothing to say.
func (d *Driver) placeOf(sources *Sources, urn string, caveats []finding.Caveat) *finding.Place {
	place := finding.Place{Caveats: caveats}
	inner, outer := sources.Of(urn)
	place.DeclaredAt = outer.String()
	if inner != outer {
		place.DeclaredIn = inner.String()
	}
	if name := d.Record.Names.Name(urn); name != urns.Name(urn) {
		place.DisplayName = name
	}
	if place.DisplayName == "" && place.DeclaredAt == "" && place.Caveats == nil {
		return nil
	}
	return &place
}
