package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/lineage"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/note"
)

// CallTime is how long one call may take. Tests shorten it.
var CallTime = 10 * time.Second

// resourceID is the ID and the name of every resource.
const resourceID = "audit"

// client sends Check, Diff and a preview's Create, and nothing else.
type client struct {
	Subject
	ctx    context.Context
	urn    string
	server pulumirpc.ResourceProviderServer
	// notes are those of the last call that was answered. The call's own goroutine writes heard.
	notes, heard []note.Note
	// ended is why no more calls are sent: a panic, a hang, or the end of the context.
	ended error
}

func newClient(ctx context.Context, subject Subject) *client {
	c := &client{Subject: subject, ctx: ctx, urn: urns.New(resourceID, resourceID, "", subject.Token, resourceID)}
	c.server = subject.Listen(func(notes []note.Note) { c.heard = notes })
	return c
}

// send runs a call on a goroutine of its own, which it abandons if the provider ignores the deadline.
func send[Request, Response any](c *client, rpc string, method func(context.Context, Request) (Response, error), request Request) (none Response, err error) {
	if c.ended != nil {
		return none, c.ended
	}
	ctx, cancel := context.WithTimeoutCause(c.ctx, CallTime, fmt.Errorf("its %s did not answer in %s", rpc, CallTime))
	defer cancel()
	var response Response
	var failure error
	panicked := make(chan any, 1)
	c.heard = nil
	go func() {
		defer func() { panicked <- recover() }()
		response, failure = method(ctx, request)
	}()
	select {
	case value := <-panicked:
		c.ended = context.Cause(ctx)
		if value != nil {
			c.ended = fmt.Errorf("its %s panicked: %s", rpc, oneLine(fmt.Sprint(value)))
		}
	case <-ctx.Done():
		c.ended = context.Cause(ctx)
	}
	if c.ended != nil {
		return none, c.ended
	}
	c.notes = c.heard
	if failure != nil {
		return none, fmt.Errorf("its %s failed: %s", rpc, oneLine(status.Convert(failure).Message()))
	}
	return response, nil
}

func oneLine(text string) string {
	const longest = 300
	return fmt.Sprintf("%.*s", longest, strings.Join(strings.Fields(text), " "))
}

func wire(bag inputs) *structpb.Struct {
	encoded, _ := structpb.NewStruct(bag) // It has only what JSON has.
	return encoded
}

// check returns the checked inputs, or why they are not valid.
func (c *client) check(old, program inputs) (checked inputs, problems []string, err error) {
	response, err := send(c, "Check", c.server.Check, &pulumirpc.CheckRequest{
		Urn: c.urn, Type: c.Token, Name: resourceID, Olds: wire(old), News: wire(program), RandomSeed: []byte(resourceID),
	})
	// The bridge fails the whole call for a validator that is about several properties.
	if err != nil && c.ended == nil {
		return nil, []string{err.Error()}, nil
	}
	for _, failure := range response.GetFailures() {
		problems = append(problems, strings.TrimSpace(failure.GetProperty()+" "+failure.GetReason()))
	}
	return response.GetInputs().AsMap(), problems, err
}

var errInvalid = errors.New("no valid inputs were found")

func (c *client) mustCheck(old, program inputs) (inputs, error) {
	checked, problems, err := c.check(old, program)
	if len(problems) > 0 {
		return nil, fmt.Errorf("%w: %s", errInvalid, oneLine(problems[0]))
	}
	return checked, err
}

// resource is one that is taken to exist.
type resource struct {
	program, checked, state inputs
	// version is that of the Terraform schema with which the state was written.
	version int
}

// filler makes up what only the cloud would fill in.
type filler func(*evidence.Schema) any

func (c *client) create(program inputs, fill filler) (resource, error) {
	checked, err := c.mustCheck(nil, program)
	if err != nil {
		return resource{}, err
	}
	response, err := send(c, "plan", c.server.Create, &pulumirpc.CreateRequest{Urn: c.urn, Type: c.Token, Name: resourceID, Properties: wire(checked), Preview: true})
	state, _ := known(c.Schema, response.GetProperties().AsMap(), fill).(map[string]any)
	if id := c.Schema.Properties().ByTerraform["id"]; id != nil && id.Type == evidence.StringType && isEmpty(state[id.Name]) {
		state[id.Name] = resourceID
	}
	return resource{program, checked, state, c.StateVersion}, err
}

var unknowns = []any{
	plugin.UnknownBoolValue, plugin.UnknownNumberValue, plugin.UnknownStringValue, plugin.UnknownArrayValue, plugin.UnknownObjectValue,
}

func known(schema *evidence.Schema, value any, fill filler) any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			value[key] = known(schema.Child(evidence.Key(key)), field, fill)
		}
	case []any:
		for i, element := range value {
			value[i] = known(schema.Child(evidence.Index(i)), element, fill)
		}
	case string:
		if slices.Contains(unknowns, any(value)) {
			return fill(schema)
		}
	}
	return value
}

// zeroOf is the usual filler. For a null, SDKv2 would plan an unknown again.
func zeroOf(schema *evidence.Schema) any {
	switch schema.Is().Type {
	case evidence.BoolType:
		return false
	case evidence.IntType, evidence.FloatType:
		return 0.0
	case evidence.StringType:
		return ""
	case evidence.ListType, evidence.SetType:
		return []any{}
	case evidence.MapType:
		return map[string]any{}
	default:
		return nil
	}
}

// outcome is that of a preview.
type outcome struct {
	changes, replaces bool
	notes             []note.Note
}

func (o outcome) roots(isWanted func(note.Note) bool) []note.Note {
	return slices.DeleteFunc(slices.Clone(o.notes), func(n note.Note) bool { return n.Role != note.RoleRoot || !isWanted(n) })
}

func (c *client) preview(stored resource, program inputs) (outcome, error) {
	checked, err := c.mustCheck(stored.checked, program)
	if err != nil {
		return outcome{}, err
	}
	// A planned state has no version, and would be migrated from the first.
	state := maps.Clone(stored.state)
	state[evidence.MetaKey] = fmt.Sprintf(`{"schema_version":"%d"}`, stored.version)
	answer, err := send(c, "Diff", c.server.Diff, &pulumirpc.DiffRequest{
		Id: resourceID, Urn: c.urn, Type: c.Token, Name: resourceID, Olds: wire(state), OldInputs: wire(stored.checked), News: wire(checked),
	})
	changes := answer.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME
	return outcome{changes: changes, replaces: changes && lineage.Replaces(answer), notes: c.notes}, err
}
