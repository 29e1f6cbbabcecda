package analysis

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// transforms follows the resource transforms that the engine calls back into the program for. A registration is
// logged as the program sent it, before them.
type transforms struct {
	tokens map[string]bool
	// results holds what they have made so far of each resource that is being registered.
	results map[transformed]*pulumirpc.TransformResponse
}

// transformed names a resource that has no URN yet.
type transformed struct{ parent, token, name string }

// transformableOptions are those that matter here, by the name that a transform and a registration both give them.
var transformableOptions = []string{
	"ignoreChanges", "replaceOnChanges", "protect", "retainOnDelete", "deleteBeforeReplace", "deletedWith", "replaceWith", "replacementTrigger",
	"additionalSecretOutputs", "aliases", "provider",
}

// learn reads the transforms of a stack or of a resource. Callbacks serve invoke transforms and hooks too.
func (t *transforms) learn(entry *grpclog.Entry) {
	callbacks := []struct{ Token string }{{entry.Fields().Text("token")}}
	entry.Fields().Decode(map[string]any{"transforms": &callbacks})
	for _, callback := range callbacks {
		if callback.Token != "" {
			t.tokens[callback.Token] = true
		}
	}
}

// read takes any entry.
func (t *transforms) read(entry *grpclog.Entry) {
	switch entry.Method {
	case pulumirpc.ResourceMonitor_RegisterStackTransform_FullMethodName:
		t.learn(entry)
	case pulumirpc.Callbacks_Invoke_FullMethodName:
		t.readCallback(entry)
	}
}

func (t *transforms) readCallback(entry *grpclog.Entry) {
	decode := func(text string, message proto.Message) bool {
		data, err := base64.StdEncoding.DecodeString(text)
		return err == nil && proto.Unmarshal(data, message) == nil
	}
	request := &pulumirpc.TransformRequest{}
	response := &pulumirpc.TransformResponse{}
	if !entry.Answered() || !t.tokens[entry.Fields().Text("token")] || !decode(entry.Fields().Text("request"), request) || !decode(entry.Answer().Text("response"), response) {
		return
	}
	t.results[transformed{request.GetParent(), request.GetType(), request.GetName()}] = &pulumirpc.TransformResponse{
		Properties: cmp.Or(response.GetProperties(), request.GetProperties()), Options: cmp.Or(response.GetOptions(), request.GetOptions()),
	}
}

// apply rewrites a registration's fields as the transforms left them, and names the options that they changed. It
// reports whether any ran.
func (t *transforms) apply(fields grpclog.Object) (changedOptions []string, ran bool) {
	key := transformed{fields.Text("parent"), fields.Text("type"), fields.Text("name")}
	result := t.results[key]
	if result == nil {
		return nil, false
	}
	delete(t.results, key)
	fields["object"] = inJSON(result.GetProperties())
	options, _ := grpclog.Split(inJSON(result.GetOptions()))
	isSet := func(value json.RawMessage) bool { return value != nil && string(value) != "false" }
	for _, name := range transformableOptions {
		if (isSet(fields[name]) || isSet(options[name])) && !bytes.Equal(fields[name], options[name]) {
			changedOptions = append(changedOptions, name)
		}
		fields[name] = options[name]
		if options[name] == nil {
			delete(fields, name)
		}
	}
	return changedOptions, true
}

// inJSON spells a message as the log would.
func inJSON(message proto.Message) json.RawMessage {
	text, _ := protojson.Marshal(message)             // What cannot be spelled counts as missing.
	compact, _ := json.Marshal(json.RawMessage(text)) // The same.
	return compact
}
