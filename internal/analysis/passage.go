package analysis

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// passageBytes bounds the values that are kept of the resources that change. Later ones are not followed to their origin.
const passageBytes = 256 << 20

// passage is what one run did with a resource.
type passage struct {
	run                   *run
	urn, parent, provider string
	// id is the one that it had, if a Diff shows that, and newID the one that it has now, if that is known.
	id, newID string
	// entry is the number of its registration, or 0 if the program did not get that far.
	entry  int
	custom bool
	// isLookup is set for a resource that the program only reads, such as a reference to another stack.
	isLookup bool
	// checks counts the provider's Checks. The engine makes a second one for a replacement.
	checks                   int
	diffed, refreshed, fails bool
	// isQuiet is set if nothing was to be explained by the time that it was registered.
	isQuiet bool
	// varies is set if two runs of the program gave it different inputs.
	varies  bool
	options options
	// op is that of its step, where that is known.
	op string
	// dependencies is by top-level input, and is kept where the stages are.
	dependencies json.RawMessage
	storedStages
	// again is the inputs that went to Check in a second preview.
	again json.RawMessage
	// transform is nil if none ran.
	transform *transformation
}

func (r *run) passage(urn string) *passage {
	if r.passages[urn] == nil {
		r.passages[urn] = &passage{run: r, urn: urn}
	}
	return r.passages[urn]
}

// reach notes that a run of the program has come to a resource.
func (a *Analysis) reach(urn string) *passage {
	urn = a.copies.share(urn)
	return a.openRun(urns.StackOf(urn)).passage(urn)
}

// passageAt returns the passage that an entry about a resource is part of, or an empty one. Entry 0 gives the last.
func (a *Analysis) passageAt(urn string, entry int) *passage {
	if r := a.runs.of(urn, entry); r != nil && r.passages[urn] != nil {
		return r.passages[urn]
	}
	return &passage{run: &run{}, urn: urn}
}

func (a *Analysis) linesByPassage() map[*passage][]*report.Line {
	byPassage := map[*passage][]*report.Line{}
	for _, line := range a.lines {
		if p := a.passageAt(line.URN, line.Entry); p.entry > 0 {
			byPassage[p] = append(byPassage[p], line)
		}
	}
	return byPassage
}

// hasNoProvider is true of a component, and of what the engine itself serves.
func (p *passage) hasNoProvider() bool { return !p.custom || urns.Package(p.urn) == enginePackage }

const enginePackage = "pulumi"

// pass completes a passage from its registration.
func (a *Analysis) pass(p *passage, entry *grpclog.Entry, calls earlierCalls) {
	request, response := entry.Fields(), entry.Answer()
	p.entry = entry.Number
	p.newID = response.Text("id")
	p.parent = a.copies.share(request.Text("parent"))
	p.provider = a.copies.share(request.Text("provider"))
	p.custom = string(request["custom"]) == "true"
	p.options = a.optionsIn(request)
	p.fails = response["result"] != nil
	p.diffed, p.refreshed = calls.diff != nil, calls.read != nil
	p.run.reads = p.run.reads || p.refreshed
	p.id = p.newID
	if p.diffed && !bytes.Equal(calls.diff.Fields()["id"], response["id"]) {
		p.id = cmp.Or(calls.diff.Fields().Text("id"), p.id)
	}
	drifted := p.refreshed && !bytes.Equal(calls.read.Fields()["properties"], calls.read.Answer()["properties"])
	if isUnasked := p.checks == 0 && !urns.IsStack(p.urn); isUnasked || p.transform.overwrites() {
		// Its notes come only at the end, when it is too late to gather its secrets.
		a.resource(p.urn).hasKeys = true
	}
	p.isQuiet = a.resources[p.urn] == nil
	// The provider of a remote component has registered it already, with the inputs that state records.
	if p.isQuiet && !drifted && !urns.IsProvider(p.urn) || string(request["remote"]) == "true" || a.passageBytes > passageBytes {
		return
	}
	bags := p.open()
	bags.program = request["object"]
	bags.unchecked = request["object"]
	bags.after = response["object"]
	p.dependencies = bytes.Clone(request["propertyDependencies"])
	if calls.check != nil {
		bags.unchecked = calls.check.Fields()["news"]
	}
	if p.diffed {
		bags.checked = calls.diff.Fields()["news"]
		bags.recorded = calls.diff.Fields()["oldInputs"]
		bags.before = calls.diff.Fields()["olds"]
	}
	if drifted {
		bags.before = calls.read.Fields()["properties"]
	}
	// Where there is a tape, it holds most of these entries whole, and copies would only add to that.
	if a.tape != nil {
		a.passageBytes += entry.Bytes() + calls.bytes
	} else {
		a.passageBytes += p.pack(*bags) + len(p.dependencies)
	}
}

// recall takes the old inputs and outputs from a step, where no Diff has shown them.
func (p *passage) recall(inputs, outputs json.RawMessage) {
	bags := p.bags()
	isKept := bags.program != nil || p.isLookup
	isWhole := bags.recorded != nil && bags.before != nil
	if isKept && !isWhole {
		p.open().recorded = firstBag(bags.recorded, inputs, []byte("{}"))
		p.open().before = firstBag(bags.before, outputs, []byte("{}"))
	}
}

func (a *Analysis) readLookup(entry *grpclog.Entry) {
	urn := entry.Answer().Text("urn")
	if urn == "" {
		return
	}
	delete(a.refreshed, urn)
	p := a.reach(urn)
	p.entry = entry.Number
	p.id = entry.Fields().Text("id")
	p.parent = entry.Fields().Text("parent")
	p.custom = true
	p.isLookup = true
	p.newID = p.id
	if a.passageBytes <= passageBytes {
		p.open().after = entry.Answer()["properties"]
		a.passageBytes = a.passageBytes + entry.Bytes()
	}
}

// decode returns nil for a bag that is missing or too large.
func (a *Analysis) decode(bag json.RawMessage) *evidence.Value {
	value, _ := a.decodeMasked(bag)
	return value
}

// decodeMasked also returns where the secrets are. In events and in state they have no value.
func (a *Analysis) decodeMasked(bag json.RawMessage) (*evidence.Value, *evidence.PathSet) {
	var decoder evidence.Decoder
	value := decoder.Decode(a.bags.Decode(bag))
	if !decoder.TooLarge {
		return value, evidence.NewPathSet(decoder.Secrets...)
	}
	return nil, nil
}

func firstBag(bags ...json.RawMessage) json.RawMessage {
	for _, bag := range bags {
		if bag != nil {
			return bag
		}
	}
	return nil
}
