package analysis

import (
	"errors"
	"sync"

	"github.com/diffexplain/diffexplain/cmd/pulumi-diff-explain/internal/grpclog"
	"github.com/diffexplain/diffexplain/internal/evidence"
)

// registration is the part of a RegisterResource request that a provider never sees.
type registration struct {
	ignoreChanges, replaceOnChanges, secretOutputs, replaceWith []string
	dependencies                                                map[string]dependency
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
		a.instances.register(entry)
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
	if fields["deletedWith"] != nil || fields["replaceWith"] != nil {
		a.resource(urn)
	}
	if a.resources[urn] == nil && !ignores && !secret {
		return urn, nil
	}
	var request registration
	if !fields.Decode(map[string]any{
		"ignoreChanges": &request.ignoreChanges, "replaceOnChanges": &request.replaceOnChanges,
		"additionalSecretOutputs": &request.secretOutputs, "propertyDependencies": &request.dependencies, "replaceWith": &request.replaceWith,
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
		known.replacedWith = append(request.replaceWith, fields.Text("deletedWith"))
		if known.hasKeys {
			a.marksOf(urn).Show(program())
		}
	}
	return urn, nil
}
