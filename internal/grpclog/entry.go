package grpclog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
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

	// StartLine is where in the file the entry begins.
	StartLine int `json:"-"`
}

// batchBytes is how much is parsed at a time while earlier entries are in use. Handing over each entry
// alone costs more in waking goroutines than the second core gains.
const batchBytes = 256 << 10

// Entries yields a log's entries and, if it does not end properly, an [*Error] last.
func Entries(input io.Reader) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		batches, stopped := make(chan []*Entry, 2), make(chan struct{})
		defer close(stopped)
		var err error
		go func() {
			defer close(batches)
			for stream := NewStream(input); err == nil; {
				var batch []*Entry
				batch, err = readBatch(stream)
				select {
				case batches <- batch:
				case <-stopped:
					return
				}
			}
		}()
		for batch := range batches {
			for _, entry := range batch {
				if !yield(entry, nil) {
					return
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, err)
		}
	}
}

func readBatch(stream *Stream) (batch []*Entry, err error) {
	for end := stream.decoder.InputOffset() + batchBytes; stream.decoder.InputOffset() < end; {
		entry := &Entry{}
		if err := stream.Next(entry); err != nil {
			return batch, err
		}
		entry.StartLine, batch = stream.Line(), append(batch, entry)
	}
	return batch, nil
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
	if unmarshal(e.Request, call.Request) != nil {
		return nil, fmt.Errorf("the request of this %s call is not one that Pulumi writes", rpc)
	}
	if unmarshal(e.Response, call.Response) != nil {
		return nil, fmt.Errorf("the response of this %s call is not one that Pulumi writes", rpc)
	}
	return call, nil
}
