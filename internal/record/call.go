package record

import (
	"fmt"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// Call is one call to a provider.
type Call struct {
	// Entry is the number of its entry over all the logs that were read, and Line where that begins in its file.
	Entry, Line int
	// RPC is the method's short name. URN is empty for a call that is about no resource.
	RPC, URN string
	// Plugin is the name of the program that served it, which for a parameterized provider is not the package's.
	Plugin            string
	Request, Response Message
	// Err is [evidence.ErrUnanswered] for a call that never ended.
	Err error
	// Start and End are zero where the log has no times.
	Start, End time.Time
	// IsWrapped is set when the provider's own wrap has explained it.
	IsWrapped bool

	answer *lineage.Answer
}

// messagesOf returns empty messages for the parts of a call that are kept. Either may be nil.
func messagesOf(rpc string, hasFailed bool) (request, response proto.Message) {
	switch rpc {
	case "Check", "CheckConfig", "CheckConfig2":
		return &pulumirpc.CheckRequest{}, &pulumirpc.CheckResponse{}
	case "Diff", "DiffConfig":
		return &pulumirpc.DiffRequest{}, &pulumirpc.DiffResponse{}
	case "Read":
		return &pulumirpc.ReadRequest{}, &pulumirpc.ReadResponse{}
	case "Create":
		return &pulumirpc.CreateRequest{}, &pulumirpc.CreateResponse{}
	case "Update":
		return &pulumirpc.UpdateRequest{}, &pulumirpc.UpdateResponse{}
	case "Delete":
		return &pulumirpc.DeleteRequest{}, nil
	case "Configure":
		return &pulumirpc.ConfigureRequest{}, nil
	case "Handshake":
		return &pulumirpc.ProviderHandshakeRequest{}, nil
	case "GetPluginInfo":
		return nil, &pulumirpc.PluginInfo{}
	case "Parameterize":
		return &pulumirpc.ParameterizeRequest{}, &pulumirpc.ParameterizeResponse{}
	}
	// These matter only when they fail.
	switch {
	case hasFailed && rpc == "Construct":
		return &pulumirpc.ConstructRequest{}, nil
	case hasFailed && rpc == "Invoke":
		return &pulumirpc.InvokeRequest{}, nil
	case hasFailed && rpc == "Call":
		return &pulumirpc.CallRequest{}, nil
	default:
		return nil, nil
	}
}

func (r *Record) newCall(entry *grpclog.Entry, number int) (call *Call, err error) {
	rpc, _ := entry.ProviderRPC()
	call = &Call{
		Entry: number, Line: entry.StartLine, RPC: rpc, Plugin: entry.Metadata.Name,
		Err: entry.Failure(), Start: entry.StartTime(), End: entry.EndTime(),
	}
	request, response := messagesOf(rpc, call.Err != nil)
	if request != nil {
		if call.Request, err = r.store.decode(entry.Request, request); err != nil {
			return nil, fmt.Errorf("the request of this %s call is not one that Pulumi writes", rpc)
		}
	}
	if response != nil && call.Err == nil && entry.Answered() {
		if call.Response, err = r.store.decode(entry.Response, response); err != nil {
			return nil, fmt.Errorf("the response of this %s call is not one that Pulumi writes", rpc)
		}
	}
	// The SDK that we build with lacks this call, which has another name for the settings.
	if settings := Bag(entry.Fields()["newInputs"]); rpc == "CheckConfig2" && settings.Struct() != nil {
		call.Request.bags["news"] = r.store.keep(settings)
	}
	call.URN = urns.Of(request)
	call.IsWrapped = call.URN != "" && r.Resource(call.URN).IsWrapped
	return call, nil
}

func (r *Record) keep(call *Call) {
	r.Calls = append(r.Calls, call)
	resource := r.resource(call.URN)
	resource.Calls = append(resource.Calls, call)
}

// readCall returns nil for an entry that only starts a call.
func (r *Record) readCall(entry *grpclog.Entry) (*Call, error) {
	r.CallEntries++
	if entry.Started() {
		r.open.start(entry, r.entry)
		return nil, nil
	}
	r.open.end(entry)
	call, err := r.newCall(entry, r.entry)
	if err != nil {
		return nil, err
	}
	r.Providers.follow(call, entry)
	switch call.RPC {
	case "Create":
		r.readCreate(call)
	case "Delete":
		r.readDelete(call)
	case "Check", "CheckConfig":
		declaration := r.reach(call.URN)
		declaration.Checks++
		if !urns.IsProvider(call.URN) {
			declaration.Operation.checks = true
		}
	case "Read":
		// An import's Read has no state to compare with.
		if !call.State().IsEmpty() {
			r.resource(call.URN).IsRefreshed = true
		}
	case "Configure":
		r.noteConfigure(call.URN)
	}
	r.keep(call)
	r.resource(call.URN).pending.add(call)
	return call, nil
}

// ID is that of the resource which the request is about, or "".
func (c *Call) ID() string {
	if request, hasID := c.Request.Fields.(interface{ GetId() string }); hasID {
		return request.GetId()
	}
	return ""
}

// IsPreview reports whether a Create or an Update is only part of a preview.
func (c *Call) IsPreview() bool {
	request, canPreview := c.Request.Fields.(interface{ GetPreview() bool })
	return canPreview && request.GetPreview()
}

// Inputs are those that the request asks for. A Read has the recorded ones.
func (c *Call) Inputs() Bag {
	switch c.RPC {
	case "Create":
		return c.Request.bags["properties"]
	case "Read":
		return c.Request.bags["inputs"]
	default:
		return c.Request.bags["news"]
	}
}

// OldInputs are those that state records. An older engine sends them only to Check.
func (c *Call) OldInputs() Bag {
	if c.RPC == "Check" {
		return c.Request.bags["olds"]
	}
	return c.Request.bags["old_inputs"]
}

// State is the outputs that a Diff or a Read is given.
func (c *Call) State() Bag {
	if c.RPC == "Read" {
		return c.Request.bags["properties"]
	}
	return c.Request.bags["olds"]
}

// ReturnedState is the outputs that a Read, Create or Update gave back.
func (c *Call) ReturnedState() Bag {
	if c == nil {
		return ""
	}
	return c.Response.bags["properties"]
}

// Settings are those that a Configure gives.
func (c *Call) Settings() Bag { return c.Request.bags["args"] }

// DiffResponse is nil for any other call, and for a nil one.
func (c *Call) DiffResponse() *pulumirpc.DiffResponse {
	if c == nil {
		return nil
	}
	return fieldsOf[*pulumirpc.DiffResponse](c.Response)
}

// Answer returns what a Diff answered. It is nil if there is no such call, or if it failed or left the answer to the engine.
func (c *Call) Answer() *lineage.Answer {
	response := c.DiffResponse()
	if response.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN {
		return nil
	}
	if c.answer == nil {
		answer := lineage.ReadAnswer(response)
		c.answer = &answer
	}
	return c.answer
}

// IsRejection reports whether a Check answered with failures.
func (c *Call) IsRejection() bool {
	return c.RPC == "Check" && len(fieldsOf[*pulumirpc.CheckResponse](c.Response).GetFailures()) > 0
}
