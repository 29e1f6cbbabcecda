package driver

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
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

	var values *valueFinder
	if d.options.Values {
		values = newValueFinder(d, views, findings)
		result.UnreadSecrets = values.hasUnreadSecrets
	}
	places := map[string]*finding.Place{}
	lines := make([]*report.Line, len(published))
	for i, p := range published {
		lines[i] = report.NewLine(p)
		if _, isKnown := places[p.URN]; !isKnown {
			places[p.URN] = d.placeOf(p.URN, run.Caveats[p.URN])
		}
		if lines[i].Against == "" {
			lines[i].Place = places[p.URN]
		}
		if values != nil && !p.IsCut {
			lines[i].Values = values.of(p.Finding)
		}
		result.CutInDoubt = result.CutInDoubt || p.IsCutInDoubt
	}
	result.UnreadIgnores = d.updatedWithUnreadIgnores()
	if d.options.Traces {
		result.Traces = d.traces(published, lines)
	}

	result.Lines = slices.Concat(d.reported, lines)
	rank := func(line *report.Line) int {
		return finding.Rank(line.Role == note.RoleKnockOn, line.Standing, line.Effect)
	}
	slices.SortStableFunc(result.Lines, func(x, y *report.Line) int { return cmp.Or(strings.Compare(x.Against, y.Against), rank(x)-rank(y)) })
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
func (d *Driver) placeOf(urn string, caveats []finding.Caveat) *finding.Place {
	place := finding.Place{DeclaredAt: d.declaredAt(urn), Caveats: caveats}
	if name := d.Record.Names.Name(urn); name != urns.Name(urn) {
		place.DisplayName = name
	}
	if place.DisplayName == "" && place.DeclaredAt == "" && place.Caveats == nil {
		return nil
	}
	return &place
}

// declaredAt is empty for a position outside the project, which is in the language's host or a library.
func (d *Driver) declaredAt(urn string) string {
	position := d.Record.LastDeclaration(urn).Request.GetSourcePosition()
	parsed, err := url.Parse(position.GetUri())
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	// An inline program's project is a temporary folder.
	for _, root := range []string{d.Record.Providers.FoldersOf(urns.StackOf(urn).Project).Root, d.options.Folder} {
		file, err := filepath.Rel(root, filepath.FromSlash(parsed.Path))
		if root != "" && err == nil && filepath.IsLocal(file) {
			return fmt.Sprint(filepath.ToSlash(file), ":", position.GetLine())
		}
	}
	return ""
}
