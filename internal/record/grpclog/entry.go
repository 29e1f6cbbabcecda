package grpclog

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/diffexplain/diffexplain/internal/evidence"
)

// Entry is one entry of a gRPC log or, without a method, some other object in the same file.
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

	// Sequence is set in an event, which is no entry.
	Sequence *int `json:"sequence"`

	// Text is the whole object, if it has no method.
	Text []byte `json:"-"`
	// StartLine is where in the file the entry begins.
	StartLine int `json:"-"`

	request, response Object
	urn               string
}

var errEvent = errors.New("this is an event log. Pass it to `log` with --events, beside the gRPC log of the same run")

// Entries yields a log's entries and, if it does not end properly, an [*Error] last.
func Entries(input io.Reader) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		for stream := NewStream(input); ; {
			entry := &Entry{}
			err := stream.Next(entry, map[string]*json.RawMessage{"request": &entry.Request, "response": &entry.Response})
			if errors.Is(err, io.EOF) {
				return
			}
			entry.StartLine = stream.Line()
			if entry.Sequence != nil && entry.Method == "" {
				err = &Error{Line: entry.StartLine, Cause: errEvent}
			}
			if entry.Method == "" {
				entry.Text = stream.Text()
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// Started reports whether this is the first of a call's two entries, which has no outcome.
func (e *Entry) Started() bool {
	if e.Progress == "" {
		return !e.Answered() && len(e.Errors) == 0
	}
	return e.Progress == "request_started"
}

// StartTime is when the call began, or the zero time if the log does not say.
func (e *Entry) StartTime() time.Time {
	written := e.EndTime()
	if written.IsZero() || e.Duration < 0 || e.Duration > float64(longestCall) {
		return written
	}
	return written.Add(-time.Duration(e.Duration))
}

// EndTime is when the entry was written, or the zero time if the log does not say.
func (e *Entry) EndTime() time.Time {
	written, _ := time.Parse(time.RFC3339Nano, e.Timestamp)
	return written
}

// longestCall tells a duration from what the log has for a call whose start it did not note.
const longestCall = 30 * 24 * time.Hour

// Answered reports whether the entry has a response.
func (e *Entry) Answered() bool { return len(e.Response) > 0 && string(e.Response) != "null" }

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
