package repro

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/diffexplain/diffexplain/internal/evidence"
	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/plaintext"
	"github.com/diffexplain/diffexplain/internal/rules/provider"
)

// loggedCalls returns the last calls with only what is safe of the provider's answers. A default, or a key that the plan
// adds, may come from the environment or the settings. A replay makes those answers anew.
func (m *maker) loggedCalls() (calls []provider.Case) {
	scrubber := rewriter{m.Schema, func(_ evidence.Path, value any, _ bool) any {
		if m.isSafe(value) {
			return value
		}
		standIn := m.standIns.each([]any{value}, m.standIns.word)[0]
		m.safe[standIn] = true
		return standIn
	}}
	checked := wire(asBag(scrubber.value(nil, public(m.Schema, nil, m.answer.checked))))
	check, diff := m.requests(m.now)
	for _, call := range m.answer.calls {
		logged := provider.Case{RPC: call.RPC, Request: check, Response: &pulumirpc.CheckResponse{Inputs: checked}, Err: call.Err}
		if answer, isDiff := call.Response.(*pulumirpc.DiffResponse); isDiff {
			diff.News = checked
			logged.Request, logged.Response = diff, scrubbed(m.withoutSettings(answer), scrubber)
		}
		calls = append(calls, logged)
	}
	return calls
}

func scrubbed(answer *pulumirpc.DiffResponse, scrubber rewriter) *pulumirpc.DiffResponse {
	path := func(text string) string { return scrubber.path(evidence.ParsePath(text)).String() }
	safe := &pulumirpc.DiffResponse{
		Changes: answer.GetChanges(), HasDetailedDiff: answer.GetHasDetailedDiff(), DeleteBeforeReplace: answer.GetDeleteBeforeReplace(),
		DetailedDiff: map[string]*pulumirpc.PropertyDiff{},
	}
	for _, text := range answer.GetDiffs() {
		safe.Diffs = append(safe.Diffs, path(text))
	}
	for _, text := range answer.GetReplaces() {
		safe.Replaces = append(safe.Replaces, path(text))
	}
	for text, change := range answer.GetDetailedDiff() {
		safe.DetailedDiff[path(text)] = change
	}
	return safe
}

// logOf writes calls as Pulumi's gRPC log has them.
func logOf(calls []provider.Case) (log []byte) {
	asJSON := func(message proto.Message) json.RawMessage {
		text, _ := protojson.Marshal(message) // It was decoded from JSON.
		return text
	}
	for _, call := range calls {
		entry := bag{"method": "/" + pulumirpc.ResourceProvider_ServiceDesc.ServiceName + "/" + call.RPC, "request": asJSON(call.Request)}
		if call.Err == nil {
			entry["response"] = asJSON(call.Response)
		} else {
			// The provider's own words may have anything in them.
			entry["errors"] = []string{"rpc error: code = Unknown desc = the text is left out"}
		}
		log = append(append(log, plaintext.JSON(entry)...), '\n')
	}
	return log
}

// originalsOf returns, in lower case, the resource's values, keys, ID and names, and the provider's settings.
func originalsOf(e example, request Request) map[string]bool {
	originals := map[string]bool{}
	learn := func(_ evidence.Path, value any, _ bool) any {
		originals[strings.ToLower(fmt.Sprint(value))] = true
		return value
	}
	rewriter{request.Schema, learn}.example(e)
	stack := urns.StackOf(request.Note.URN)
	rewriter{nil, learn}.value(nil, bag{"settings": []any{request.Settings, urns.Name(request.Note.URN), stack.Name, stack.Project}})
	return originals
}

// findOriginal is the last check. Each value in the case must be one that was
// marked safe, and neither file may have an original that could not be there by chance.
func (m *maker) findOriginal(calls []provider.Case) (place string, isFound bool) {
	var names string
	searcher := rewriter{m.Schema, func(path evidence.Path, value any, _ bool) any {
		names += path.String()
		if !m.isSafe(value) {
			place, isFound = m.placeOf(path).String(), true
		}
		return value
	}}
	for _, call := range calls {
		request, _ := call.Request.(interface {
			GetOlds() *structpb.Struct
			GetNews() *structpb.Struct
		})
		checked, _ := call.Response.(*pulumirpc.CheckResponse)
		for _, properties := range []*structpb.Struct{request.GetOlds(), request.GetNews(), checked.GetInputs()} {
			searcher.value(nil, properties.AsMap())
		}
	}

	// The provider's name and version, and the schema's names, may also be among its settings or values.
	public := strings.ToLower(fmt.Sprint(m.token(), m.Versions, m.Schema.Is().TerraformName, names, issueTemplate, m.safe, plugin.UnknownStringValue))
	written := strings.ToLower(string(slices.Concat(m.report.Issue, m.report.Case)))
	for original := range m.originals {
		if isDistinctive(original) && strings.Contains(written, original) && !strings.Contains(public, original) {
			return "an unknown place", true
		}
	}
	return place, isFound
}

// isDistinctive is false for a text that a sentence or a property's name may have too.
func isDistinctive(text string) bool {
	const shortest = 6
	return len(text) >= shortest && strings.ContainsAny(text, "0123456789@/:=")
}
