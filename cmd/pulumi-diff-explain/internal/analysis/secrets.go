package analysis

import (
	"bytes"
	"encoding/json"
	"strings"

	pulumi "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/report"
	"github.com/diffexplain/diffexplain/internal/secrets"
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

// inDoubt reports whether a resource may have secrets that nothing read has shown. Only events have the marks of
// the recorded inputs and state. Calls with no registration near them, and no refresh, are an import, which has
// no past, or an excerpt, which shows as much as the wrap sees.
func (a *Analysis) inDoubt(r *resource) bool {
	return !r.inEvents && a.Seen.Calls > 0 && (a.Seen.Registrations > 0 || r.refreshed)
}

// concealSecrets cuts every path at the secrets of its resource.
func (a *Analysis) concealSecrets() {
	byURN := map[string][]*report.Line{}
	for i := range a.lines {
		if line := &a.lines[i]; a.resource(line.URN).hasKeys {
			byURN[line.URN] = append(byURN[line.URN], line)
		}
	}
	for urn, lines := range byURN {
		view := secrets.View{Marks: a.marksOf(urn), Schema: a.schemaOf(urn), Doubt: a.inDoubt(a.resource(urn))}
		if read := a.resource(urn).read; read != nil && view.Any() {
			response, _ := grpclog.Split(read.Response)
			for _, bag := range []json.RawMessage{read.Fields()["properties"], read.Fields()["inputs"], response["properties"]} {
				view.Hide(new(evidence.Decoder).Decode(a.bags.Decode(bag)))
			}
		}
		if view.Any() || view.Doubt || view.Schema != nil {
			a.Seen.CutInDoubt = conceal(lines, view) && view.Doubt || a.Seen.CutInDoubt
		}
	}
}

// conceal reports whether it cut any path.
func conceal(lines []*report.Line, view secrets.View) bool {
	for _, line := range lines {
		view.Learn(evidence.ParsePath(line.Path))
	}
	cutIn := map[string]bool{}
	for _, line := range lines {
		if line.CausedByURN == "" {
			line.CausedBy = view.CutText(line.CausedBy)
		}
		if cut := view.CutText(line.Path); cut != line.Path {
			path := evidence.ParsePath(cut)
			line.Path, line.TFPath, cutIn[path.Top()] = cut, view.Schema.TerraformPath(path), true
		}
	}
	for _, line := range lines {
		// A fix lists the paths of all like notes in its property.
		if before, _, listed := strings.Cut(line.Fix, "ignoreChanges: ["); listed && cutIn[evidence.ParsePath(line.Path).Top()] {
			line.Fix = before + "ignoreChanges on the property, which also hides your later edits there."
		}
	}
	return len(cutIn) > 0
}
