package analysis

import (
	"errors"
	"sync"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/lineage"
)

// registration is the part of a RegisterResource request that a provider never sees.
type registration struct {
	ignoreChanges, replaceOnChanges, secretOutputs []string
	dependencies                                   map[string]dependency
}

type dependency struct{ URNs []string }

var errRegistration = errors.New("this RegisterResource call is not one that Pulumi writes")

// checkedBytes bounds the Check requests that wait for their resource's registration to be logged. Only a log
// without registrations reaches it.
const checkedBytes = 64 << 20

// checkedInputs holds each resource's last Check of an update, which has the inputs after ignoreChanges.
type checkedInputs struct {
	byURN map[string]*grpclog.Entry
	bytes int
}

func (c *checkedInputs) keep(urn string, entry *grpclog.Entry) {
	if rpc, _ := entry.ProviderRPC(); rpc != "Check" || len(entry.Fields()["olds"]) <= len("{}") {
		return
	}
	if c.take(urn); c.byURN == nil || c.bytes > checkedBytes {
		*c = checkedInputs{byURN: map[string]*grpclog.Entry{}}
	}
	c.byURN[urn], c.bytes = entry, c.bytes+entry.Bytes()
}

func (c *checkedInputs) take(urn string) *grpclog.Entry {
	entry := c.byURN[urn]
	if entry != nil {
		delete(c.byURN, urn)
		c.bytes -= entry.Bytes()
	}
	return entry
}

func (a *Analysis) readRegistration(entry *grpclog.Entry) error {
	a.Seen.Registrations++
	if !entry.Answered() {
		return nil
	}
	urn, err := a.explainRegistration(entry)
	a.tape.record(urn, entry)
	a.tape.release(urn)
	return err
}

func (a *Analysis) explainRegistration(entry *grpclog.Entry) (urn string, err error) {
	response, isObject := grpclog.Split(entry.Response)
	if !isObject || !response.Decode(map[string]any{"urn": &urn}) {
		return "", errRegistration
	}
	fields, check := entry.Fields(), a.checked.take(urn)
	ignores := check != nil && fields["ignoreChanges"] != nil
	// In a log of several runs, a secret may be seen before the run that has the note.
	secret := hasSecret(fields["object"]) || hasSecret(response["object"]) || fields["additionalSecretOutputs"] != nil
	if a.resources[urn] == nil && !ignores && !secret {
		return urn, nil
	}
	var request registration
	if !fields.Decode(map[string]any{
		"ignoreChanges": &request.ignoreChanges, "replaceOnChanges": &request.replaceOnChanges,
		"additionalSecretOutputs": &request.secretOutputs, "propertyDependencies": &request.dependencies,
	}) {
		return urn, errRegistration
	}
	var decoder evidence.Decoder
	program := sync.OnceValue(func() *evidence.Value { return decoder.Decode(a.bags.Decode(fields["object"])) })
	if ignores && program() != nil {
		if kept := decoder.Decode(a.bags.Decode(check.Fields()["news"])); kept != nil && !decoder.TooLarge {
			a.explainIgnored(urn, program(), kept, evidence.ParsePatterns(request.ignoreChanges))
		}
	}
	for _, name := range request.secretOutputs {
		a.marksOf(urn).Mark(evidence.Path{evidence.Key(name)})
	}
	if secret {
		a.markSecrets(urn, fields["object"], response["object"])
	}
	if known := a.resources[urn]; known != nil {
		known.dependencies, known.replaceOnChanges = request.dependencies, evidence.ParsePatterns(request.replaceOnChanges)
		if known.hasKeys {
			a.marksOf(urn).Show(program())
		}
	}
	return urn, nil
}

// explainIgnored finds the edits that the engine took back before Check: where the program and Check's request part.
func (a *Analysis) explainIgnored(urn string, program, checked *evidence.Value, entries *evidence.PathSet) {
	schema := a.schemaOf(urn)
	lineage.Differences(program, checked, schema, func(n *lineage.Node) {
		path, wanted := n.Path(), n.Lead()
		if wanted.Kind() == evidence.Unknown || wanted.Kind() == evidence.Asset || !entries.Touches(path) {
			return
		}
		line := a.engineNote(urn, explain.Ignored, explain.EffectNone,
			"Your program's value differs from the recorded one, and ignoreChanges tells Pulumi to keep the recorded one.")
		line.Path, line.TFPath, line.Recurs = path.String(), schema.TerraformPath(path), explain.RecursUnknown
		line.Fix = "To apply the edit, take the property out of ignoreChanges for one `pulumi up`."
		// What the program leaves unset is more likely a default or an imported value than an edit.
		line.Standing = wanted.IsNull() && n.Parent.Traits().Type != evidence.MapType
		a.add(line)
	})
}

func (a *Analysis) applyReplaceOnChanges() {
	for i := range a.lines {
		line := &a.lines[i]
		updates := line.RPC == "Diff" && line.Operation == explain.OperationUpdate && line.Effect == explain.EffectUpdate
		entries := a.resource(line.URN).replaceOnChanges
		if !updates || line.Path == "" || !entries.HasAtOrBelow(nil) || !entries.Touches(evidence.ParsePath(line.Path)) {
			continue
		}
		line.Message += " The provider would update it in place, but the replaceOnChanges option makes that a replacement."
		line.Cause, line.Detail = explain.ReplaceOnChanges, string(line.Cause)
		line.Effect, line.Evidence = explain.EffectReplace, explain.EvidenceEngine
		if line.Fix == "" {
			line.Fix = "To update it in place, take the property out of replaceOnChanges."
		}
	}
}
