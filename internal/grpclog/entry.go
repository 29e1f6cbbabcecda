package grpclog

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/report"
)

// Entry is one entry of a gRPC log or, if Version is set, one line of a report.
type Entry struct {
	Method   string          `json:"method"`
	Progress string          `json:"progress"`
	Request  json.RawMessage `json:"request"`
	Response json.RawMessage `json:"response"`
	Errors   []string        `json:"errors"`
	Metadata struct {
		// Name is the plugin's, which for a parameterized provider is not the package's.
		Name string `json:"name"`
	} `json:"metadata"`

	report.Line
}

// Started reports whether this is the first of a call's two entries, which has no outcome.
func (e *Entry) Started() bool { return e.Progress == "request_started" }

// ProviderRPC returns the short name of a call to a resource provider.
func (e *Entry) ProviderRPC() (string, bool) {
	return strings.CutPrefix(e.Method, "/pulumirpc.ResourceProvider/")
}

func messagesOf(rpc string) (request, response proto.Message) {
	switch rpc {
	case "Check":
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
	case "Parameterize":
		return &pulumirpc.ParameterizeRequest{}, &pulumirpc.ParameterizeResponse{}
	case "GetPluginInfo":
		return nil, &pulumirpc.PluginInfo{}
	default:
		return nil, nil
	}
}

// Call decodes a finished provider call. It returns nil for one that has no outcome or explains nothing.
func (e *Entry) Call() (*explain.Call, error) {
	rpc, _ := e.ProviderRPC()
	call := &explain.Call{RPC: rpc}
	call.Request, call.Response = messagesOf(rpc)
	answered := len(e.Response) > 0 && string(e.Response) != "null"
	if e.Started() || call.Request == nil && call.Response == nil || !answered && len(e.Errors) == 0 {
		return nil, nil
	}
	if len(e.Errors) > 0 {
		call.Err, call.Response = errors.New(strings.Join(e.Errors, "\n")), nil
	}
	if Unmarshal(e.Request, call.Request) != nil {
		return nil, fmt.Errorf("the request of this %s call is not one that Pulumi writes", rpc)
	}
	if Unmarshal(e.Response, call.Response) != nil {
		return nil, fmt.Errorf("the response of this %s call is not one that Pulumi writes", rpc)
	}
	return call, nil
}

// Unmarshal decodes a message, ignoring the fields of later Pulumi versions. Its error may quote the data.
func Unmarshal(data json.RawMessage, message proto.Message) error {
	if len(data) == 0 || message == nil {
		return nil
	}
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, message)
}
