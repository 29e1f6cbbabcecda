package analysis

import (
	"bytes"
	"encoding/json"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/secrets"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

func hasSecret(data []byte) bool {
	return bytes.Contains(data, []byte(pulumi.SecretSig)) || bytes.Contains(data, []byte(pulumi.OutputValueSig))
}

func isNested(path string) bool { return strings.ContainsAny(path, ".[") }

func (a *Analysis) marksOf(urn string) *secrets.Marks {
	if a.marks[urn] == nil {
		a.marks[urn] = &secrets.Marks{}
	}
	return a.marks[urn]
}

// markSecrets reads the marks in property bags from the engine's side. They reach a bridged provider unmarked.
func (a *Analysis) markSecrets(urn string, bags ...json.RawMessage) {
	for _, bag := range bags {
		if !hasSecret(bag) {
			continue
		}
		var decoder evidence.Decoder
		if decoder.Decode(a.bags.Decode(bag)) == nil || decoder.TooLarge {
			a.marksOf(urn).MarkAll()
		}
		a.marksOf(urn).Mark(decoder.Secrets...)
	}
}

// inDoubt reports whether a resource may have secrets that nothing read has shown. Only events and state have the marks of
// the recorded inputs and outputs. Calls with no registration near them, and no refresh, are an import or an excerpt.
// That shows as much as the wrap sees, so its keys are printed on the same request.
func (a *Analysis) inDoubt(r *resource) bool {
	isExcerpt := a.Seen.Registrations == 0 && !r.refreshed
	return !r.hasMarks && (!isExcerpt || !a.options.ShowsKeys)
}

// revise cuts every path at the secrets of its resource, and fits the fixes to what the engine's side has added.
func (a *Analysis) revise(all []*report.Line) {
	for urn, lines := range linesByURN(all) {
		notes := make([]explain.Note, len(lines))
		for i, line := range lines {
			notes[i] = line.Note
		}
		view := a.viewOf(urn, notes)
		var shorten func(string) string
		if view != nil {
			shorten = view.CutText
		}
		explain.Revise(notes, shorten)
		for i, line := range lines {
			if notes[i].Path != line.Path {
				notes[i].TFPath = view.Schema.TerraformPath(evidence.ParsePath(notes[i].Path))
				a.Seen.CutInDoubt = a.Seen.CutInDoubt || view.Doubt
			}
			line.Note = notes[i]
			a.copies.shareIn(&line.Note)
		}
	}
}

// viewOf gathers all that is known of a resource's secrets. It returns nil if none of its paths could need cutting.
func (a *Analysis) viewOf(urn string, notes []explain.Note) *secrets.View {
	r := a.resource(urn)
	if !r.hasKeys {
		return nil
	}
	view := &secrets.View{Marks: a.marksOf(urn), Schema: a.schemaOf(urn), Doubt: a.inDoubt(r)}
	if !view.Any() && !view.Doubt && view.Schema == nil {
		return nil
	}
	if r.read != nil && view.Any() {
		response := r.read.Answer()
		for _, bag := range []json.RawMessage{r.read.Fields()["properties"], r.read.Fields()["inputs"], response["properties"]} {
			view.Hide(new(evidence.Decoder).Decode(a.bags.Decode(bag)))
		}
	}
	for i := range notes {
		view.Learn(evidence.ParsePath(notes[i].Path))
	}
	return view
}
