package provider

import (
	"regexp"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/finding"
	"github.com/diffexplain/diffexplain/internal/note"
)

// importCheck is the Check that follows an import's Read, while it is explained.
type importCheck struct {
	*call
	// rejection is the text of the failure that is being judged. It may hold any value.
	rejection string
}

// droppedOnImport finds what Read put in state and the bridge left out of the inputs. The bridge also leaves
// out zeros and defaults. A mapping does not know the defaults, so then checked tells them: Check puts them back.
func droppedOnImport(imp *importCheck, state, inputs, checked *evidence.Value) (findings []*draft) {
	r := lineage.Resource{Root: lineage.Stages{Stored: state, Old: inputs, Checked: checked}, Schema: imp.Schema}
	r.Properties(lineage.Stored, func(n *lineage.Node) {
		leftOut := !n.Parent.Old.IsNull() && n.Old.IsNull() && n.Checked.IsNull()
		if leftOut && !goesWithoutSaying(n.Stored, n.Schema) {
			findings = append(findings, listOf(imported.judge(imp, n))...)
		}
	})
	return findings
}

// goesWithoutSaying reports whether a value is zero, a default, an output, or a block of such values.
func goesWithoutSaying(v *evidence.Value, schema *evidence.Schema) bool {
	if v.IsZero() || !schema.Settable() {
		return true
	}
	if schema.Type == evidence.ObjectType {
		return !schema.Live() || !slices.ContainsFunc(schema.Properties().All, func(field *evidence.Schema) bool {
			return !goesWithoutSaying(v.Field(field.Name), field)
		})
	}
	return slices.ContainsFunc(schema.Defaults, func(source evidence.Default) bool {
		if !source.Terraform || source.Current == nil {
			return false
		}
		value, known := source.Current()
		return !known || evidence.Alike(&value, v)
	})
}

// explainImport explains the Check that follows an import's Read.
func explainImport(imp *importCheck, read *readRecord, program, checked *evidence.Value, failures []*pulumirpc.CheckFailure) (findings []*draft) {
	// The Plugin Framework bridge drops nothing but zeros and defaults.
	if imp.Schema.Is().Origin == evidence.SDKv2 {
		findings = droppedOnImport(imp, read.state, read.inputs, nil)
	} else if imp.Schema != nil && imp.kind() == sdkv2 {
		findings = droppedOnImport(imp, read.state, read.inputs, checked)
	}
	if len(failures) == 0 {
		return findings
	}
	r := lineage.Resource{Root: lineage.Stages{Program: program, Checked: checked, Stored: read.state}, Schema: imp.Schema, HasProgram: true}
	r.Properties(lineage.Program, func(n *lineage.Node) { findings = append(findings, listOf(importFails.judge(imp, n))...) })
	// Each may take a walk, and a few tell the user enough.
	const mostFailures = 50
	for _, failure := range failures[:min(len(failures), mostFailures)] {
		imp.rejection = failure.GetReason()
		for _, n := range rejected(imp, &r, failure) {
			findings = append(findings, listOf(importRejected.judge(imp, n))...)
		}
	}
	return findings
}

// argumentPattern is how SDKv2 names a missing field of a block, where the bridge's own path stops at the block.
var argumentPattern = regexp.MustCompile(`The argument "([\w.]+)" is required`)

// rejected returns the paths that a failure is about. That is the whole resource, if it names none and only asks for more.
func rejected(imp *importCheck, r *lineage.Resource, failure *pulumirpc.CheckFailure) (nodes []*lineage.Node) {
	if match := argumentPattern.FindStringSubmatch(failure.GetReason()); match != nil {
		// Terraform counts a set's elements in its own order.
		wanted := imp.Schema.PulumiPath(strings.Split(match[1], ".")).WithoutIndexes()
		r.Properties(lineage.Program, func(n *lineage.Node) {
			if len(wanted) > 1 && n.Step == wanted[len(wanted)-1] && n.Program.IsNull() && slices.Equal(n.Path().WithoutIndexes(), wanted) {
				nodes = append(nodes, n)
			}
		})
	}
	path, named := failedPath(imp, failure, r.Root.Program)
	switch {
	case len(nodes) > 0:
		return nodes
	case named:
		return []*lineage.Node{r.At(path)}
	case noneOfPattern.MatchString(failure.GetReason()):
		return []*lineage.Node{r.At(nil)}
	default:
		return nil
	}
}

// fromCloud reports whether the program's value is the one that the import read. Only then is its failure the import's.
func fromCloud(n *lineage.Node) bool {
	return !n.Program.IsNull() && evidence.Survives(n.Program, n.Stored, n.Schema)
}

// requiredPattern is how the bridge words a missing property.
var requiredPattern = regexp.MustCompile(`^Missing required property '([^']+)'`)

// failedPath reads the path from a check failure. A path in free text could be a value, so it counts only if
// the program or the schema has it.
func failedPath(imp *importCheck, failure *pulumirpc.CheckFailure, program *evidence.Value) (evidence.Path, bool) {
	text := failure.GetProperty()
	if match := requiredPattern.FindStringSubmatch(failure.GetReason()); text == "" && match != nil {
		text = match[1]
	}
	lead := "Examine values at '" + urns.Name(imp.urn) + "."
	if start := strings.LastIndex(failure.GetReason(), lead); text == "" && start >= 0 {
		text = strings.TrimSuffix(failure.GetReason()[start+len(lead):], "'.")
	}
	text, _, _ = strings.Cut(text, "[?]")
	path := evidence.ParsePath(text)
	vouchedFor := failure.GetProperty() != "" || program.At(path) != nil || imp.Schema.At(path).Is().Name != ""
	return path, len(path) > 0 && text != "" && vouchedFor
}

// leftOut offers what keeps a property that an import dropped as the cloud has it. A Computed one needs only
// to stay out of the program; any other would be removed.
func (f *draft) leftOut(n *lineage.Node) *draft {
	f.needless = true
	if n.Traits().Computed {
		return f.offering(note.ActionRemove)
	}
	return f.offering(note.ActionIgnoreChanges)
}

// onlyWarned corrects a finding on a validation failure that `pulumi import` passes over.
func onlyWarned(f *finding.Finding) {
	if f.Effect == note.EffectError {
		f.Effect = note.EffectNone
		f.Add(finding.Say("`pulumi import` only warns about this, but a program with these inputs fails."))
	}
}
