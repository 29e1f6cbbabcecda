package analysis

import (
	"cmp"
	"errors"
	"sync"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// registration is the part of a RegisterResource request that a provider never sees.
type registration struct {
	ignoreChanges, replaceOnChanges, secretOutputs []string
}

var errRegistration = errors.New("this RegisterResource call is not one that Pulumi writes")

// waitingBytes bounds the calls that wait for their resource's registration to be logged. Only a refresh, or a log
// without registrations, reaches it.
const waitingBytes = 64 << 20

// waiting holds the calls that a registration needs.
type waiting struct {
	byURN map[string]earlierCalls
	bytes int
}

// earlierCalls is a resource's last Check of an update, which has the inputs after ignoreChanges, the Read of a
// refresh, which has them as they were recorded before, and its last Diff, or for a provider its first.
type earlierCalls struct {
	check, read, diff *grpclog.Entry
	bytes             int
}

func (w *waiting) keep(urn string, entry *grpclog.Entry) {
	rpc, _ := entry.ProviderRPC()
	isUpdate := rpc == "Check" && len(entry.Fields()["olds"]) > len("{}")
	if !isUpdate && rpc != "Read" && rpc != "Diff" && rpc != "DiffConfig" {
		return
	}
	calls := w.take(urn)
	if w.byURN == nil || w.bytes > waitingBytes {
		*w = waiting{byURN: map[string]earlierCalls{}}
	}
	calls.bytes += entry.Bytes()
	switch rpc {
	case "Read":
		calls.read = entry
	case "Check":
		calls.check, calls.diff = entry, nil
	case "Diff":
		calls.diff = entry
	default:
		calls.diff = cmp.Or(calls.diff, entry)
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
		a.transforms.learn(entry)
		return nil
	}
	var urn string
	if response := entry.Answer(); response == nil || !response.Decode(map[string]any{"urn": &urn}) {
		return errRegistration
	}
	p, calls := a.reach(urn), a.waiting.take(urn)
	if p.checks == 0 {
		// It is that of a refresh.
		calls.diff = nil
	}
	urn = p.urn // Its text is shared.
	a.applyTransforms(p, entry, calls)
	a.pass(p, entry, calls)
	err := a.explainRegistration(urn, entry, calls)
	if p.custom {
		a.directory.Learn(urn, p.parent)
	}
	a.tape.record(urn, entry)
	if a.options.Compares {
		a.hold(urn)
	}
	a.tape.release(urn)
	return err
}

func (a *Analysis) explainRegistration(urn string, entry *grpclog.Entry, calls earlierCalls) error {
	fields, response := entry.Fields(), entry.Answer()
	ignores := calls.check != nil && fields["ignoreChanges"] != nil
	// In a log of several runs, a secret may be seen before the run that has the note.
	secret := hasSecret(fields["object"]) || hasSecret(response["object"]) || fields["additionalSecretOutputs"] != nil
	if a.resources[urn] == nil && !ignores && !secret {
		return nil
	}
	var request registration
	if !fields.Decode(map[string]any{
		"ignoreChanges": &request.ignoreChanges, "replaceOnChanges": &request.replaceOnChanges,
		"additionalSecretOutputs": &request.secretOutputs,
	}) {
		return errRegistration
	}
	var decoder evidence.Decoder
	program := sync.OnceValue(func() *evidence.Value { return decoder.Decode(a.bags.Decode(fields["object"])) })
	if ignores && program() != nil {
		kept := decoder.Decode(a.bags.Decode(calls.check.Fields()["news"]))
		if kept != nil && !decoder.TooLarge {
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
		known.replaceOnChanges = nil
		if request.replaceOnChanges != nil {
			known.replaceOnChanges = evidence.ParsePatterns(request.replaceOnChanges)
		}
		if known.hasKeys {
			a.marksOf(urn).Show(program())
		}
	}
	return nil
}
