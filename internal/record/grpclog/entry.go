package grpclog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/explain"
	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/output/report"
)

// Entry is one entry of a gRPC log or, if Version is set, one line of a report.
type Entry struct {
	Method   string          `json:"method"`
	Progress string          `json:"progress"`
	Request  json.RawMessage `json:"-"`
	Response json.RawMessage `json:"-"`
	Errors   []string        `json:"errors"`
	// Timestamp is when the entry was written, and Duration the call's nanoseconds. Older CLIs give neither.
	Timestamp string  `json:"timestamp"`
	Duration  float64 `json:"duration"`
	Metadata  struct {
		// Name is the plugin's, which for a parameterized provider is not the package's.
		Name string `json:"name"`
	} `json:"metadata"`

	// Line is nil unless the entry has one of its fields.
	*report.Line

	// StartLine is where in the file the entry begins.
	StartLine int `json:"-"`
	// Number is for the reader to count entries with, over all its files.
	Number int `json:"-"`

	request, response Object
	urn               string
}

// Entries yields a log's entries and, if it does not end properly, an [*Error] last.
func Entries(input io.Reader) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		for stream := NewStream(input); ; {
			entry := &Entry{}
			err := stream.Next(entry, map[string]*json.RawMessage{"request": &entry.Request, "response": &entry.Response})
			entry.StartLine = stream.Line()
			if errors.Is(err, io.EOF) || !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// Started reports whether this is the first of a call's two entries, which has no outcome.
func (e *Entry) Started() bool {
	return e.Progress == "request_started" || e.Progress == "" && !e.Answered() && len(e.Errors) == 0
}

// StartTime is when the call began, or the zero time if the log does not say.
func (e *Entry) StartTime() time.Time {
	written, err := time.Parse(time.RFC3339Nano, e.Timestamp)
	if err != nil || e.Duration < 0 || e.Duration > float64(longestCall) {
		return written
	}
	return written.Add(-time.Duration(e.Duration))
}

// longestCall tells a duration from what the log has for a call whose start it did not note.
const longestCall = 30 * 24 * time.Hour

// Answered reports whether the entry has a response.
func (e *Entry) Answered() bool { return len(e.Response) > 0 && string(e.Response) != "null" }

// Bytes is about what the entry keeps in memory.
func (e *Entry) Bytes() int { return 1024 + len(e.Request) + len(e.Response) }

// Fields returns the request's fields, or none if it is no object.
func (e *Entry) Fields() Object {
	if e.request == nil {
		e.request, _ = Split(e.Request)
	}
	return e.request
}

// Answer returns the response's fields, or none if it is no object.
func (e *Entry) Answer() Object {
	if e.response == nil {
		e.response, _ = Split(e.Response)
	}
	return e.response
}

// URN returns the resource that the request names, or "".
func (e *Entry) URN() string {
	if e.urn == "" {
		e.urn = e.Fields().Text("urn")
	}
	return e.urn
}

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
	default:
		return nil, nil
	}
}

// requestOfFailed returns the request of a call that matters only when it fails.
func requestOfFailed(rpc string) proto.Message {
	switch rpc {
	case "CheckConfig", "CheckConfig2":
		return &pulumirpc.CheckRequest{}
	case "Configure":
		return &pulumirpc.ConfigureRequest{}
	case "Construct":
		return &pulumirpc.ConstructRequest{}
	case "Invoke":
		return &pulumirpc.InvokeRequest{}
	case "Call":
		return &pulumirpc.CallRequest{}
	default:
		return nil
	}
}

// Call decodes a provider call. For an entry that only starts one, it is a call that was never answered.
// It returns nil for a call that succeeded and explains nothing.
func (e *Entry) Call(bags *Bags) (*explain.Call, error) {
	rpc, _ := e.ProviderRPC()
	call := &explain.Call{RPC: rpc, Err: e.Failure()}
	call.Request, call.Response = messagesOf(rpc)
	switch {
	case call.Err != nil:
	case rpc == "CheckConfig":
		// Of these two only the order matters, and Configure has credentials.
		call.Request = &pulumirpc.CheckRequest{Urn: e.URN()}
		return call, nil
	case rpc == "Configure":
		call.Request = &pulumirpc.ConfigureRequest{Urn: proto.String(e.URN())}
		return call, nil
	case !e.Answered() || call.Request == nil && call.Response == nil:
		return nil, nil
	}
	if call.Err != nil {
		call.Request = cmp.Or(call.Request, requestOfFailed(rpc))
		call.Response = nil
	}
	request, isObject := e.Fields(), true
	if request == nil {
		_, isObject = Split(e.Request)
	}
	// Nothing is learnt from the properties of a preview's Create or Update.
	if call.Err == nil && string(request["preview"]) == "true" {
		request = Object{"urn": request["urn"], "preview": request["preview"]}
		call.Response = nil
	}
	if call.Request != nil && (!isObject || bags.unmarshal(request, call.Request) != nil) {
		return nil, fmt.Errorf("the request of this %s call is not one that Pulumi writes", rpc)
	}
	if call.Response != nil {
		response, isObject := Split(e.Response)
		if !isObject || bags.unmarshal(response, call.Response) != nil {
			return nil, fmt.Errorf("the response of this %s call is not one that Pulumi writes", rpc)
		}
	}
	return call, nil
}

// Failure returns the call's error, or nil.
func (e *Entry) Failure() error {
	switch {
	case len(e.Errors) > 0:
		return statusOf(strings.Join(e.Errors, "\n"))
	case e.Started():
		return evidence.ErrUnanswered
	default:
		return nil
	}
}

// statusOf gives an error its gRPC code back. The log has only its text.
func statusOf(text string) error {
	for code := codes.Canceled; code <= codes.Unauthenticated; code++ {
		if message, found := strings.CutPrefix(text, status.Error(code, "").Error()); found {
			return status.Error(code, message)
		}
	}
	return errors.New(text)
}
