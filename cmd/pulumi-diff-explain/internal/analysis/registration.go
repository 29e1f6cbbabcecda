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

// waitingBytes bounds the calls that wait for their resource's registration to be logged. Only a refresh, or a log
// without registrations, reaches it.
const waitingBytes = 64 << 20

// waiting holds the calls from which a registration learns what ignoreChanges did.
type waiting struct {
	byURN map[string]earlierCalls
	bytes int
}

// earlierCalls is a resource's last Check of an update, which has the inputs after ignoreChanges, and the Read of a
// refresh, which has them as they were recorded before.
type earlierCalls struct {
	check, read *grpclog.Entry
	bytes       int
}

func (w *waiting) keep(urn string, entry *grpclog.Entry) {
	rpc, _ := entry.ProviderRPC()
	if isUpdate := rpc == "Check" && len(entry.Fields()["olds"]) > len("{}"); !isUpdate && rpc != "Read" {
		return
	}
	calls := w.take(urn)
	if w.byURN == nil || w.bytes > waitingBytes {
		*w = waiting{byURN: map[string]earlierCalls{}}
	}
	if calls.bytes += entry.Bytes(); rpc == "Read" {
		calls.read = entry
	} else {
		calls.check = entry
	}
	w.byURN[urn], w.bytes = calls, w.bytes+calls.bytes
}

func (w *waiting) take(urn string) earlierCalls {
	calls := w.byURN[urn]
	delete(w.byURN, urn)
	w.bytes -= calls.bytes
	return calls
}

func (a *Analysis) readRegistration(entry *grpclog.Entry) error {
	a.Seen.Registrations++
	if !entry.Answered() {
		a.instances.register(entry)
		return nil
	}
	urn, err := a.explainRegistration(entry)
	if a.reach(urn); string(entry.Fields()["custom"]) == "true" {
		a.directory.Learn(urn, entry.Fields().Text("parent"))
	}
	if a.tape.record(urn, entry); a.options.Compares {
		a.hold(urn)
	}
	a.tape.release(urn)
	return err
}

func (a *Analysis) explainRegistration(entry *grpclog.Entry) (urn string, err error) {
	response, isObject := grpclog.Split(entry.Response)
	if !isObject || !response.Decode(map[string]any{"urn": &urn}) {
		return "", errRegistration
	}
	fields, calls := entry.Fields(), a.waiting.take(urn)
	ignores := calls.check != nil && fields["ignoreChanges"] != nil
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
		if kept := decoder.Decode(a.bags.Decode(calls.check.Fields()["news"])); kept != nil && !decoder.TooLarge {
			a.explainIgnored(urn, program(), kept, calls.read, evidence.ParsePatterns(request.ignoreChanges))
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
		known.options = optionsIn(fields)
		known.replacedWith = append([]string{fields.Text("deletedWith")}, request.replaceWith...)
		if known.hasKeys {
			a.marksOf(urn).Show(program())
		}
	}
	return urn, nil
}
