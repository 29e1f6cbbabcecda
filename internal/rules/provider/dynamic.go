package provider

import (
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
)

// A dynamic provider of Pulumi's Node.js or Python SDK is code in the program. Its user is its author, and needs no
// way round its faults.

// providerCodeKey is the input in which those SDKs serialize that code.
const providerCodeKey = "__provider"

func changedProviderCode(c *call, n *lineage.Node) *draft {
	if n.Step.Key != providerCodeKey || !urns.IsDynamic(c.urn) {
		return nil
	}
	f := found(InputChanged, "The code of your dynamic provider changed, or a value that it captures. Pulumi counts both as inputs.")
	return f.refined("provider-code").recurring(note.RecursNo).
		advising("To avoid this update, give the provider a `diff` method that compares only the inputs that matter.")
}

// suspectUnreturned completes a dynamic provider's answer that names no property, when nothing is edited. Its diff is
// given the outputs as the old values, so it most likely misses an input there.
func (d *diff) suspectUnreturned() {
	if !urns.IsDynamic(d.urn) || !d.Answer.Changes || len(d.Answer.Paths) > 0 {
		return
	}
	for _, key := range evidence.Keys(d.Root.Checked) {
		if key != providerCodeKey && d.Root.Stored.Field(key).IsNull() && !d.Root.Checked.Field(key).IsNull() {
			d.Answer.Add(evidence.Path{evidence.Key(key)}, d.Answer.Replaces)
		}
	}
}

// forDynamicProvider drops what is said of code that the provider's own diff passes over, and turns each fix for a
// fault of the provider's into the edit that mends it.
func forDynamicProvider(c *call, findings []*draft) []*draft {
	if !urns.IsDynamic(c.urn) {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(f *draft) bool { return f.Path.Top() == providerCodeKey && !f.Changes() })
	for _, f := range findings {
		if advice := units[f.Cause].inDynamicProvider; advice != "" && f.root == nil {
			f.Offers, f.Advice, f.ProviderFix = nil, advice, ""
		}
	}
	return findings
}
