// Package stack finds the causes that only the engine or the program shows, and that no provider can.
//
// Each cause_*.go has the rules and the words of one cause. The other files with rules bring what the engine knows to
// causes that a provider shows too. Their words are with the cause, in package provider.
//
// The rules run in the phases that stack.go lists.
package stack

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/record"
)

// Stack is the record of a run with the findings so far. Rules read the record, and add, reclassify and link findings.
type Stack struct {
	*record.Record
	Findings []*finding.Finding
	// Trials are the findings on what another version of a provider would do.
	Trials []*finding.Finding

	// WantsStanding keeps the findings that a healthy stack would get on every run.
	WantsStanding bool
	// Schemas returns the schema of a resource, or nil. It may itself be nil.
	Schemas func(urn string) *evidence.Schema
	// IsOneCommand says that the record is of a single Pulumi command, and not of a script's several.
	IsOneCommand bool
	// SecondPreview is the record of the same preview made once more, or nil.
	SecondPreview *record.Record

	// Caveats has how each resource's replacement or delete is unusual, and HiddenShared counts the standing findings on
	// what another resource sets. [Stack.Explain] sets both.
	Caveats      map[string][]finding.Caveat
	HiddenShared int

	// origins has, for each edit that is another resource's doing, the output that it comes from.
	origins map[*finding.Finding]origin
	// pairing is nil until it is needed.
	pairing *pairing
	// These bound the work of all the rules together.
	search    evidence.Search
	allowance evidence.Allowance
}

// phase is when a rule runs. Two rules may share a phase only if neither depends on what the other does.
type phase uint8

const (
	// Resources that no provider was asked about get their findings first, so that every later rule treats them like any other.
	addUnasked phase = iota
	// What an update has overtaken goes before anything is built on it.
	dropSuperseded
	// A refresh's Read is corrected by the Diff that followed it, before anyone asks who caused its drift.
	settleRefreshes
	findOwners
	addDeletes
	// An edit may be another resource's doing, a policy's, a value that never settles, or a transform's. Each of these takes
	// only what the ones before it leave.
	traceOrigins
	findPolicies
	findVolatile
	findTransforms
	// reclassify is the phase for a new rule, unless it needs another. It may add findings too.
	reclassify
	// Options turn updates into replacements. A cause is final by then, as it moves to the detail.
	applyOptions
	// Only now does it show which of the engine's steps nothing accounts for.
	accountForSteps
	// From here on no finding's effect changes.
	followEffects
	creditTransforms
	// Chains are told by the causes and effects of their links.
	linkDependencies
	// The risk of `pulumi up` takes in all that is replaced, the ends of chains included.
	weighRestoring
	// Only what no rule has explained otherwise is the user's edit.
	confirmEdits
	// A collision's fix depends on whose edit brings the replacement.
	findCollisions
	// Caveats are the last words of a message.
	addCaveats
)

var rules [addCaveats + 1][]func(*Stack)

// addRule is called from the init function of the rule's own file.
func addRule(when phase, rule func(*Stack)) { rules[when] = append(rules[when], rule) }

// Explain runs every rule. Call it once.
func (s *Stack) Explain() {
	for _, f := range s.Findings {
		s.Names.Learn(f.URN, "")
	}
	for _, rule := range slices.Concat(rules[:]...) {
		rule(s)
	}
	s.dropUnwantedStanding()
}

func (s *Stack) dropUnwantedStanding() {
	s.drop(func(f *finding.Finding) bool { return f.Standing && !s.WantsStanding })
}

func (s *Stack) schemaOf(urn string) *evidence.Schema {
	if s.Schemas == nil {
		return nil
	}
	return s.Schemas(urn)
}

// EngineSubject is the subject of a finding that only the engine or the program shows. entry may be 0.
func EngineSubject(r *record.Record, urn string, entry int) finding.Subject {
	name := urns.Package(urn)
	return finding.Subject{
		URN: urn, Provider: name, ProviderVersion: r.Providers.Version(name),
		RPC: "RegisterResource", Operation: note.OperationUpdate, Evidence: note.EvidenceEngine, Entry: entry,
	}
}

// add keeps a new finding about a whole resource, and returns it.
func (s *Stack) add(urn string, f *finding.Finding) *finding.Finding {
	f.Subject = EngineSubject(s.Record, urn, 0)
	s.Names.Learn(urn, "")
	s.Findings = append(s.Findings, f)
	return f
}

// addAt keeps a new finding about a path of a declared resource.
func (s *Stack) addAt(d *record.Declaration, path evidence.Path, f *finding.Finding) {
	s.add(d.URN, f)
	f.Entry = d.Entry
	f.Path, f.TFPath = path, s.schemaOf(d.URN).TerraformPath(path)
}

func (s *Stack) drop(isUnwanted func(*finding.Finding) bool) {
	s.Findings = slices.DeleteFunc(s.Findings, isUnwanted)
}

// declarationOf returns the declaration that a finding is about, or an empty one.
func (s *Stack) declarationOf(f *finding.Finding) *record.Declaration {
	return s.DeclarationAt(f.URN, f.Entry)
}

// byDeclaration leaves out the findings about resources that no program registered.
func (s *Stack) byDeclaration(findings ...[]*finding.Finding) map[*record.Declaration][]*finding.Finding {
	grouped := map[*record.Declaration][]*finding.Finding{}
	for _, f := range slices.Concat(findings...) {
		if d := s.declarationOf(f); d.IsRegistered() {
			grouped[d] = append(grouped[d], f)
		}
	}
	return grouped
}

// declarations returns those of all operations, each after the ones that it depends on.
func (s *Stack) declarations() (all []*record.Declaration) {
	for _, o := range s.Operations() {
		all = append(all, o.Declarations()...)
	}
	return all
}

// namesOf lists the first few resources, and counts the rest.
func (s *Stack) namesOf(resources []string) string {
	const mostNamed = 5
	resources = slices.Compact(slices.Sorted(slices.Values(resources)))
	return plaintext.List(resources, mostNamed, s.Names.Name)
}

// remarksByStack returns, for each stack that has any of the resources, a remark that names them.
func (s *Stack) remarksByStack(resources map[string]bool, format string) map[urns.Stack]finding.Remark {
	byStack := map[urns.Stack][]string{}
	for urn := range resources {
		byStack[urns.StackOf(urn)] = append(byStack[urns.StackOf(urn)], urn)
	}
	remarks := map[urns.Stack]finding.Remark{}
	for stack, own := range byStack {
		remarks[stack] = finding.Say(format, s.namesOf(own)).WithCode(finding.AboutStack)
	}
	return remarks
}

// changesByItself reports whether a finding is a root of what an update does.
func changesByItself(f *finding.Finding) bool {
	return f.Changes() && f.Root == nil && f.Operation != note.OperationRefresh
}

// gravestOf holds, for each resource, the finding that does most to it outside a refresh. Among equals a root wins.
func gravestOf(findings []*finding.Finding) map[string]*finding.Finding {
	gravest := map[string]*finding.Finding{}
	for _, f := range findings {
		isStep := f.Changes() || f.Effect == note.EffectDelete
		if isStep && f.Operation != note.OperationRefresh && isGraver(f, gravest[f.URN]) {
			gravest[f.URN] = f
		}
	}
	return gravest
}

func isGraver(f, other *finding.Finding) bool {
	switch {
	case other == nil:
		return true
	case f.Effect == other.Effect:
		return f.Root == nil && other.Root != nil
	default:
		return finding.Severity(f.Effect) > finding.Severity(other.Effect)
	}
}
