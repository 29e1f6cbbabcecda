package record

import (
	"cmp"
	"errors"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// pendingCalls has the calls about a resource that its next registration is to claim.
type pendingCalls struct{ check, diff, read *Call }

func (p *pendingCalls) add(call *Call) {
	switch call.RPC {
	case "Read":
		p.read = call
	case "Check":
		// The second Check of a replacement has no old inputs, and is not for the Diff.
		if p.check == nil || !call.OldInputs().IsEmpty() {
			p.check, p.diff = call, nil
		}
	case "Diff":
		p.diff = call
	case "DiffConfig":
		// Later ones are on the behalf of resources that move to the provider.
		p.diff = cmp.Or(p.diff, call)
	}
}

// reach notes that the open operation has come to a resource.
func (r *Record) reach(urn string) *Declaration {
	o := r.openOperation(urns.StackOf(urn))
	if o.declarations[urn] == nil {
		o.declarations[urn] = &Declaration{Operation: o, URN: urn}
	}
	return o.declarations[urn]
}

var errRegistration = errors.New("this RegisterResource call is not one that Pulumi writes")

func (r *Record) readRegistration(entry *grpclog.Entry) error {
	r.Registrations++
	request, response := &pulumirpc.RegisterResourceRequest{}, &pulumirpc.RegisterResourceResponse{}
	sent, err := r.store.decode(entry.Request, request)
	if err != nil {
		return errRegistration
	}
	if !entry.Answered() {
		r.Providers.readRegistration(request)
		r.transforms.learn(request.GetTransforms()...)
		return nil
	}
	returned, err := r.store.decode(entry.Response, response)
	if err != nil {
		return errRegistration
	}
	registration := &Registration{Entry: r.entry, Request: request, Program: sent.bags["object"], Outputs: returned.bags["object"]}
	registration.stackTrace = r.store.keep(Bag(entry.Fields()["stackTrace"]))
	r.transforms.apply(registration, &r.store)
	// A transform may have chosen another provider, and an older CLI logs no start.
	r.Providers.readRegistration(request)
	r.register(response, registration)
	return nil
}

func (r *Record) register(response *pulumirpc.RegisterResourceResponse, registration *Registration) {
	resource, d := r.resource(response.GetUrn()), r.reach(response.GetUrn())
	resource.registrations = append(resource.registrations, registration)
	if !d.IsRegistered() {
		resource.Declarations = append(resource.Declarations, d)
	}
	earlier := d.Registration
	d.Registration = *registration
	if registration.Request.GetRemote() {
		// Its provider has registered it already, with the inputs that state records.
		d.Program, d.Outputs = earlier.Program, earlier.Outputs
	}
	d.ID, d.NewID = response.GetId(), response.GetId()
	d.Fails = response.GetResult() != pulumirpc.Result_SUCCESS
	d.claim(resource.pending)
	resource.pending = pendingCalls{}
	if registration.Request.GetCustom() {
		r.Names.Learn(d.URN, registration.Request.GetParent())
	}
}

func (d *Declaration) claim(calls pendingCalls) {
	d.Check, d.Read = calls.check, calls.read
	// Without a Check, the Diff is that of a refresh.
	if calls.diff != nil && d.Checks > 0 {
		d.Diff = calls.diff
		d.ID = cmp.Or(d.Diff.ID(), d.ID)
		d.Recorded, d.OldOutputs = d.Diff.OldInputs(), d.Diff.State()
	}
	if d.Read != nil {
		d.Operation.reads = true
	}
	if d.HasDrifted() {
		d.OldOutputs = d.Read.State()
	}
}

// readLookup passes over an entry that it cannot read. A lookup gets no note of its own.
func (r *Record) readLookup(entry *grpclog.Entry) {
	request, response := &pulumirpc.ReadResourceRequest{}, &pulumirpc.ReadResourceResponse{}
	_, requestErr := r.store.decode(entry.Request, request)
	returned, responseErr := r.store.decode(entry.Response, response)
	if requestErr != nil || responseErr != nil || response.GetUrn() == "" {
		return
	}
	r.resource(response.GetUrn()).IsRefreshed = false
	d := r.reach(response.GetUrn())
	d.IsLookup = true
	d.ID, d.NewID = request.GetId(), request.GetId()
	d.Registration = Registration{
		Entry: r.entry, Outputs: returned.bags["properties"],
		Request: &pulumirpc.RegisterResourceRequest{Custom: true, Parent: request.GetParent()},
	}
}
