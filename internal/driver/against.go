package driver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/pulumi/asking"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
	"github.com/diffexplain/diffexplain/internal/rules/stack"
)

// Candidate is a version of a provider that the user thinks of adopting. Package may be empty.
type Candidate struct {
	Package string
	Version semver.Version
}

// Comparison counts the resources that a candidate was asked about, and those for which it would do otherwise.
type Comparison struct {
	Candidate
	Asked, Differing int
	// Err says why it is not complete.
	Err error
}

// compare has each candidate check and diff the resources that the present version did. It returns the findings that
// only a candidate has.
func (d *Driver) compare(providers *asking.Providers, candidates []Candidate) (trials []*finding.Finding, comparisons []Comparison) {
	for _, candidate := range candidates {
		c := &comparer{Driver: d, providers: providers, Comparison: Comparison{Candidate: candidate}}
		c.Err = c.compareAll()
		trials = append(trials, c.trials...)
		comparisons = append(comparisons, c.Comparison)
	}
	return trials, comparisons
}

// comparer asks one candidate.
type comparer struct {
	*Driver
	Comparison
	providers *asking.Providers
	trials    []*finding.Finding
}

func (c *comparer) compareAll() error {
	groups := c.byInstance(func(resource *record.Resource) bool {
		instance := c.Record.Providers.Serving(resource.URN)
		isOfPackage := c.Package == "" || c.Package == urns.Package(resource.URN)
		return isOfPackage && instance != nil && instance.Configure != nil && len(resource.Questions()) > 0
	})
	var names []string
	for _, group := range groups {
		names = append(names, urns.Package(group.instance.URN))
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	switch {
	case len(names) == 0 && c.Package == "":
		return errors.New("Pulumi had the providers check no resource in this run") //nolint:staticcheck // Pulumi is a name.
	case len(names) == 0:
		return fmt.Errorf("Pulumi had the provider %s check no resource in this run", c.Package) //nolint:staticcheck // The same.
	case len(names) > 1:
		return fmt.Errorf("this run has the providers %s, so write NAME@VERSION", strings.Join(names, ", "))
	}
	c.Package = names[0]
	for _, group := range groups {
		if err := c.compareInstance(group); err != nil {
			return err
		}
	}
	return nil
}

// compareInstance tries an instance's settings first, as an upgrade does.
func (c *comparer) compareInstance(group *instanceGroup) error {
	settings := settingsCalls(c.Record.Resource(group.instance.URN))
	consultation, calls, err := c.providers.ConsultOther(group.instance, c.Version, settings)
	if err != nil {
		return err
	}
	before := c.Comparison
	affectsAll := c.compareSettings(group.instance.URN, calls)
	if consultation != nil {
		defer consultation.Close()
		err = c.compareResources(consultation, group.resources)
	}
	if affectsAll {
		c.Asked = before.Asked + len(group.resources)
		c.Differing = before.Differing + len(group.resources)
	}
	return err
}

// settingsCalls returns a provider's last CheckConfig and the DiffConfig that followed it. Either may be nil.
func settingsCalls(instance *record.Resource) (settings record.Question) {
	for _, call := range instance.Calls {
		switch call.RPC {
		case "CheckConfig", "CheckConfig2":
			settings = record.Question{Check: call}
		case "DiffConfig":
			settings.Diff = cmp.Or(settings.Diff, call)
		}
	}
	return settings
}

func isRejection(call provider.Case) bool {
	response, _ := call.Response.(*pulumirpc.CheckResponse)
	return len(response.GetFailures()) > 0
}

// compareSettings notes a candidate that rejects the settings, or that replaces the provider where the present
// version does not. It reports whether it found either.
func (c *comparer) compareSettings(urn string, calls []provider.Case) (found bool) {
	isReplacedNow := slices.ContainsFunc(c.findingsOf(urn), (*finding.Finding).Replaces)
	for _, call := range calls {
		var f *finding.Finding
		answer, _ := call.Response.(*pulumirpc.DiffResponse)
		switch {
		case call.Err != nil || isRejection(call):
			f = provider.SettingsRejectedBy(c.Version.String())
		case lineage.Replaces(answer) && !isReplacedNow:
			f = provider.ReplacedUnderVersion(c.Version.String())
		default:
			continue
		}
		f.Subject = callSubject(urn, call.RPC, note.OperationConfig)
		c.keep(f)
		found = true
	}
	return found
}

func (c *comparer) keep(trials ...*finding.Finding) {
	for _, f := range trials {
		f.Against, f.ProviderVersion = c.Version.String(), c.Version.String()
	}
	c.trials = append(c.trials, trials...)
}

// lastQuestion prefers one with a Diff. A new resource has only a Check.
func lastQuestion(resource *record.Resource) (last record.Question) {
	for _, question := range resource.Questions() {
		if question.Diff != nil || last.Diff == nil {
			last = question
		}
	}
	return last
}

// compareResources reads the logged calls up to each resource's last question, which the candidate then answers.
func (c *comparer) compareResources(consultation *asking.Consultation, resources []*record.Resource) error {
	questions := map[*record.Call]record.Question{}
	for _, resource := range resources {
		question := lastQuestion(resource)
		questions[cmp.Or(question.Diff, question.Check)] = question
	}
	p := c.newPass(resources, &inquiry{})
	for _, call := range p.calls() {
		question, isLast := questions[call]
		if !isLast {
			p.explainCall(call)
			continue
		}
		answers, asker := consultation.Redo(question)
		if answers == nil {
			return fmt.Errorf("it stopped answering at %s", urns.Name(call.URN))
		}
		given := c.surroundings(call)
		// That is the present version's plan.
		given.Preview = nil
		given.Schema = consultation.Schemas().Of(urns.Type(call.URN))
		given.Upgrade = &evidence.Upgrade{From: c.Record.Providers.Version(c.Package), To: c.Version.String(), Trial: true}
		findings := c.explainAnswers(p.explainer(call.URN), given, answers, asker)

		trials, differs := stack.CompareVersions(c.findingsOf(call.URN), findings, c.Version.String())
		c.keep(trials...)
		c.Asked++
		if differs {
			c.Differing++
		}
	}
	return nil
}

// explainAnswers explains each of the candidate's calls about one resource, in the given surroundings.
func (c *comparer) explainAnswers(explainer *provider.Explainer, given provider.Case, answers []provider.Case, asker provider.Asker) (findings []*finding.Finding) {
	for _, answer := range answers {
		given.RPC, given.Request, given.Response, given.Err, given.Plan = answer.RPC, answer.Request, answer.Response, answer.Err, answer.Plan
		result := explainer.Explain(given, asker)
		for _, f := range result.Findings {
			if f.Effect == note.EffectError {
				f.Add(provider.FailsUnder(c.Version.String()))
			}
		}
		findings = append(findings, result.Findings...)
		if isRejection(answer) {
			f := provider.InputsRejectedBy(c.Version.String())
			f.Subject = callSubject(urns.Of(answer.Request), answer.RPC, result.Operation)
			findings = append(findings, f)
		}
	}
	return findings
}
